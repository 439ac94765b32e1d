import base64
import hashlib
import shutil

import pytest
from lxml import html

from anlam.records.scores import Scores, TestResult
from anlam.report.figures import size_bands
from anlam.report.page import Tab, run_page, save_report
from anlam.report.status import read_status
from anlam.run import Run
from anlam.storage.journal import Journal, Step, latest_journals
from anlam.storage.models import POINTER, Pointer
from tests.fakes.project import Project
from tests.fakes.troubled import troubled  # noqa: F401

ON_A_CLUSTER = Tab(may_change=True, is_local=False, is_live=True)
HOSTILE = '"><script>alert(1)</script>{{ 7 * 7 }}'


@pytest.fixture
def copy(troubled, tmp_path):  # noqa: F811
    shutil.copytree(troubled.folder / "store", tmp_path / "store", ignore=shutil.ignore_patterns("report.html"))
    return Project(tmp_path)


def save(project):
    journal = next(journal for journal in latest_journals(project.store) if journal.month == "2026-12")
    save_report(Run(project.settings, project.store, journal.month, id=journal.run_id), project.release)
    return project.store.read("releases/2026-12/r1/report.html").decode()


def text_of(page, part):
    return " ".join(page.get_element_by_id(part).text_content().split())


def test_the_saved_report_tells_of_its_release(copy):
    page, statistics = html.fromstring(save(copy)), copy.release.facts
    assert "Release 2026-12/r1" in text_of(page, "summary")
    assert all(f"{name} {count}" in text_of(page, "corpus") for name, count in statistics["relations"].items())
    assert "since 2026-11/r1" in text_of(page, "changes")
    assert f"{statistics['changes']['added']} added" in text_of(page, "changes")
    assert "each pair has one label" in text_of(page, "gates")
    assert not page.xpath("//*[@id='retry' or @data-live]")


def test_the_saved_report_needs_nothing_else_and_names_no_path(copy):
    text = save(copy)
    page = html.fromstring(text)
    assert all(link.startswith("#") for _, _, link, _ in page.iterlinks())
    [policy], [script] = page.xpath("//meta[@http-equiv]/@content"), page.xpath("//script[@type='module']/text()")
    assert policy.startswith("default-src 'none'") and "connect-src" not in policy
    assert base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() in policy
    assert str(copy.folder.parent) not in text


def test_the_saved_report_is_written_once(copy):
    copy.store.write("releases/2026-12/r1/report.html", b"the first")
    assert save(copy) == "the first"


def store_scores(project, ref, score):
    test = TestResult(name="wordnet", size=900, score=score, domains={})
    about = {"base": "e5", "release": "releases/2026-12/r1", "rival": "earlier", "rival_score": 0.5}
    objections = ["it is worse than the model that was current"] * (score < 0.5)
    facts = dict(Scores(kind="embedder", metric="top-1", tests=[test], objections=objections, **about))
    manifest = project.release.manifest.model_copy(update={"handoff": "evaluation", "facts": facts})
    project.store.save(f"{ref}/manifest.json", manifest)


def test_a_refresh_shows_the_models_trained_on_its_release_or_the_way_to_them(copy):
    assert "anlam releases" in text_of(html.fromstring(save(copy)), "models")
    copy.store.delete("releases/2026-12/r1/report.html")
    store_scores(copy, "work/promoted", 0.625)
    copy.store.save(
        POINTER, Pointer(evaluations={"embedder": "work/promoted"}, promoted={"embedder/v1": "work/promoted"})
    )
    shown = text_of(html.fromstring(save(copy)), "models")
    assert all(part in shown for part in ("e5, trained on 2026-12/r1", "human labels", "0.625", "0.500"))


def test_a_training_run_shows_its_own_models_and_trials(copy):
    store_scores(copy, "work/new", 0.375)
    journal = Journal(dag="model_training", run_id="first", month="2026-11")
    journal.mark_latest(copy.store)
    journal.record(copy.store, Step(task="embedder.evaluate", state="done", ref="work/new"))
    journal.record(copy.store, Step(task="classifier.candidate.trial", map_index=0, shard="bert", state="running"))
    view = read_status(copy.settings, copy.store).runs[-1]
    page = html.fromstring(run_page(copy.store, view, None, ON_A_CLUSTER))
    assert "At work on classifier" in text_of(page, "summary")
    assert "worse than the model that was current" in text_of(page, "models") and "0.375" in text_of(page, "models")
    assert "bert running" in text_of(page, "shards")


def test_training_that_waits_for_its_worker_names_the_queue(copy):
    journal = Journal(dag="model_training", run_id="first", month="2026-11")
    journal.mark_latest(copy.store)
    journal.record(copy.store, Step(task="split", state="done", ref="work/split/gone"))
    assert "Waiting for a worker on the gpu queue" in copy.anlam("status", "--month", "2026-11")


def test_users_text_stays_text(copy):
    [view] = read_status(copy.settings, copy.store).runs
    refused, misled = view.failed_shards
    result = misled.gate.failures[0].model_copy(update={"observed": HOSTILE, "examples": [{HOSTILE: HOSTILE}]})
    shards = [
        refused.model_copy(update={"name": HOSTILE, "reason": HOSTILE}),
        misled.model_copy(update={"gate": misled.gate.model_copy(update={"results": [result]})}),
    ]
    view = view.model_copy(update={"shards": shards, "run_id": HOSTILE})
    page = html.fromstring(run_page(copy.store, view, None, ON_A_CLUSTER))
    assert len(page.xpath("//script")) == 1
    assert text_of(page, "shards").count(HOSTILE) == 5


def test_cluster_sizes_fall_into_bands():
    assert size_bands({"1": 60, "3": 4, "6": 2, "10": 1, "12": 5}) == {
        **{"1": 60, "2": 0, "3": 4, "4": 0, "5": 0},
        **{"6–10": 3, "11–12": 5},
    }
    assert size_bands({}) == {}
