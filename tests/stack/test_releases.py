"""What is done with a release once it is out: reading its changes, rolling it back, training on it, backfilling."""

from itertools import pairwise

from playwright.sync_api import expect

from anlam.storage.models import promoted_models
from anlam.storage.releases import open_release, read_pointer
from tests.fakes.project import TERMS
from tests.stack import browser
from tests.stack.cluster import REFRESH, TRAINING


def test_a_bad_release_is_read_approved_and_rolled_back(cluster):
    cluster.new_project()
    run = cluster.start_refresh()
    run.wait_to_end()
    good, operator = open_release(cluster.store).ref, cluster.add_user("Op")
    with browser.logged_in(cluster, operator) as page:
        tab = browser.open_tab(page, run)
        expect(tab.locator("h1")).to_contain_text("Release ")
        cluster.inputs.write("terms.txt", "\n".join(TERMS[:3]).encode())
        run.clear("inputs")
        expect(tab.locator("h1")).to_have_text("Waiting for approval at changes")  # with no reload

        changes = tab.locator(".changes")
        changes.get_by_role("button", name="Next").click()
        expect(changes.locator("output")).to_contain_text("26–50 of")
        changes.get_by_role("searchbox").fill("sahit")
        expect(changes.locator("tr")).to_have_text(["removedtanıkşahitsynonym"])

        assert "Changed co-hyponym pairs" in browser.open_request(page, run, "changes_gate")
        browser.answer(page, "Approve")
        run.wait_to_end()
        assert open_release(cluster.store).ref != good

        tab = browser.open_tab(page, run)
        tab.get_by_role("link", name="Releases and rollback").click()
        tab.get_by_text("Make current").click()
        with browser.accepted(page, "/rollback"):
            tab.get_by_role("button", name=f"Make {good.removeprefix('releases/')} current").click()
        expect(tab.locator("#history")).to_contain_text(f"{operator} made")
        page.screenshot(path=cluster.services.folder / "logs" / "releases.png")
    assert open_release(cluster.store).ref == good

    with browser.logged_in(cluster, cluster.add_user("Viewer"), width=1280, height=640) as page:
        tab = browser.open_tab(page, run)
        expect(tab.locator("h1")).to_contain_text("rolled back")
        page.screenshot(path=cluster.services.folder / "logs" / "laptop.png")
        with page.context.expect_page() as opened:
            tab.get_by_role("link", name="Open as a full page").click()
        opened.value.get_by_role("searchbox", name="Search the corpus").fill("mukaveleler")
        expect(opened.value.locator("#found")).to_contain_text("mukavele")
        opened.value.get_by_role("link", name="Releases and rollback").click()
        expect(opened.value.locator("#history")).to_contain_text(f"{operator} made")
        expect(opened.value.get_by_text("Make current")).to_have_count(0)


def test_training_outwaits_the_absent_gpu_worker_and_a_backfill_starts_none(services, cluster, tmp_path):
    from tests.fakes.tiny_model import build_tiny_model

    model = {"models": [build_tiny_model(tmp_path)], "epochs": 1}
    cluster.new_project(training={"embedder": model, "classifier": {"epochs": 1}, "min_gain": -1, "min_precision": 0})
    for table in ("asset_dag_run_queue", "dag_run"):  # what other tests' releases have asked for
        services.sql(f"DELETE FROM {table} WHERE {'target_' * (table != 'dag_run')}dag_id = %s", TRAINING)
    cluster.pause(TRAINING, False)
    cluster.start_refresh().wait_to_end()
    training = cluster.latest_run(TRAINING, "asset_triggered")
    january = "2026-01-01T00:00:00Z"
    cluster.call("POST", "backfills", {"dag_id": REFRESH, "from_date": january, "to_date": january})
    on_gpu = {task for (task, _), queue in training.tasks("queue").items() if queue == "gpu"}

    def queued_since():
        query = "SELECT queued_dttm FROM task_instance WHERE queue = 'gpu' AND state = 'queued' AND working_set"
        return [at for (at,) in services.sql(query)]

    for _ in range(4):  # Airflow's default is to give up at the third timeout
        (before,) = training.wait_until("one task waited for the GPU", queued_since)
        training.age("queued_dttm", on_gpu, hours=2)
        training.wait_until("it was queued anew", lambda before=before: any(at > before for at in queued_since()))
    assert not any(task in on_gpu for task, _ in training.tasks_in("success"))
    assert "Waiting for a worker on the gpu queue" in cluster.admin.get(f"/anlam{training.page}").text

    services.start("gpu-worker")
    training.wait_to_end()
    assert set(promoted_models(cluster.store)) == {"embedder", "classifier"}
    ran = {(task, index) for task, index in training.tasks_in("success") if task in on_gpu}
    assert _tasks_run_by("gpu-worker", services) == {task for task, _ in ran} != set()
    assert not _tasks_run_by("worker", services) & on_gpu
    spans = sorted((training.tasks("start_date")[task], training.tasks("end_date")[task]) for task in ran)
    assert all(end <= start for (_, end), (start, _) in pairwise(spans))
    assert max(training.tasks("try_number").values()) == 1

    backfill = cluster.latest_run(REFRESH, "backfill")
    backfill.wait_to_end()
    assert read_pointer(cluster.store).published[0] == "releases/2026-01/r1" != open_release(cluster.store).ref
    assert backfill.tasks()["publish", -1] == "skipped"
    assert services.sql("SELECT 1 FROM asset_event WHERE source_run_id = %s", backfill.id) == []


def _tasks_run_by(worker, services):
    return {path.name.removeprefix("task_id=") for path in (services.folder / worker).glob("logs/*/*/task_id=*")}
