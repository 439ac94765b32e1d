"""Whatever Vertex or the machine does, the real DAG ends in the clean run's corpus, and pays for no answer twice."""

import subprocess
import sys
import threading
import time

import pytest

from anlam.errors import AnlamError
from anlam.llm.ledger import Ledger
from tests.fakes.batch import ROW_FAULTS, Fate
from tests.fakes.project import Project

SHARD = "labelling.shard.answer"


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
    assert len(google.jobs) == 2


def test_a_lost_reply_to_create_while_the_list_lags(run, paying, google):
    google.list_lag = 0.5
    google.upset("create", "lose the reply", "lose the reply")
    run(paying)
    assert len(google.jobs) == 2


def test_refusals_that_pass(run, paying, google):
    google.upset("create", 429, 503, "lose the reply")
    google.upset("list", 503, 429, None, 503, 503, None, 429)
    google.upset("poll", 404, 429, 503, None, 503, "lose the reply", 429)
    google.upset("objects", 503)
    google.upset("download", "lose the reply")
    run(paying)
    assert len(google.jobs) == 2
    assert not any(google.upsets.values())


@pytest.mark.parametrize(
    ("state", "code"), [("SUCCEEDED", 0), ("PARTIALLY_SUCCEEDED", 0), ("EXPIRED", 0), ("FAILED", 13)]
)
def test_partial_output_is_kept_and_the_rest_asked_again(run, paying, google, state, code):
    first_labelling_job(google, Fate(state, code, finished=0.5))
    run(paying)
    first, second = filter(is_labelling, google.jobs)
    assert set(second.items) < set(first.items)


@pytest.mark.parametrize(
    ("fate", "reason"),
    [(Fate("CANCELLED", 1, finished=0.5), "was cancelled"), (Fate("FAILED", 9, finished=0), "labeller.staging")],
)
def test_an_end_that_needs_a_person_fails_the_shard(run, paying, google, fate, reason):
    first_labelling_job(google, fate)
    with pytest.raises(AnlamError):
        run(paying)
    assert reason in paying.failures()[SHARD]
    run(paying)


@pytest.mark.parametrize("fault", ROW_FAULTS)
def test_a_bad_row_is_asked_again_alone(run, paying, google, fault):
    seen = set()

    def once_for_each_subject(job):
        subject = is_labelling(job)
        is_first = subject not in seen and not seen.add(subject)
        return Fate(spoil=lambda number, items: fault if is_first and number == 0 else None)

    google.fate = once_for_each_subject
    run(paying)
    first, second = (job for job in Ledger(paying.store).jobs if "labelling" in job.intent.topic)
    assert second.intent.estimate.items < first.intent.estimate.items
    assert fault == "missing" or second.intent.estimate.items <= 5 * second.intent.estimate.requests


def test_too_many_gaps_fail_the_shard_and_say_why(run, paying, google):
    first_labelling_job(google, *[Fate(spoil=lambda number, items: "blocked" if number % 2 else None)] * 3)
    with pytest.raises(AnlamError):
        run(paying)
    assert "after 3 attempts" in paying.failures()[SHARD]
    assert "blocked: PROHIBITED_CONTENT" in paying.failures()[SHARD]
    run(paying)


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


def test_an_unknown_model_is_refused_and_costs_nothing(run, paying, google):
    paying.configure(labeller={"model": "gemini-0", "price": {"input": 1.0, "output": 1.0}})
    with pytest.raises(AnlamError):
        run(paying)
    assert "labeller.model" in paying.failures()["extraction.shard.answer"]
    assert Ledger(paying.store).committed("2027-01") == 0
    paying.configure(labeller={"model": "gemini-3.5-flash-lite"})
    run(paying)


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
