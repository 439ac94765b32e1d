import pytest

from anlam.run import Run
from tests.fakes.chat import FakeChat
from tests.fakes.project import Project
from tests.fakes.stages import label
from tests.fakes.vertex import FakeVertex


@pytest.fixture
def month(project):
    """A run under the vertex labeller, with no server behind it."""
    project.configure(labeller={"kind": "vertex", "project": "test", "staging": "gs://staging"})
    return Run(project.settings, project.store, "2027-01")


def serving(project, fake):
    """One shard, no pilot and no extraction, unless a test asks for them."""
    with fake() as server:
        project.configure(labeller=server.settings(pilot_size=0, extract=False))
        yield server


@pytest.fixture
def google(project):
    yield from serving(project, FakeVertex)


@pytest.fixture
def chat(project):
    yield from serving(project, FakeChat)


@pytest.fixture(params=[FakeVertex, FakeChat])
def server(project, request):
    yield from serving(project, request.param)


@pytest.fixture(scope="session")
def clean_pairs(tmp_path_factory):
    """What the test project's terms get when nothing goes wrong."""
    with FakeChat() as chat:
        (shard,) = label(Project(tmp_path_factory.mktemp("clean"), labeller=chat.settings(extract=False)))
    return set(shard.table("findings", ["key1", "key2", "relation"]).rows())
