"""The real DAG, with the built-in glossary and a team's own glossary and checks."""

import json

import great_expectations as gx
import pytest
from great_expectations.core import ExpectationSuiteValidationResultSchema

import anlam
from anlam.errors import AnlamError
from anlam.storage.releases import read_pointer

OWN = """term,relation,other
mukavele,preferred,sözleşme
tanık,blocked,şahit
işçi,alias,mavi yaka personeli
"""


def suite(**kwargs):
    return json.dumps(
        {"name": "ours", "expectations": [{"type": "expect_column_values_to_be_in_set", "kwargs": kwargs}]}
    )


def test_a_teams_glossary_wins_over_the_built_in_one(run, released):
    (released.folder / "own.csv").write_text(OWN)
    inputs = {"dictionaries": ["dictionary.csv", "builtin:legal"], "glossaries": ["own.csv"]}
    released.configure(inputs=inputs, gates={"max_drift": 100.0})
    run(released)
    pairs, config = released.pairs(), released.config
    assert pairs[frozenset({"müruruzaman", "zamanaşımı"})]["trust"] == "high"
    assert frozenset({"şahit", "tanık"}) not in pairs and frozenset({"ev sahibi", "kiraya veren"}) not in pairs
    found = anlam.standardize("Şahit, mukaveleyi ve sözleşmeyi müruruzamana bağladı.", config)
    assert [each.replacement for each in found] == ["mukaveleyi", "zamanaşımına"]
    assert "işçi" in anlam.expand("mavi yaka personeli", config) and "tanık" not in anlam.expand("şahit", config)
    assert "unchecked by lawyers" in released.release.path("README.md").read_text()


def test_a_teams_checks_gate_the_release(run, released):
    (checks := released.folder / "checks").mkdir()
    (checks / "pairs.csv").write_text("term1,term2,expected\nSözleşme,mukavele,no\nelma,armut,yes\n")
    (checks / "suite.json").write_text(suite(column="relation", value_set=["synonym"]))
    released.configure(inputs={"checks": ["checks"]})
    with pytest.raises(AnlamError):
        run(released)
    (reason,) = released.failures().values()
    assert all(claim in reason for claim in ("pairs.csv requires", "pairs.csv forbids", "1 of suite.json", "elma"))
    assert read_pointer(released.store).published == ["releases/2027-01/r1"]

    (checks / "pairs.csv").write_text("term1,term2,expected\nSözleşme,mukavele,yes\nelma,armut,no\n")
    (checks / "suite.json").write_text(suite(column="trust", value_set=["low", "medium", "high"]))
    run(released)
    assert len(read_pointer(released.store).published) == 2


@pytest.mark.parametrize("name", ["release", "corpus", "lexicon"])
def test_great_expectations_reads_a_releases_suites_and_results(released, name):
    stored, results = (
        json.loads(released.store.read(f"{released.release.ref}/{folder}/{name}.json"))
        for folder in ("expectations", "validations")
    )
    loaded = ExpectationSuiteValidationResultSchema().load(results)
    assert loaded.success and len(loaded.results) == len(stored["expectations"]) > 0
    assert gx.ExpectationSuite(**stored).expectations
