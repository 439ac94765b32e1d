"""The tab, through Airflow's real API server and database."""

import re
import subprocess
import sys

import pytest
from airflow.api_fastapi.app import cached_app, get_auth_manager
from airflow.api_fastapi.auth.managers.simple.user import SimpleAuthManagerUser
from airflow.models import DagRun, Log, TaskInstance
from airflow.utils.session import create_session
from fastapi.testclient import TestClient
from lxml import html
from sqlalchemy import select, update

from tests.fakes.troubled import MISLED, REFUSED, troubled  # noqa: F401

ANSWER, GATE = "labelling.shard.answer", "labelling.shard.answer_gate"
FROM_THE_TAB = {"X-Anlam-Retry": "1", "Sec-Fetch-Site": "same-origin"}
SEARCH = "/search?release=releases/2026-12/r1&q="
SOUND = 2


class Tab:
    def __init__(self, project):
        self.project, self.run_id = project, project.run_id
        self.address = f"/anlam/dags/corpus_refresh/runs/{self.run_id}"

    def browser(self, role):
        token = role and get_auth_manager().generate_jwt(SimpleAuthManagerUser(username=role, role=role))
        return TestClient(cached_app(apps="core"), cookies={"_token": token} if token else {})

    def page(self, role="op"):
        reply = self.browser(role).get(self.address)
        assert reply.status_code == 200
        return html.fromstring(reply.text)

    def shards(self):
        rows = self.page().xpath("//tbody[@class][preceding-sibling::tbody[not(@class)][1]/tr/th[1]='Labelling']")
        return sorted(" ".join(row.text_content().split()) for row in rows)

    def retry(self, role="op", headers=FROM_THE_TAB):
        return self.browser(role).post(f"{self.address}/retry", headers=headers)

    def states(self):
        with create_session() as session:
            instances = session.scalars(select(TaskInstance).filter_by(run_id=self.run_id))
            return {(each.task_id, each.map_index): (each.state, each.start_date) for each in instances}

    def set(self, changes, run_state="failed"):
        with create_session() as session:
            session.execute(update(DagRun).filter_by(run_id=self.run_id).values(state=run_state))
            for (task, index), (state, started) in changes.items():
                instance = update(TaskInstance).filter_by(run_id=self.run_id, task_id=task, map_index=index)
                session.execute(instance.values(state=state, start_date=started))

    def cleared(self):
        return {task for task, (state, _) in self.states().items() if state is None}


@pytest.fixture
def tab(troubled, monkeypatch):  # noqa: F811
    monkeypatch.setenv("AIRFLOW__API_AUTH__JWT_SECRET", "long enough for SHA-512" * 3)
    cached_app(apps="core")
    monkeypatch.setenv("ANLAM_CONFIG", str(troubled.config))
    monkeypatch.delenv("ANLAM_EMBEDDED")
    tab = Tab(troubled)
    before = tab.states()
    yield tab
    tab.set(before)


def test_airflow_lists_the_tab(tab):
    plugins = tab.browser("viewer").get("/api/v2/plugins").json()["plugins"]
    [view] = next(plugin for plugin in plugins if plugin["name"] == "anlam")["external_views"]
    assert (view["name"], view["destination"]) == ("anlam", "dag_run")
    assert "/" + view["href"].format(DAG_ID="corpus_refresh", RUN_ID=tab.run_id) == tab.address


def test_loading_the_plugin_imports_nothing_heavy():
    code = "import sys, anlam_airflow.plugin; print({'polars', 'anlam.report', 'boto3'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()[-1] == "set()"


def test_every_route_refuses_anonymous_users(tab):
    from anlam_airflow.ui.routes import app

    assert len(app.routes) == 6
    for route in app.routes:
        address = "/anlam" + route.path.format(dag_id="corpus_refresh", run_id=tab.run_id)
        [method] = route.methods
        assert tab.browser(None).request(method, address, headers=FROM_THE_TAB).status_code == 401


def test_each_shard_has_its_state_and_reason(tab):
    refused, misled, sound = tab.shards()
    assert " failed " in refused and "failed with code 9" in refused
    assert " failed " in misled and "agrees with the wordnet" in misled and "gemini-3.5-flash-lite" in misled
    assert " done " in sound and "$0.0" in sound
    assert tab.page().findtext(".//h1").strip() == "2 of 4 shards failed"


def test_links_lead_to_the_task_that_failed(tab):
    page = tab.page()
    page.make_links_absolute(tab.address)
    run = re.escape("/dags/corpus_refresh/runs/") + "[^/]+/tasks/"
    links = [re.sub(f"^{run}", "", link) for link in page.xpath("//tbody[@class='shard failed']//a/@href")]
    assert links == [f"{ANSWER}/mapped/{REFUSED}", f"{GATE}/mapped/{MISLED}"]


