"""A refresh in which things break, and one whose inputs change under it."""

import io
import json
import subprocess
import sys
import threading
from datetime import UTC, datetime

import polars as pl
import pytest

from anlam.storage.journal import Journal
from anlam.storage.output import open_output
from anlam.storage.releases import open_release, read_pointer
from tests.fakes.batch import Fate
from tests.fakes.project import TERMS, Project
from tests.fakes.vertex import FakeVertex
from tests.stack.leaks import assert_no_secret_was_written

LABELLER = {"shard_size": 20, "pilot_size": 10, "poll_seconds": 0.5}
PILOT, SHARD = "labelling.pilot.answer", "labelling.shard.answer"
NEW_TERMS = ["adli tatil", "arabuluculuk", "bilirkişi", "zilyetlik"]


def read(output, name):
    return output.store.read(f"{output.manifest.folder}/{name}")


def table(output, name):
    return pl.read_parquet(io.BytesIO(read(output, f"{name}.parquet")))


@pytest.fixture
def calm(tmp_path_factory):
    """The same month with nothing going wrong, and no cluster."""
    with FakeVertex() as google:
        project = Project(tmp_path_factory.mktemp("calm"), labeller=google.settings(**LABELLER))
        command = [sys.executable, "-c", "from anlam_cli.main import main; raise SystemExit(main())", "run"]
        subprocess.run([*command, "--no-train", "--config", project.config], check=True)
        return project.corpus_bytes, google.answered


@pytest.fixture
def project(cluster, google):
    """With credentials in connections, as on an Airflow that a team already runs."""
    cluster.add_connection("team_s3", "aws", cluster.s3_login)
    cluster.add_connection(
        "team_google", "generic", {"keyfile_dict": json.dumps({"private_key": cluster.new_secret()})}
    )
    return cluster.new_project(
        labeller=google.settings(**LABELLER),
        connections={"aws": "team_s3", "google": "team_google"},
        gates={"max_drift": 10},
    )


@pytest.fixture
def stormy(services, cluster, google, project):
    def fate(job):
        if not google.jobs:
            google.upset("create", kill_worker)
        return Fate(held=job.task == "labelling" and bool(google.jobs_of("labelling")))

    def kill_worker(create_job):
        """At the worst moment: Vertex has made the pilot's job, and nobody has heard its id."""
        create_job()
        services.kill("worker")
        killed.set()

    def jobs_are_polled():
        before = [job.polls for job in held]
        run.wait_until("each job was polled", lambda: all(job.polls > n for job, n in zip(held, before, strict=True)))

    google.fate, killed = fate, threading.Event()
    run = cluster.start_refresh()
    run.wait_until("the worker was killed", killed.is_set)
    run.age("last_heartbeat_at", [PILOT], hours=1)
    services.start("worker")

    run.wait_until("the shards wait", lambda: run.tasks_in("deferred") == [(SHARD, n) for n in range(3)])
    held = [job for job in google.jobs if not job.ended]
    jobs_are_polled()
    services.stop("triggerer")
    services.start("triggerer")
    jobs_are_polled()

    services.stop("seaweedfs")
    google.release()
    run.wait_until("a shard needed the store", lambda: run.tasks_in("running") or run.tasks_in("up_for_retry"))
    services.start("seaweedfs")
    run.wait_to_end()
    return run


def test_faults_leave_the_corpus_and_the_bill_as_they_would_be(calm, stormy, cluster, google):
    corpus, answered = calm
    assert stormy.tasks("try_number")[PILOT, 0] == 2
    assert read(open_release(cluster.store), "corpus.jsonl") == corpus
    assert google.answered == answered
    assert google.paid_twice() == []
    assert_no_secret_was_written(cluster)


def test_no_shard_inherits_the_result_of_another_when_the_plan_changes(services, cluster, google, project):
    """Fewer terms and a few new ones: the pilot and a shard go, and the other shards hold other terms."""
    project.configure(labeller={"extract": False})
    run = cluster.start_refresh()
    run.wait_to_end()
    cluster.inputs.write("terms.txt", "\n".join([*TERMS[::2], *NEW_TERMS]).encode())
    replanned = datetime.now(UTC)
    run.clear("inputs")
    run.wait_for_rerun("inputs")

    steps = Journal(dag=run.dag, run_id=run.id, month="").steps(cluster.store)
    steps = [step for step in steps if step.started > replanned]
    (plan,) = (open_output(cluster.store, step.ref) for step in steps if step.task == "labelling.plan")
    planned = {name: set(rows["key"]) for (name,), rows in table(plan, "items").group_by("shard")}
    shards = {step.shard: open_output(cluster.store, step.ref) for step in steps if step.task == SHARD}
    assert len(planned) == 2
    assert {name: set(table(shard, "items")["key"]) for name, shard in shards.items()} == planned

    merged = open_release(cluster.store).input("corpus").numbered("shard")
    assert sorted(shard.ref for shard in merged) == sorted(shard.ref for shard in shards.values())
    assert [ref.rpartition("/")[2] for ref in read_pointer(cluster.store).published] == ["r1", "r2"]
    assert set(NEW_TERMS) <= set(google.answered)
    assert google.paid_twice() == []
    models = [path.stat().st_ctime for path in (services.folder / "worker" / "cache").glob("stores/*/inputs/**/*.bin")]
    assert max(models) < replanned.timestamp(), "the worker fetched the FastText model again"
