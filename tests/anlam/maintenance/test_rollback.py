import getpass
import json
import random

import pytest

from anlam.errors import AnlamError
from anlam.maintenance.rollback import roll_back
from anlam.storage.releases import POINTER, read_pointer
from tests.fakes.releases import publish

MONTHS = {"2026-11": "mukavele", "2026-12": "anlaşma", "2027-01": "kontrat"}


@pytest.fixture(params=["folder", "s3"])
def store(request, project):
    if request.param == "s3":
        project.configure(store=request.getfixturevalue("bucket"))
    for month, synonym in MONTHS.items():
        flipped = ("geçerli", "geçersiz", "synonym" if month == "2027-01" else "antonym")
        publish(project.folder, [flipped, ("sözleşme", synonym, "synonym")], month=month, store=project.store)
    return project.store


def standings(project):
    return [release["standing"] for release in json.loads(project.anlam("releases", "--json"))["releases"]]


def test_a_rollback_is_recorded_reaches_every_reader_and_can_be_undone(project, store):
    assert project.anlam("rollback") == "The current release is now 2026-12/r1, in place of 2027-01/r1.\n"
    assert standings(project) == ["published", "current", "rolled back"]
    assert "sözleşme" in project.anlam("expand", "anlaşma") and "anlaşma" in project.anlam("export")
    assert f"{getpass.getuser()} made 2026-12/r1 current in place of 2027-01/r1 on 20" in project.anlam("releases")
    project.anlam("rollback")
    assert "no release before 2026-11/r1" in project.anlam("rollback", status=1)
    project.anlam("rollback", "2027-01/r1")
    assert standings(project) == ["published", "rolled back", "current"]


def test_every_reader_takes_a_release(project, store, tmp_path):
    (tmp_path / "text.txt").write_text("Mukavele ve sözleşme geçerli veya geçersiz olur.")
    for command in (
        ["export"],
        ["expand", "sözleşme"],
        ["standardize", "text.txt"],
        ["contradictions", "text.txt"],
        ["review"],
    ):
        command = [tmp_path / word if word == "text.txt" else word for word in command]
        options = ["--out", tmp_path / "review.xlsx"] * (command == ["review"])
        project.anlam(*command, *options, "--release", "2026-11/r1")
        assert "no release '2020-01'" in project.anlam(*command, *options, "--release", "2020-01", status=1)
    assert "mukavele" in project.anlam("export", "--release", "2026-11")


def test_a_diff_of_any_two_puts_flips_first(project, store):
    assert project.anlam("diff", "2026-11", "releases/2027-01/r1").splitlines() == [
        "From 2026-11/r1 to 2027-01/r1: 1 added, 1 removed, 1 relabelled",
        "relabelled  geçerli / geçersiz  (antonym → synonym)",
        "removed     mukavele / sözleşme  (synonym)",
        "added       kontrat / sözleşme  (synonym)",
    ]


def test_the_pointer_alone_decides(project, store):
    def edit(current):
        store.write(POINTER, json.dumps(json.loads(store.read(POINTER)) | {"current": current}).encode())

    edit("releases/2026-11/r1")
    assert standings(project) == ["current", "rolled back", "rolled back"]
    assert "mukavele" in project.anlam("export")
    edit("2026-11")
    assert '"current" must be one of' in project.anlam("export", status=1)


def test_a_release_of_a_mistyped_month_is_put_right(project, store):
    publish(project.folder, [("a1", "b1", "synonym")], month="2072-01", store=store)
    project.anlam("rollback")
    publish(project.folder, [("a1", "b1", "synonym")], month="2027-02", store=store)
    assert read_pointer(store).current == "releases/2027-02/r1"


def test_a_damaged_release_is_not_made_current(project, store):
    store.delete("releases/2026-12/r1/corpus.parquet")
    assert "2026-12/r1 is damaged (corpus.parquet)" in project.anlam("rollback", status=1)


@pytest.mark.parametrize("seed", range(5))
def test_whatever_is_chosen_nothing_later_stays_in_use(project, seed):
    draw, store = random.Random(seed), project.store
    for month in draw.sample(range(1, 13), 8):
        publish(project.folder, [("a1", "b1", "synonym")], month=f"2026-{month:02}", store=store)
        before = read_pointer(store)
        try:
            roll_back(store, draw.choice([None, *before.published]), "someone")
        except AnlamError:
            assert before.versions.usable == [before.current]
        pointer = read_pointer(store)
        assert pointer.versions.usable[0] == pointer.current
        assert pointer.published == before.published
        assert [event.version for event in pointer.history if event.replaced or event is pointer.history[0]][
            -1
        ] == pointer.current