def test_a_viewer_sees_and_cannot_retry(tab):
    assert [len(tab.page(role).xpath("//*[@id='retry']")) for role in ("viewer", "op")] == [0, 1]
    assert tab.retry("viewer").status_code == 403
    assert tab.cleared() == set()


@pytest.mark.parametrize("headers", [{}, {"X-Anlam-Retry": "1", "Sec-Fetch-Site": "same-site"}])
def test_another_site_cannot_retry_with_the_login_cookie(tab, headers):
    assert tab.retry(headers=headers).status_code == 403
    assert tab.cleared() == set()


def test_the_retry_clears_the_failed_shards_and_what_follows(tab):
    assert len(tab.retry().json()["shards"]) == 2
    following = ("merge", "merge_gate", "changes", "changes_gate", "release", "release_gate", "publish")
    shards = {(task, index) for task in (ANSWER, GATE) for index in (REFUSED, MISLED)}
    assert tab.cleared() == shards | {(task, -1) for task in following}
    with create_session() as session:
        assert session.scalar(select(DagRun.state).filter_by(run_id=tab.run_id)) == "queued"
        assert session.scalar(select(Log.owner).filter_by(event="retry_failed_shards")) == "op"

    assert [" pending " in shard and "failed with" not in shard for shard in tab.shards()] == [True, True, False]
    assert tab.page().find("body").get("data-live") is not None
    assert "The DAG is paused" in tab.page().text_content()
    assert tab.retry().json() == {"shards": []}


def test_a_shard_that_was_killed_is_failed_whatever_its_journal_says(tab):
    tab.set({(ANSWER, SOUND): ("failed", None), (GATE, SOUND): ("upstream_failed", None)})
    assert "without saying why" in tab.shards()[SOUND]
    assert len(tab.retry().json()["shards"]) == 3


def test_the_local_airflow_does_not_retry(tab, monkeypatch):
    monkeypatch.setenv("ANLAM_EMBEDDED", "1")
    assert f"anlam run --month 2027-01 --config {tab.project.config}" in tab.page().text_content()
    assert tab.retry().status_code == 409
    assert tab.cleared() == set()


def test_the_cost_of_a_retry_stands_beside_its_button(tab):
    refused, misled, _ = tab.shards()
    assert tab.page().get_element_by_id("retry-cost").text.startswith("Estimated cost ")
    assert "A retry would ask about 0 items" in misled and "ask about 0 items" not in refused


def test_only_an_editor_rolls_back_and_only_from_the_tab(tab):
    def roll_back(role, to="2026-11/r1", **headers):
        return tab.browser(role).post(f"{tab.address}/releases/rollback?to={to}", headers=headers)

    ours, before = {"X-Anlam-Rollback": "1"}, tab.project.store.read("releases/current.json")
    refusals = [roll_back("viewer", **ours), roll_back("op"), roll_back("op", "2020-01", **ours)]
    assert [reply.status_code for reply in refusals] == [403, 403, 409]
    assert tab.project.store.read("releases/current.json") == before
    try:
        assert "now 2026-11/r1" in roll_back("op", **ours).json()["done"][0]
        assert "op made 2026-11/r1 current" in tab.browser("viewer").get(f"{tab.address}/releases").text
    finally:
        tab.project.store.write("releases/current.json", before)


def test_search(tab):
    found = tab.browser("viewer").get(f"{tab.address}{SEARCH}MUKAVELE").json()
    assert found["terms"][0]["term"] == "mukavele"
    assert ("sözleşme", "synonym") in [(pair["term"], pair["relation"]) for pair in found["pairs"]]
    assert tab.browser("viewer").get(f"{tab.address}/search?release=work/plan&q=a").status_code == 422


def test_the_run_of_another_dag_opens_nothing(tab):
    with create_session() as session:
        session.add(DagRun(dag_id="payroll", run_id="first", run_type="manual", state="success"))
    for route in ("", f"{SEARCH}mukavele"):
        reply = tab.browser("op").get(f"/anlam/dags/payroll/runs/first{route}")
        assert reply.status_code == 404 and "sözleşme" not in reply.text


def test_missing_settings_are_explained(tab, monkeypatch):
    monkeypatch.delenv("ANLAM_CONFIG")
    reply = tab.browser("op").get(tab.address)
    assert reply.status_code == 503 and "set ANLAM_CONFIG" in reply.text
