import shutil

import pytest

from tests.fakes.project import Project
from tests.fakes.vertex import FakeVertex


@pytest.fixture(scope="session")
def _first_release(run, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("released"))
    run(project)
    return project


@pytest.fixture
def released(_first_release, project):
    """A project whose store holds the offline release 2027-01/r1."""
    shutil.copytree(_first_release.folder / "store", project.folder / "store")
    return project


@pytest.fixture
def google():
    with FakeVertex() as server:
        yield server


@pytest.fixture
def paying(project, google):
    """One shard for each subject, and no pilot."""
    project.configure(labeller=google.settings(pilot_size=0), clusters={"max_size": 8})
    return project


@pytest.fixture(scope="session")
def clean_corpus(run, tmp_path_factory):
    """What `paying` releases when nothing goes wrong."""
    with FakeVertex() as google:
        project = Project(tmp_path_factory.mktemp("clean"), labeller=google.settings(shard_size=20, pilot_size=10))
        run(project)
    assert google.paid_twice() == []
    return project.corpus_bytes
