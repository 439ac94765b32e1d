"""A month as its operators live it: an approval, two failed shards, their repair, training and a backfill."""

from itertools import pairwise

import pytest

from anlam.storage.journal import Journal
from anlam.storage.ledger import Ledger
from anlam.storage.models import promoted_models
from anlam.storage.releases import current_release, published_refs
from tests.fakes.batch import Fate
from tests.fakes.webhook import Webhook
from tests.stack import browser
from tests.stack.cluster import REFRESH, TRAINING
from tests.stack.leaks import assert_no_secret_was_written

PLAN_GATE, SHARD = "labelling.plan_gate", "labelling.shard.answer"


@pytest.fixture(scope="module")
def alerts(cluster):
    """It answers with an error that quotes its secret, which must neither stop a task nor reach a log."""
    with Webhook(cluster.new_secret(), status=500) as hook:
        cluster.add_connection("anlam_alerts", "http", host="127.0.0.1", port=hook.server_port, password=hook.path)
        yield hook
        cluster.call("DELETE", "connections/anlam_alerts")


@pytest.fixture(scope="module")
def operator(cluster):
    return cluster.add_user("Op")


@pytest.fixture(scope="module")
def project(cluster, google, tmp_path_factory):
    from tests.fakes.tiny_model import build_tiny_model

    model = {"models": [build_tiny_model(tmp_path_factory.mktemp("base"))], "epochs": 1}
    labeller = google.settings(shard_size=20, pilot_size=0, extract=False, poll_seconds=0.5, budget_usd=0.0)
    return cluster.new_project(
        labeller=labeller | {"price": {"input": 20.0, "output": 20.0}},
        training={"allow_cpu": True, "embedder": model, "classifier": model},
    )


@pytest.fixture(scope="module")
def held(cluster, project, alerts):
    run = cluster.start_refresh()
    run.wait_until("the plan awaited approval", lambda: run.tasks_in("awaiting_input") == [(PLAN_GATE, -1)])
    return run


def test_a_plan_over_the_budget_waits_for_a_person_and_says_so(held, cluster, google, alerts):
    request = cluster.call("GET", f"{held.path}/taskInstances/{PLAN_GATE}/-1/hitlDetails")
    assert "labeller.budget_usd" in request["subject"]
    assert google.jobs == []
    (alert,) = alerts.saying("waits for approval")
    assert "labeller.budget_usd" in alert


def test_a_late_run_raises_an_alert(held, services, alerts):
    assert alerts.saying("is late") == []
    services.sql("UPDATE deadline SET deadline_time = deadline_time - interval '5 hours'")
    (alert,) = services.wait_for("the alert", lambda: alerts.saying(f"is late ({held.id})"))
    assert "5 hours" in alert


@pytest.fixture(scope="module")
def failed(held, cluster, google, operator):
    """The first two jobs fail, and their rows are billed but of no use."""
    doomed = Fate("FAILED", code=8, spoil=lambda number, items: "invalid_json")
    google.fate = lambda job: doomed if len(google.jobs) < 2 else Fate()
    with browser.logged_in(cluster, operator) as page:
        browser.approve(page, held, PLAN_GATE)
    held.wait_to_end("failed")
    return held


@pytest.fixture(scope="module")
def broken_shards(failed):
    """Each one's index, and the name that Airflow shows."""
    names = failed.tasks("rendered_map_index")
    return {index: names[task, index] for task, index in failed.tasks_in("failed")}


def test_two_shards_fail_alone_and_one_alert_names_them(failed, broken_shards, services, alerts):
    assert [task for task, _ in failed.tasks_in("failed")] == [SHARD, SHARD]
    assert [task for task, _ in failed.tasks_in("success")].count(f"{SHARD}_gate") == 1
    (alert,) = services.wait_for("the alert", lambda: alerts.saying(f"failed ({failed.id})"))
    assert all(f"Shard {name} ({SHARD}): job" in alert for name in broken_shards.values())
    assert alert.count("Shard ") == 2
    assert alert.endswith(services.url + failed.page)


def test_a_failed_shard_says_what_failed_what_it_cost_and_what_to_do(failed, broken_shards, cluster):
    index, name = min(broken_shards.items())

    def errors():
        return [line["event"] for line in failed.log(SHARD, index) if line.get("level") == "error"]

    cause, advice, *_ = cluster.wait_for("the log to reach the store", errors)
    assert cause.startswith(f"Shard {name} failed: job")
    assert "code 8" in cause
    (job,) = Ledger(cluster.store).jobs_of(failed.id, "labelling", name)
    assert job.receipt.usd > 0.01
    assert advice.startswith(f"It has cost ${job.receipt.usd:.2f}.")
    assert "clear this shard" in advice


