"""A flipped byte among the paid answers is found, and there is a way out."""

import shutil

import pytest

from anlam.errors import AnlamError
from anlam.llm.ledger import Ledger
from tests.fakes.project import Project
from tests.fakes.vertex import FakeVertex


@pytest.fixture(scope="module")
def paid(run, tmp_path_factory):
    with FakeVertex() as google:
        project = Project(tmp_path_factory.mktemp("paid"), labeller=google.settings(pilot_size=0, extract=False))
        run(project)
        yield project, google


@pytest.fixture
def copy(paid, project):
    shutil.copytree(paid[0].folder / "store", project.folder / "store")
    project.configure(labeller=paid[0].document["labeller"])
    return project


def flip(project, pattern, after=b""):
    own = [project.folder / "store" / key for key in Ledger(project.store).jobs[0].files]
    path = min((project.folder / "store").glob(pattern), key=lambda path: (path not in own, path))
    data = bytearray(path.read_bytes())
    data[data.index(after) + len(after) if after else len(data) // 2] ^= 1
    path.write_bytes(data)
    return path


@pytest.mark.parametrize(
    ("pattern", "after", "advice"),
    [
        ("answers/rows/*", b"", "doctor --repair"),
        ("answers/questions/*", b"", "doctor --write-off 1"),
        ("answers/jobs/*/receipt.json", b'"output_tokens": ', "doctor --write-off 1"),
        ("answers/jobs/*/intent.json", b"{", "doctor --write-off 1"),
        ("releases/*/r1/corpus.jsonl", b"", "anlam rollback"),
        ("work/clusters/*/*/members.parquet", b"", "Delete the folder work/clusters/"),
        ("inputs/*/terms.txt", b"", "Delete it"),
    ],
)
def test_the_doctor_names_the_file_and_the_way_out(copy, pattern, after, advice):
    path = flip(copy, pattern, after)
    (line,) = (line for line in copy.anlam("doctor", "--verify", status=1).splitlines() if line.startswith("FAILED"))
    assert str(path) in line and advice in line


def test_damaged_answers_are_fetched_again_for_nothing(copy, paid):
    jobs = len(paid[1].jobs)
    flip(copy, "answers/rows/*")
    assert "job 1 are whole again" in copy.anlam("doctor", "--repair")
    assert len(paid[1].jobs) == jobs


def test_only_a_damaged_job_can_be_written_off_and_it_is_then_asked_again(run, copy):
    corpus = copy.corpus_bytes
    assert "is not damaged" in copy.anlam("doctor", "--write-off", "1", status=1)
    flip(copy, "answers/jobs/*/intent.json", b"{")
    with pytest.raises(AnlamError):
        run(copy, month="2027-02")
    assert "anlam doctor --verify" in copy.failures("2027-02")["extraction.plan"]
    copy.anlam("doctor", "--write-off", "1")
    run(copy, month="2027-02")
    assert copy.corpus_bytes == corpus
