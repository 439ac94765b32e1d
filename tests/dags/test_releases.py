"""Releases stay as they were published, and the next run starts from the right one."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import anlam
from anlam import gates
from anlam.errors import AnlamError
from anlam.report.page import Tab, release_shown, run_page
from anlam.report.status import read_status
from anlam.storage.output import Output, find_output
from anlam.storage.releases import read_pointer
from tests.fakes.project import TERMS

FIRST = "releases/2027-01/r1"


def page_of(project, month):
    view = read_status(project.settings, project.store, month).runs[0]
    return run_page(project.store, view, release_shown(project.store, view), Tab())


def test_after_a_rollback_the_next_month_is_measured_from_the_current_release(run, released):
    released.list_terms(term for term in TERMS if term != "mukavele")
    run(released, month="2027-02")
    released.anlam("rollback")
    run(released, month="2027-02")
    assert (released.release.ref, len(read_pointer(released.store).published)) == (FIRST, 2)

    released.list_terms([*TERMS[:-1], "müddet"])
    run(released, month="2027-03")
    assert (released.release.facts["previous"], released.release.facts["last_month"]) == (FIRST, FIRST)
    assert released.release.table("withdrawn")["key"].to_list() == [TERMS[-1]]
    assert "now 2027-01/r1" in released.anlam("rollback")


def test_a_second_revision_has_its_changes_since_last_month_too_and_earlier_runs_stay(run, released):
    january = page_of(released, "2027-01")
    released.configure(gates={"max_drift": 5})
    for more in (["müddet"], ["müddet", "koşul"]):
        released.list_terms([*TERMS, *more])
        run(released, month="2027-02")
    facts = released.release.facts
    assert (facts["previous"], facts["last_month"]) == ("releases/2027-02/r1", FIRST)
    between = released.anlam("diff", FIRST, "2027-02/r2", "--json").splitlines()
    assert facts["month_changes"]["added"] == len(between) > facts["changes"]["added"]
    assert "since 2027-02/r1" in page_of(released, "2027-02") and "since 2027-01/r1" in page_of(released, "2027-02")
    assert "Since 2027-01/r1" in released.release.path("README.md").read_text()
    assert page_of(released, "2027-01") == january


def test_a_failed_gate_counts_the_reasons_and_its_page_outlasts_a_higher_limit(run, released):
    released.list_terms([*TERMS, *map(str, range(100, 130)), *["#N/A"] * 10])
    with pytest.raises(AnlamError):
        run(released, month="2027-02")
    reason, failed = released.failures("2027-02")["lexicon_gate"], page_of(released, "2027-02")
    assert "found 45% (40 of 88)" in reason
    assert "reason=no letters | count=30 | example=100 | where=terms.txt, line 49" in reason
    assert "reason=garbled text | count=10 | example=#N/A | where=terms.txt, line 79" in reason
    released.configure(gates={"max_rejected": 0.9})
    run(released, month="2027-03")
    assert page_of(released, "2027-02") == failed


def test_a_published_release_never_changes_whatever_the_settings(run, released):
    before = released.store.versions("releases/2027-01")
    released.configure(gates={"max_drift": 0.5})
    run(released)
    assert released.store.versions("releases/2027-01") == before


def test_a_damaged_release_is_named_and_the_drift_gate_still_holds(run, released):
    verdict = released.store.read(f"{FIRST}/verdict.json")
    released.store.write(f"{FIRST}/README.md", released.store.read(f"{FIRST}/README.md") + b"\n")
    with pytest.raises(AnlamError, match=r"2027-01/r1 is damaged \(README.md\). Restore"):
        gates.judge(released.release, released.settings)
    released.list_terms(TERMS[:5])
    with pytest.raises(AnlamError, match="changes_gate"):
        run(released)
    released.list_terms(TERMS)
    run(released)
    assert (released.release.ref, released.store.read(f"{FIRST}/verdict.json")) == ("releases/2027-01/r2", verdict)


def test_a_corpus_that_cannot_be_compared_needs_approval(run, released):
    released.store.write(f"{FIRST}/corpus.parquet", b"damage")
    with pytest.raises(AnlamError, match="changes_gate"):
        run(released, month="2027-02")
    assert "the last release can be read" in released.failures("2027-02")["changes_gate"]
    assert "Approved by" in released.anlam("approve")
    run(released, month="2027-02")
    assert released.release.ref == "releases/2027-02/r1"


def test_a_copy_without_dot_files_or_work_finds_its_release_and_makes_the_next_revision(run, released):
    (released.folder / "store" / FIRST / ".claim").unlink()
    shutil.rmtree(released.folder / "store" / "work")
    run(released)
    assert read_pointer(released.store).published == [FIRST]
    released.list_terms([*TERMS, "müddet"])
    run(released)
    assert released.release.ref == "releases/2027-01/r2"
    assert "müddet" in released.release.table("lexicon")["key"]


def test_what_file_managers_leave_in_the_store_is_ignored(run, paying, google):
    run(paying)
    folders = {Path(key).parent for key in paying.store.keys("")}
    for folder in {parent for leaf in folders for parent in (leaf, *leaf.parents)}:
        (paying.folder / "store" / folder / "Thumbs.db").write_bytes(b"\xd0\xcf\x11\xe0")
    run(paying, month="2027-02")
    assert google.paid_twice() == []
    assert "Finished" in paying.anlam("status")
    assert "FAILED" not in paying.anlam("doctor", "--verify")


def test_a_stricter_gate_judges_again(released, monkeypatch):
    output, judged = released.release.input("corpus"), []
    monkeypatch.setattr(Output, "record", lambda self, verdict: judged.append(verdict))
    gates.judge(output, released.settings)
    assert judged == []
    monkeypatch.setattr(gates, "_code", lambda: ["a later version"])
    assert [gates.judge(output, released.settings)] == judged


def test_edited_word_lists_and_prompts_take_effect(run, paying, google, tmp_path):
    run(paying)
    turkish = Path(shutil.copytree(Path(anlam.__file__).parent, tmp_path / "edited" / "anlam")) / "language" / "tr"
    for name, old, new in [("words", r'(conjunctions = "+)', r"\1senet, "), ("prompts", "sözleşme", "anlaşma")]:
        (turkish / f"{name}.toml").write_text(re.sub(old, new, (turkish / f"{name}.toml").read_text()))
    command = paying.command("run", "--no-train", "--month", "2027-01", "--ask-again", "labelling")
    subprocess.run(command, env=os.environ | {"PYTHONPATH": str(tmp_path / "edited")}, check=True)
    assert "senet" not in paying.release.table("lexicon")["key"]
    assert google.answered["kanun"] == 2


def as_version_1_wrote_it(store, ref):
    release = find_output(store, ref)
    release.saved_with(
        ref, settings={key: value for key, value in release.manifest.settings.items() if key != "starter"}
    )


def test_a_store_that_was_mixed_with_the_starter_heals(run, released):
    """January is made to look like the starter's release, which alone listed the terms that February withdrew."""
    whole = released.pairs()
    released.configure(gates={"max_drift": 10})
    released.list_terms(term for term in TERMS if term not in ("sözleşme", "şahit", "ceza"))
    run(released, month="2027-02")
    assert frozenset(("şahit", "tanık")) in whole.keys() - released.pairs().keys()
    released.store.write(
        f"{FIRST}/README.md", b"| the wordnet | terms | KeNet |\n| the wordnet | documents | KeNet |\n"
    )
    for ref in read_pointer(released.store).published:
        as_version_1_wrote_it(released.store, ref)
    assert "2027-01/r1" not in released.anlam("prune", "--keep", "1")

    released.configure(gates={"max_drift": 0})
    run(released, month="2027-03")
    assert released.release.manifest.rows["withdrawn"] == 0
    assert frozenset(("şahit", "tanık")) in released.pairs()


def test_another_language_or_a_mistyped_month_is_refused_before_anything_is_asked(run, released, google):
    with pytest.raises(AnlamError):
        run(released, month="2072-01")
    assert "2072-01 is more than 6 months after" in released.anlam("run", "--month", "2072-01", status=1)
    released.configure(language="en", labeller=google.settings())
    with pytest.raises(AnlamError):
        run(released)
    for command in ("run", "plan"):
        assert 'holds a corpus in "tr"' in released.anlam(command, status=1)
    assert (google.jobs, read_pointer(released.store).published) == ([], [FIRST])


def test_the_starter_stays_out_of_a_users_store(released):
    released.configure(inputs={"terms": ["builtin:wordnet"], "documents": [], "dictionaries": []})
    assert "holds releases of your own inputs" in released.anlam("run", status=1)