def test_our_routes_refuse_strangers_and_a_viewer_cannot_retry(failed, cluster):
    tab, retry = f"/anlam{failed.page}", {"X-Anlam-Retry": "1"}
    stranger, viewer = cluster.client(), cluster.client(cluster.add_user("Viewer"))
    assert stranger.get(tab).status_code == 401
    assert stranger.get(f"{tab}/search", params={"release": "releases/2027-01/r1", "q": "yasa"}).status_code == 401
    assert stranger.post(f"{tab}/retry", headers=retry).status_code == 401
    assert viewer.get(tab).status_code == 200
    assert viewer.post(f"{tab}/retry", headers=retry).status_code == 403
    assert len(failed.tasks_in("failed")) == 2


@pytest.fixture(scope="module")
def repaired(failed, broken_shards, cluster, operator):
    cluster.pause(TRAINING, False)
    first, second = broken_shards
    with browser.logged_in(cluster, operator) as page:
        browser.clear_with_airflows_button(page, failed, SHARD, first)
        failed.wait_for_rerun(SHARD, first, "failed")
        assert failed.tasks_in("failed") == [(SHARD, second)]
        browser.retry_from_the_tab(page, failed)
    failed.wait_for_rerun(SHARD, second)
    return failed


def test_after_the_repair_the_release_appears_and_no_other_shard_was_billed(
    repaired, broken_shards, cluster, google, operator
):
    release = current_release(cluster.store)
    assert release.manifest.rows["corpus"] > 0
    assert release.manifest.rows["unanswered"] == 0
    assert google.paid_twice() == []
    assert sorted(job.intent.shard for job in Ledger(cluster.store).jobs[3:]) == sorted(broken_shards.values())
    assert len(google.jobs) == 5
    again = {task for task, tries in repaired.tasks("try_number").items() if tries > 1}
    assert again == {(SHARD, index) for index in broken_shards}
    steps = Journal(dag=REFRESH, run_id=repaired.id, month="").steps(cluster.store)
    assert [operator in step.reason for step in steps if step.task == PLAN_GATE] == [True]


@pytest.fixture(scope="module")
def training(repaired, cluster):
    return cluster.latest_run(TRAINING, "asset_triggered")


@pytest.fixture(scope="module")
def backfill(repaired, cluster):
    january = "2026-01-01T00:00:00Z"
    cluster.call("POST", "backfills", {"dag_id": REFRESH, "from_date": january, "to_date": january})
    return cluster.latest_run(REFRESH, "backfill")


def test_training_outwaits_the_absent_gpu_worker_and_runs_there_alone(training, backfill, services, cluster):
    on_gpu = {task for (task, _), queue in training.tasks("queue").items() if queue == "gpu"}

    def queued_since():
        query = "SELECT queued_dttm FROM task_instance WHERE queue = 'gpu' AND state = 'queued'"
        return [at for (at,) in services.sql(query)]

    for _ in range(4):  # Airflow's default is to give up at the third timeout
        (before,) = training.wait_until("one task waited for the GPU", queued_since)
        training.age("queued_dttm", on_gpu, hours=2)
        training.wait_until("it was queued anew", lambda before=before: any(at > before for at in queued_since()))
    assert not any(task in on_gpu for task, _ in training.tasks_in("success"))

    services.start("gpu-worker")
    training.wait_to_end()
    assert set(promoted_models(cluster.store)) == {"embedder", "classifier"}
    ran = {(task, index) for task, index in training.tasks_in("success") if task in on_gpu}
    assert _tasks_run_by("gpu-worker", services) == {task for task, _ in ran} != set()
    assert not _tasks_run_by("worker", services) & on_gpu
    spans = sorted((training.tasks("start_date")[task], training.tasks("end_date")[task]) for task in ran)
    assert all(end <= start for (_, end), (start, _) in pairwise(spans))
    assert max(training.tasks("try_number").values()) == 1


def _tasks_run_by(worker, services):
    return {path.name.removeprefix("task_id=") for path in (services.folder / worker).glob("logs/*/*/task_id=*")}


def test_a_backfill_is_published_beside_the_current_release(backfill, services, cluster, google):
    backfill.wait_to_end()
    assert published_refs(cluster.store)[0] == "releases/2026-01/r1" != current_release(cluster.store).ref
    assert backfill.tasks()["publish", -1] == "skipped"
    assert services.sql("SELECT 1 FROM asset_event WHERE source_run_id = %s", backfill.id) == []
    assert len(google.jobs) == 5


def test_no_secret_of_a_user_or_an_alert_is_written_anywhere(repaired, cluster):
    assert_no_secret_was_written(cluster)
