"""A store with a past: two offline releases, then a paid month in which one shard's job and another's gate failed."""

from functools import cache

import pytest

from anlam.errors import AnlamError
from anlam.llm.ledger import Ledger
from anlam.storage.journal import latest_journals
from tests.fakes.batch import Fate
from tests.fakes.project import TERMS, Project
from tests.fakes.vertex import FakeVertex

REFUSED, MISLED = 0, 1
"""The map indexes of the shard whose job failed, and of the one whose model was wrong."""


@cache
def troubled_project(run, folder):
    project = Project(folder, clusters={"max_size": 4})
    project.list_terms(TERMS[2:])
    run(project, month="2026-11")
    project.list_terms(TERMS)
    run(project, month="2026-12")
    with FakeVertex() as google:
        project.configure(labeller=google.settings(shard_size=20, pilot_size=0), gates={"min_agreement": 0.95})
        google.fate = lambda job: _fate(project, job)
        with pytest.raises(AnlamError):
            run(project)
    project.run_id = latest_journals(project.store)[-1].run_id
    return project


def _fate(project, job):
    intent = next(each.intent for each in Ledger(project.store).jobs if each.intent.name == job.spec["displayName"])
    if job.task != "labelling":
        return Fate()
    return {REFUSED: Fate("FAILED", 9, finished=0), MISLED: Fate(wrong=True)}.get(int(intent.shard[:2]) - 1, Fate())


@pytest.fixture
def troubled(run, tmp_path_factory):
    return troubled_project(run, tmp_path_factory.getbasetemp() / "troubled")
