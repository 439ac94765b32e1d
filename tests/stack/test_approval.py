"""A plan over the budget waits for a person."""

import re

import pytest
from playwright.sync_api import expect

from anlam.llm.ledger import Ledger
from tests.fakes.chat import FakeChat
from tests.fakes.project import TERMS
from tests.stack import browser

GATE = "labelling.plan_gate"


@pytest.fixture
def held(cluster, google, alerts):
    labeller = google.settings(pilot_size=0, extract=False, poll_seconds=0.5, budget_usd=1.0)
    with FakeChat(google.teacher) as reader:  # free, since the fake makes up more pairs than a plan foresees
        checker = reader.settings(price={"input": 0, "output": 0})
        cluster.new_project(labeller=labeller | {"price": {"input": 900.0, "output": 9.0}, "checker": checker})
        run = cluster.start_refresh()
        run.wait_until("the plan awaited approval", lambda: run.tasks_in("awaiting_input") == [(GATE, -1)])
        yield run


def figure(request, name):
    return float(re.search(rf"{name}\s+\$?([\d.]+)", request)[1])


def test_a_rejected_plan_is_changed_and_approved_with_its_new_figures(held, cluster, google):
    operator = cluster.add_user("Op")
    with browser.logged_in(cluster, operator) as page:
        first = browser.open_request(page, held, GATE)
        assert page.locator("table", has_text="Estimated cost").count() == 1
        assert all(part in first for part in ("Approve: The plan's jobs are ordered", "Reject: The run stops"))
        browser.answer(page, "Reject")
        held.wait_to_end("failed")
        rejected = browser.open_tab(page, held).locator(".alert")
        expect(rejected).to_contain_text(re.compile(rf"Rejected by {operator}.* on \d{{4}}.* UTC.*clear `inputs`"))
        assert google.jobs == []

        cluster.inputs.write("terms.txt", "\n".join([*TERMS, *(f"{term} davası" for term in TERMS)]).encode())
        browser.clear_with_airflows_button(page, held, "inputs")
        held.wait_until("it asked again", lambda: held.tasks_in("awaiting_input"))
        second = browser.open_request(page, held, GATE)
        assert figure(second, "Terms to label") > 1.5 * figure(first, "Terms to label")
        page.screenshot(path=cluster.services.folder / "logs" / "request.png")
        browser.answer(page, "Approve")
        held.wait_to_end()

        assert google.bill(Ledger(cluster.store).jobs[0].intent.price) <= figure(second, "spend up to")
        limit = f"${figure(second, 'spend up to'):.2f}"
        browser.open_request(page, held, GATE)
        page.get_by_role("link", name="anlam tab").evaluate("link => location.assign(link.href)")
        tab = page.frame_locator("iframe")
        expect(tab.locator(".alert")).to_contain_text(re.compile(rf"Approved by {operator}.* UTC.*becomes \{limit}"))
        expect(tab.locator(".tiles")).to_contain_text(f"of {limit}")


def test_a_waiting_run_raises_alerts_and_an_answer_holds_only_for_what_was_shown(
    held, cluster, google, services, alerts
):
    (alert,) = alerts.saying("waits for approval")
    assert ("spend up to $" in alert, alerts.saying("is late")) == (True, [])
    own = "dagrun_id = (SELECT id FROM dag_run WHERE run_id = %s)"
    services.sql(f"UPDATE deadline SET deadline_time = deadline_time - interval '5 hours' WHERE {own}", held.id)
    (alert,) = services.wait_for("the alert", lambda: alerts.saying(f"is late ({held.id})"))
    assert "5 hours" in alert

    # The plan is made anew, at a higher price, without its gate being cleared.
    config, details = services.folder / "project" / "anlam.toml", f"{held.path}/taskInstances/{GATE}/-1/hitlDetails"
    shown = cluster.call("GET", details)["subject"]
    config.write_text(config.read_text().replace("900.0", "9000.0"))
    body = {"dag_run_id": held.id, "task_ids": ["labelling.plan"], "only_failed": False, "dry_run": False}
    cluster.call("POST", f"dags/{held.dag}/clearTaskInstances", body)
    held.wait_until("it was planned anew", lambda: ("labelling.plan", -1) in held.tasks_in("success"))
    cluster.call("PATCH", details, {"chosen_options": ["Approve"]})
    held.wait_until("it asked again", lambda: cluster.call("GET", details)["subject"] != shown)
    assert google.jobs == []
