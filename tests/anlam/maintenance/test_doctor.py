import pytest

from anlam.llm.ledger import Ledger
from anlam_cli.main import main
from tests.fakes.batch import Fate
from tests.fakes.chat import FakeChat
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
    assert [job.task for job in google.jobs] == ["extraction", "labelling", "checking"]
    assert sum(job.receipt.billed_rows for job in Ledger(project.store).jobs) == google.rows_billed == 3


def test_it_tries_every_task_on_a_chat_server_too(project, capsys):
    with FakeChat() as chat:
        project.configure(labeller=chat.settings(checker={"model": "other-model", "price": {"input": 0, "output": 0}}))
        assert doctor(project, capsys, "--live") == (0, [])
        asked = [(body["response_format"]["json_schema"]["name"], body["model"]) for body in chat.bodies]
        assert asked == [("extraction", "open-model"), ("labelling", "open-model"), ("checking", "other-model")]

        chat.teacher.read = lambda first, second: "same"
        assert "scores 0 of 4 on false controls" in str(doctor(project, capsys, "--live"))
        project.configure(
            labeller={"context_tokens": 9000, "checker": {"model": "gone", "price": {"input": 0, "output": 0}}}
        )
        _, (context, model) = doctor(project, capsys)
        assert ("context of 8,192" in context, "does not serve gone" in model) == (True, True)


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
    _, failures = doctor(project, capsys, "--live")
    assert ["service agent" in failure for failure in failures] == [True] * 3
    assert Ledger(project.store).jobs[0].usd > 0  # its rows ran, though their output is lost
