import pytest

from anlam.run import Run


@pytest.fixture
def month(project):
    """A run under the vertex labeller, with no server behind it."""
    project.configure(labeller={"kind": "vertex", "project": "test", "staging": "gs://staging"})
    return Run(project.settings, project.store, "2027-01")
