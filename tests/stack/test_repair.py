"""A run that has just failed, with its deadline still open, is repaired in the browser."""

import re

import pytest
from playwright.sync_api import expect

from anlam.llm.ledger import Ledger
from anlam.storage.releases import open_release
from tests.fakes.batch import Fate
from tests.stack import browser
from tests.stack.leaks import assert_no_secret_was_written

SHARD = "labelling.shard.answer"
RETRY = "Retry failed shards"


@pytest.fixture
def failed(cluster, google, alerts, services):
    """The first two of three jobs fail, and their rows are billed but of no use. The third is checked."""
    labeller = google.settings(shard_size=20, pilot_size=0, extract=False, poll_seconds=0.5)
    cluster.new_project(labeller=labeller | {"price": {"input": 20.0, "output": 20.0}})
    doomed = Fate("FAILED", code=8, spoil=lambda number, items: "invalid_json")
    google.fate = lambda job: doomed if len(google.jobs) < 2 else Fate()
    run = cluster.start_refresh()
    run.wait_to_end("failed")
    assert [task for task, _ in run.tasks_in("failed")] == [SHARD, SHARD]
    names = run.tasks("rendered_map_index")
    run.broken = {index: names[task, index] for task, index in run.tasks_in("failed")}
    return run


def labelling_jobs(cluster):
    return [job for job in Ledger(cluster.store).jobs if job.task == "labelling"]


def assert_repaired(run, cluster, google):
    release = open_release(cluster.store)
    assert (release.manifest.rows["corpus"] > 0, release.manifest.rows["unanswered"]) == (True, 0)
    assert google.paid_twice() == []
    assert sorted(job.intent.shard for job in labelling_jobs(cluster)[3:]) == sorted(run.broken.values())
    again = {index for (task, index), tries in run.tasks("try_number").items() if task == SHARD and tries > 1}
    assert again == set(run.broken)


def test_a_viewer_sees_the_tab_and_an_operator_presses_its_button(failed, cluster, google):
    viewer = cluster.add_user("Viewer")
    with browser.logged_in(cluster, viewer) as page:
        tab = browser.open_tab(page, failed)
        expect(tab.locator("h1")).to_have_text("2 of 3 shards failed")
        expect(tab.get_by_role("button", name=RETRY)).to_have_count(0)
    address, header = f"/anlam{failed.page}", {"X-Anlam-Retry": "1"}
    assert cluster.client().get(address).status_code == 401
    assert cluster.client(viewer).post(f"{address}/retry", headers=header).status_code == 403

    with browser.logged_in(cluster, cluster.add_user("Op")) as page:
        tab = browser.open_tab(page, failed)
        announced = float(re.search(r"\$([\d.]+)", tab.locator("#retry-cost").inner_text())[1])
        with browser.accepted(page, "/retry"):
            tab.get_by_role("button", name=RETRY).click()
        expect(tab.locator("h1")).to_contain_text("Release ")
    failed.wait_to_end()
    assert_repaired(failed, cluster, google)
    assert announced == pytest.approx(sum(job.intent.estimate.usd for job in Ledger(cluster.store).jobs[4:]), rel=0.2)
    assert_no_secret_was_written(cluster)


def test_the_alert_and_the_log_lead_to_airflows_own_clear(failed, cluster, google, services, alerts):
    (alert,) = services.wait_for("the alert", lambda: alerts.saying(f"failed ({failed.id})"))
    assert all(f"Shard {name} ({SHARD}): job" in alert for name in failed.broken.values())
    assert (alert.count("Shard "), alert.endswith(services.url + failed.page)) == (2, True)

    (first, name), (second, _) = failed.broken.items()

    def errors():
        return [line["event"] for line in failed.log(SHARD, first) if line.get("level") == "error"]

    cause, advice, *_ = cluster.wait_for("the log to reach the store", errors)
    (job,) = Ledger(cluster.store).jobs_of(failed.id, "labelling", name)
    assert cause.startswith(f"Shard {name} failed: job") and "code 8" in cause
    assert advice.startswith(f"It has cost ${job.receipt.usd:.2f}.") and "clear this shard" in advice

    with browser.logged_in(cluster, cluster.add_user("Op")) as page:
        browser.clear_with_airflows_button(page, failed, SHARD, first)
        failed.wait_for_rerun(SHARD, first, "failed")
        assert failed.tasks_in("failed") == [(SHARD, second)]
        browser.clear_with_airflows_button(page, failed, SHARD, second)
    failed.wait_for_rerun(SHARD, second)
    assert_repaired(failed, cluster, google)


def test_a_slip_in_the_settings_during_a_run_is_shown_by_its_line(cluster):
    project = cluster.new_project()
    run = cluster.start_refresh()
    run.wait_until("a task was done", lambda: run.tasks_in("success"))
    project.config.write_text(project.config.read_text() + "[labeller]\nbudget_usd = 100,5\n")
    run.wait_to_end("failed")
    with browser.logged_in(cluster, cluster.add_user("Op")) as page:
        tab = browser.open_tab(page, run)
        expect(tab.locator("main")).to_contain_text("budget_usd = 100,5")
        project.configure()
        expect(tab.locator(".alert").first).to_contain_text("budget_usd = 100,5")
