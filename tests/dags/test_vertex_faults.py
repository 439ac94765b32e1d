"""Whatever Vertex or the machine does, the real DAG ends in the clean run's corpus, and pays for no answer twice."""

import signal
import subprocess
import sys
import threading
import time

import pytest

from anlam.errors import AnlamError
from anlam.llm.ledger import Ledger
from tests.fakes.batch import Fate
from tests.fakes.project import Project

pytestmark = pytest.mark.slow


def is_labelling(job):
    return "labelling" in job.spec["displayName"]


def first_labelling_job(google, *fates):
    waiting = list(fates)
    google.fate = lambda job: waiting.pop(0) if is_labelling(job) and waiting else Fate()


@pytest.fixture(autouse=True)
def ends_clean(paying, google, clean_corpus):
    yield
    assert paying.corpus_bytes == clean_corpus
    assert google.paid_twice() == []
    assert all(job.receipt for job in Ledger(paying.store).jobs)
    assert len({job.spec["displayName"] for job in google.jobs}) == len(google.jobs)


def test_kills_before_create_after_create_and_during_download(run, paying, google):
    def killed(route, after_the_call):
        def kill(carry_out):
            if after_the_call:
                carry_out()
            process.kill()

        google.upset(route, kill)
        process = subprocess.Popen(paying.command("run", "--no-train", "--month", "2027-01"))
        assert process.wait() == -9

    killed("create", after_the_call=False)
    assert google.jobs == []
    killed("create", after_the_call=True)
    killed("download", after_the_call=True)
    assert len(google.jobs) == 1
    run(paying)
    assert len(google.jobs) == 3


def test_ctrl_c_names_the_open_job(run, paying, google):
    first_labelling_job(google, Fate(held=True))
    command = paying.command("run", "--no-train", "--month", "2027-01")
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=hear_ctrl_c) as process:
        next(line for line in process.stderr if "waits: job 2" in line)
        process.send_signal(signal.SIGINT)
        said = process.stderr.read()
    assert f"Job 2 ({google.jobs[1].name}) is still open" in said
    assert (process.returncode, "Traceback" in said) == (130, False)
    google.release()
    run(paying)


def hear_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a shell has its background jobs ignore it


def test_the_trigger_outlasts_refusals(run, paying, google):
    google.upset("poll", 404, 429, 503, None, 503, "lose the reply", 429, None, 404)
    run(paying)
    assert (len(google.jobs), any(google.upsets.values())) == (3, False)


def test_a_job_that_never_ends(run, paying, google):
    paying.configure(labeller={"max_wait_hours": 1 / 3600})
    first_labelling_job(google, Fate(held=True, finished=0.5))
    with pytest.raises(AnlamError):
        run(paying)
    assert "did not end" in next(iter(paying.failures().values()))
    paying.configure(labeller={"max_wait_hours": 1})
    run(paying)


def test_the_shards_jobs_run_side_by_side_and_so_do_their_second_tries(run, paying, google):
    shards = 3

    def fate(job):
        """No job ends before every shard has one, and the first ones end half done."""
        if not is_labelling(job):
            return Fate()
        turn, place = divmod(sum(map(is_labelling, google.jobs)), shards)
        if place == shards - 1:
            google.release()
        return Fate(held=place < shards - 1, finished=1 if turn else 0.4)

    google.fate = fate
    paying.configure(labeller={"shard_size": 25, "max_wait_hours": 1 / 60})
    run(paying)
    assert sum(map(is_labelling, google.jobs)) == 2 * shards


def test_two_runs_at_once_with_different_shards(run, paying, google, tmp_path_factory):
    other = Project(tmp_path_factory.mktemp("other"))
    other.configure(store=paying.settings.store, labeller=google.settings(shard_size=15, pilot_size=5))
    other.configure(clusters=paying.document["clusters"])
    script = (
        "import os, pathlib; from anlam_airflow import embedded; home = pathlib.Path.cwd();"
        "os.environ |= embedded.airflow_environment(home, home / 'anlam.toml'); embedded.prepare_database(home);"
        "embedded.run_dag('corpus_refresh', {'month': '2027-01'})"
    )
    # Both runs wait on the first job, and race from there on.
    google.fate = lambda job: Fate(held=not google.jobs)
    with subprocess.Popen([sys.executable, "-c", script], cwd=other.folder, stdout=subprocess.DEVNULL) as process:
        threading.Thread(target=release_when_both_wait, args=(paying.store, google), daemon=True).start()
        run(paying)
    assert process.returncode == 0


def release_when_both_wait(store, google):
    while sum(b'"waiting"' in store.read(key) for key in store.keys("runs")) < 2:
        time.sleep(0.3)
    google.release()
