import subprocess
import threading
from datetime import timedelta

import pytest

from anlam.errors import AnlamError
from anlam.maintenance import pruning
from anlam.storage.journal import Journal, Step
from anlam.storage.lease import PRUNING
from anlam.storage.releases import read_pointer
from tests.fakes.batch import Fate
from tests.fakes.project import TERMS

pytestmark = pytest.mark.slow

MONTHS = [f"2026-{month:02}" for month in range(7, 11)]


def grow(project, month):
    project.list_terms([*TERMS, *(f"{term} hakkı" for term in TERMS[: int(month[-2:])])])


def test_only_the_answers_the_kept_releases_and_one_months_work_stay(run, paying, google):
    paying.store.write("inputs/notes.txt", b"the team's own")
    for month in MONTHS:
        grow(paying, month)
        run(paying, month=month)
    answers, everything = paying.store.versions("answers"), paying.store.versions("")
    assert "2026-07/r1, 2026-08/r1" in paying.anlam("prune", "--keep", "2")
    assert paying.store.versions("") == everything

    paying.anlam("prune", "--keep", "2", "--yes")
    assert paying.store.versions("answers") == answers
    assert read_pointer(paying.store).published == ["releases/2026-09/r1", "releases/2026-10/r1"]
    assert [len(paying.store.keys(folder, "manifest.json")) for folder in ("releases", "work/corpus")] == [2, 1]
    assert len(paying.store.keys("inputs", "terms.txt")) == 1 and paying.store.read("inputs/notes.txt")
    assert "Nothing can be deleted" in paying.anlam("prune", "--keep", "2")
    assert "has been pruned" in paying.anlam("export", "--release", "2026-07/r1", status=1)
    assert "FAILED" not in paying.anlam("doctor", "--verify")
    assert "lexicon" in paying.anlam("status", "--month", "2026-09")

    run(paying, month=MONTHS[-1])
    reused = {step.task for step in paying.steps(MONTHS[-1]) if step.state == "reused"}
    assert {"documents", "vectors", "clusters", "merge", "changes", "release"} <= reused
    run(paying, month=MONTHS[0])
    assert read_pointer(paying.store).published[0] == "releases/2026-07/r2"
    assert google.paid_twice() == []


def test_an_open_run_keeps_its_work(run, released):
    released.list_terms(TERMS[:3])
    with pytest.raises(AnlamError):
        run(released, month="2027-02")
    released.anlam("prune", "--keep", "1", "--yes")
    released.anlam("approve")
    run(released, month="2027-02")
    assert [step.task for step in released.steps("2027-02") if step.ref and step.state == "done"] == [
        "release",
        "publish",
    ]


def test_it_is_safe_beside_a_running_refresh(run, paying, google, bucket):
    paying.configure(store=bucket, gates={"max_drift": 9})
    run(paying, month="2026-07")
    google.fate, prunings = lambda job: Fate(held=True), 0
    grow(paying, "2026-08")
    with subprocess.Popen(paying.command("run", "--no-train", "--month", "2026-08")) as refresh:
        while refresh.poll() is None:
            pruning.prune(paying.store, 1, "a test")
            prunings += 1
            google.release()
            threading.Event().wait(2)
    assert (refresh.returncode, paying.release.ref, google.paid_twice()) == (0, "releases/2026-08/r1", [])
    assert prunings > 2
    assert "FAILED" not in paying.anlam("doctor", "--verify")


def test_tasks_wait_for_pruning_and_pruning_for_tasks(run, released, monkeypatch):
    def prune_slowly():
        with PRUNING.held(released.store):
            taken.set()
            while not any(step.state == "waiting" for step in steps()):
                threading.Event().wait(0.1)
            seen.extend(step.task for step in steps())

    def steps():
        return released.steps("2027-02") if released.store.read("months/2027-02/corpus_refresh.json") else []

    taken, seen = threading.Event(), []
    threading.Thread(target=prune_slowly, daemon=True).start()
    taken.wait()
    run(released, month="2027-02")
    assert seen == ["inputs"]

    Journal(dag="corpus_refresh", run_id="busy", month="2027-03").record(released.store, Step(task="merge"))
    monkeypatch.setattr(pruning, "PATIENCE", timedelta(0))
    assert "merge is still at work" in released.anlam("prune", "--keep", "1", "--yes", status=1)
    assert len(read_pointer(released.store).published) == 2
