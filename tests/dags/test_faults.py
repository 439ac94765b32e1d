"""Bad data and sudden deaths, in the real DAG."""

import re
import shutil
import signal
import subprocess

import polars as pl
import pytest

from anlam.errors import AnlamError
from anlam.handoffs.declaration import Recipe
from anlam.storage.digests import file_digest
from anlam.storage.folder import FolderStore
from anlam.storage.journal import latest_journals
from anlam.storage.output import find_output
from tests.fakes.project import TERMS, Project


def doubled(table):
    return pl.concat([table, table.head(1)])


def without_first(table):
    return table.slice(1)


def setting(**columns):
    return lambda table: table.with_columns(**{name: pl.lit(value) for name, value in columns.items()})


# The task, the table that it gets wrong, how, and what the gate must say.
FAULTS = [
    ("inputs", "files", lambda table: table.filter(pl.col("role") != "terms"), "there is a term list"),
    ("documents", "documents", setting(text=""), "every document has text"),
    ("extraction.plan", "items", lambda table: table.clear(1), "items.key has no nulls"),
    ("lexicon", "lexicon", doubled, "each key occurs once"),
    ("vectors", "terms", without_first, "every term has exactly one vector"),
    ("clusters", "members", doubled, "every term is in exactly one cluster"),
    ("dictionary", "pairs", without_first, "went out or were rejected"),
    ("labelling.plan", "items", without_first, "every term is planned"),
    ("labelling.shard.answer", "findings", setting(relation="hypernym"), "every relation is known"),
    ("merge", "corpus", lambda table: table.with_columns(key2="key1"), "no term is paired with itself"),
    ("merge", "corpus", pl.DataFrame.reverse, "the pairs are in the order of their keys"),
    ("changes", "changes", doubled, "the changes add up to the corpus"),
    ("release", "corpus", without_first, "the one that passed the merge's gate"),
]


def spoil(project, ref, table, change):
    """As a faulty stage would have left it: wrong rows under a true manifest."""
    output = find_output(project.store, ref)
    rows, path = change(output.table(table)), output.path(f"{table}.parquet")
    rows.write_parquet(path)
    files, counts = output.manifest.files | {path.name: file_digest(path)}, output.manifest.rows | {table: len(rows)}
    project.store.save(f"{ref}/manifest.json", output.manifest.model_copy(update={"files": files, "rows": counts}))


@pytest.fixture(scope="module")
def february(run, _first_release, tmp_path_factory):
    """A store in which February's work is all done, and January's release is still the current one."""
    project = Project(tmp_path_factory.mktemp("february"))
    shutil.copytree(_first_release.folder / "store", project.folder / "store")
    pointer = project.store.read("releases/current.json")
    project.list_terms([*TERMS, "müddet"])
    run(project, month="2027-02")
    project.store.write("releases/current.json", pointer)
    return project


@pytest.mark.parametrize(("task", "table", "change", "claim"), FAULTS, ids=[fault[0] for fault in FAULTS])
def test_each_gate_stops_bad_rows(run, february, project, task, table, change, claim):
    shutil.copytree(february.folder / "store", project.folder / "store")
    project.list_terms([*TERMS, "müddet"])
    spoil(project, next(step.ref for step in february.steps("2027-02") if step.task == task), table, change)
    with pytest.raises(AnlamError):
        run(project, month="2027-02")
    assert list(project.failures("2027-02")) == [f"{task}_gate"]
    assert claim in project.failures("2027-02")[f"{task}_gate"]
    assert project.release.ref == "releases/2027-01/r1"


def test_a_damaged_file_is_stopped_and_then_made_again(run, released):
    corpus = released.corpus_bytes
    (path,) = (released.folder / "store" / "work" / "clusters").glob("*/*/members.parquet")
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(AnlamError, match="clusters_gate"):
        run(released, month="2027-02")
    assert "members.parquet" in released.failures("2027-02")["clusters_gate"]
    run(released, month="2027-02")
    assert (released.release.ref, released.corpus_bytes) == ("releases/2027-02/r1", corpus)


@pytest.mark.slow
def test_dying_before_each_manifest_and_the_pointer(run, _first_release, project, monkeypatch):
    died_at = []

    def dying_once(write, place):
        def dying(self, *arguments):
            if place(self) not in died_at:
                died_at.append(place(self))
                raise ConnectionError("the machine is gone")
            return write(self, *arguments)

        return dying

    monkeypatch.setattr(Recipe, "_commit", dying_once(Recipe._commit, lambda recipe: recipe.ref))
    monkeypatch.setattr(FolderStore, "update", dying_once(FolderStore.update, lambda store: "pointer"))
    while "pointer" not in died_at:
        with pytest.raises(AnlamError):
            run(project)
        assert len(died_at) <= 14
        assert project.store.read("releases/current.json") is None
    run(project)
    assert len(died_at) == 14
    assert (project.release.ref, project.corpus_bytes) == ("releases/2027-01/r1", _first_release.corpus_bytes)


def test_ctrl_c_inside_a_task_starts_no_other(run, project, monkeypatch):
    from anlam_airflow.embedded import INTERRUPTED

    monkeypatch.setattr("anlam.stages.documents.input_paths", lambda *_: signal.raise_signal(signal.SIGINT))
    monkeypatch.setattr("anlam.stages.dictionary.read_inputs", lambda *_: signal.raise_signal(signal.SIGINT))
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell has its background jobs ignore it
    try:
        with pytest.raises(KeyboardInterrupt):
            run(project)
    finally:
        INTERRUPTED.clear()
        signal.signal(signal.SIGINT, before)
    (journal,) = latest_journals(project.store)
    assert len({"documents", "dictionary"} & {step.task for step in journal.steps(project.store)}) == 1


@pytest.mark.slow
def test_the_command_resumes_after_a_kill(_first_release, tmp_path):
    project = Project(tmp_path / "ödev %20 [1]?")
    with subprocess.Popen(project.command("run", "--no-train"), stderr=subprocess.PIPE, text=True) as process:
        assert any(line.startswith("clusters:") for line in process.stderr)
        process.terminate()  # which Airflow would have it ignore
    assert process.returncode == -signal.SIGTERM
    resumed = subprocess.run(project.command("run", "--no-train"), capture_output=True, text=True, check=True)
    assert re.search("^lexicon: .* done before$", resumed.stderr, re.MULTILINE)
    assert resumed.stdout.startswith("Release ")
    assert project.corpus_bytes == _first_release.corpus_bytes
