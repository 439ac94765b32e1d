"""What is paid for, month by month, and what stops the paying."""

import json

import pytest

from anlam.errors import AnlamError
from anlam.llm.ledger import Ledger
from anlam.records.statistics import Statistics
from anlam_cli.main import main
from tests.fakes.batch import Fate
from tests.fakes.project import TERMS

OTHER_MODEL = "gemini-3.8-flash"


def plan(project, capsys, *options):
    capsys.readouterr()
    assert main(["plan", "--config", str(project.config), "--json", "--month", "2027-02", *options]) == 0
    return json.loads(capsys.readouterr().out)


def test_month_after_month(run, paying, google, capsys, monkeypatch):
    assert plan(paying, capsys)["usd"] > 0
    assert not (paying.folder / "store").exists()
    run(paying)
    assert Ledger(paying.store).committed("2027-01") == pytest.approx(google.bill(paying.settings.llm.token_price))
    agreement = Statistics.model_validate(paying.release.facts).agreement["synonym"]
    assert agreement.checked > 50 and f"| synonym | {agreement} |" in paying.release.path("README.md").read_text()
    assert "Yargıtay'a itiraz" in paying.release.table("glossary")["other"]
    assert {row["source"] for row in paying.pairs().values()} == {"llm", "llm+dict", "dict"}
    assert any(row["proposed"] for row in paying.pairs().values())
    january, jobs = paying.corpus_bytes, len(google.jobs)

    with monkeypatch.context() as patch:
        patch.delattr("anlam.maintenance.preview.build_lexicon")  # it takes seconds, and the run's will do
        assert [plan(paying, capsys)[name] for name in ("terms", "requests", "usd")] == [0, 0, 0]
    run(paying, month="2027-02")
    assert (paying.release.ref, paying.corpus_bytes, len(google.jobs)) == ("releases/2027-02/r1", january, jobs)

    paying.list_terms([*(term for term in TERMS if term != "mukavele"), "müddet", "mahkemelerin"])
    paying.configure(labeller={"model": OTHER_MODEL}, clusters={"threshold": 0.2})
    assert plan(paying, capsys)["terms"] == 1
    run(paying, month="2027-03")
    assert [job.items for job in google.jobs[jobs:]] == [["müddet"], []]  # its one pair is a control as well
    assert not any("mukavele" in keys for keys in paying.pairs())
    assert google.paid_twice() == []

    for _ in range(2):  # the second time, no answer is another model's
        run(paying, month="2027-04", ask_again=["labelling"])
    assert (google.answered["sözleşme"], google.answered["müddet"]) == (2, 1)
    assert {row["evidence"] for row in paying.pairs().values() if row["source"] == "llm"} == {OTHER_MODEL}


def test_the_pilot_stops_a_bad_model_before_the_bulk(run, paying, google, clean_corpus):
    paying.configure(labeller={"pilot_size": 20, "model": OTHER_MODEL})
    google.fate = lambda job: Fate(wrong=OTHER_MODEL in job.spec["model"])
    with pytest.raises(AnlamError):
        run(paying)
    assert "gates.min_confirmed" in paying.failures()["labelling.pilot.answer_gate"]
    assert len(google.jobs_of("labelling")[-1].items) == 20

    paying.configure(labeller={"model": "gemini-3.5-flash-lite"})
    run(paying)
    assert len(google.paid_twice()) == 20
    assert paying.corpus_bytes == clean_corpus


def test_a_plan_over_the_budget_waits_for_approval(run, paying, google, clean_corpus):
    paying.configure(labeller={"budget_usd": 0.003})
    with pytest.raises(AnlamError, match=r"labelling\.plan_gate"):
        run(paying)
    assert "sözleşme" not in google.answered
    assert main(["approve", "--config", str(paying.config)]) == 0
    run(paying)
    assert paying.corpus_bytes == clean_corpus
