import pytest

from anlam.llm.ledger import Ledger
from anlam_cli.main import main
from tests.fakes.batch import Fate
from tests.fakes.vertex import FakeVertex


@pytest.fixture
def google(project):
    with FakeVertex() as server:
        project.configure(labeller=server.settings())
        yield server


def doctor(project, capsys, *options):
    status = main(["doctor", "--config", str(project.config), *options])
    return status, [line for line in capsys.readouterr().out.splitlines() if line.startswith("FAILED")]


def test_it_spends_only_on_request_and_records_that(project, google, capsys):
    assert doctor(project, capsys) == (0, [])
    assert (google.jobs, google.objects) == ([], {})
    assert doctor(project, capsys, "--live") == (0, [])
    (job,) = Ledger(project.store).jobs
    assert job.receipt.billed_rows == google.rows_billed == 3


def test_each_failure_says_what_to_change(project, google, capsys):
    project.configure(inputs={"terms": ["gone.txt"]}, labeller={"staging": "gs://other"})
    google.upset("list", 403)
    status, (inputs, staging, vertex) = doctor(project, capsys)
    assert status == 1
    assert "gone.txt" in inputs
    assert "labeller.staging" in staging
    assert "roles/aiplatform.user" in vertex


def test_a_bucket_that_vertex_cannot_write_shows_in_the_live_job(project, google, capsys):
    google.fate = lambda job: Fate("FAILED", 7)
    _, (failure,) = doctor(project, capsys, "--live")
    assert "service agent" in failure
    assert Ledger(project.store).jobs[0].usd > 0  # its rows ran, though their output is lost
