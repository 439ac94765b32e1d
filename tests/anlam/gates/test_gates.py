import json

import polars as pl
import pytest

from anlam.errors import AnlamError
from anlam.gates import approve, judge
from anlam.gates.validation import validate
from anlam.handoffs.checks import holds, same_keys, within
from anlam.handoffs.corpus import DICTIONARY
from anlam.storage.output import open_output

ROW = {"key1": "a", "key2": "b", "term1": "A", "term2": "b", "relation": "synonym"}
ROW |= {"source": "dict", "evidence": "x", "domain": "legal"}


def write(project, *rows):
    tables = {"pairs": pl.DataFrame(rows), "rejects": DICTIONARY.tables["rejects"].to_frame()}
    return DICTIONARY.recipe(project.store, 1).write(tables, facts={"rows_in": len(rows)})


def test_readers_need_a_passing_verdict_on_this_very_manifest(project):
    output = write(project, ROW)
    with pytest.raises(AnlamError, match="has not passed its gate"):
        open_output(project.store, output.ref)
    assert judge(output, project.settings).state == "passed"
    assert open_output(project.store, output.ref).table("pairs").to_dicts() == [ROW]
    project.store.save(f"{output.ref}/manifest.json", output.manifest.model_copy(update={"facts": {"rows_in": 2}}))
    with pytest.raises(AnlamError, match="has not passed its gate"):
        open_output(project.store, output.ref)


def test_a_failure_names_its_expectation_shows_rows_and_cannot_be_approved(project):
    output = write(project, ROW, ROW | {"key2": "c", "term2": "cins", "relation": "hypernym"})
    (failure,) = judge(output, project.settings).failures
    assert "every relation is known (expect_column_values_to_be_in_set), but found 1 of 2 rows" in str(failure)
    assert [row["term2"] for row in failure.examples] == ["cins"]
    with pytest.raises(AnlamError):
        approve(output, "an operator")


def test_a_failed_output_is_written_again(project):
    judge(write(project, ROW, ROW), project.settings)
    assert DICTIONARY.recipe(project.store, 1).find() is None
    assert judge(write(project, ROW), project.settings).state == "passed"


def test_the_first_of_two_rivals_wins(project):
    write(project, ROW)
    assert write(project, ROW | {"term1": "a"}).table("pairs")["term1"].to_list() == ["A"]


def test_a_later_format_is_refused(project):
    key = f"{write(project, ROW).ref}/manifest.json"
    project.store.write(key, json.dumps(json.loads(project.store.read(key)) | {"format": 2}).encode())
    with pytest.raises(AnlamError, match="newer anlam"):
        DICTIONARY.recipe(project.store, 1).find()


@pytest.mark.parametrize(
    "check",
    [
        holds("a null", pl.DataFrame({"n": [1, None]}), pl.col("n") > 0),
        within("not a number", float("nan"), most=1),
        same_keys("missing", pl.Series(["a", "b"]), pl.Series(["a"])),
        same_keys("extra", pl.Series(["a"]), pl.Series(["a", "b"])),
        same_keys("twice", pl.Series(["a"]), pl.Series(["a"]), pl.Series(["a"])),
    ],
    ids=lambda check: check.claim,
)
def test_nothing_doubtful_passes(check):
    assert not validate(check).passed
