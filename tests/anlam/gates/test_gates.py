import json
import random

import polars as pl
import pytest

from anlam.errors import AnlamError
from anlam.gates import approve, judge
from anlam.gates.validation import validate
from anlam.handoffs.checks import holds, not_null, one_of, same_keys, unique, within
from anlam.handoffs.corpus import DICTIONARY
from anlam.storage.output import open_output

EMPTY = {name: schema.to_frame() for name, schema in DICTIONARY.tables.items()}
ROW = {"key1": "a", "key2": "b", "term1": "A", "term2": "b", "relation": "synonym"}
ROW |= {"source": "dict", "evidence": "x", "domain": "legal"}


def write(project, *rows):
    tables = EMPTY | {"pairs": pl.DataFrame(rows)}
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


def test_the_first_of_two_writers_wins(project):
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
    assert not validate(check)[0].passed


@pytest.mark.parametrize("seed", range(15))
def test_a_verdict_holds_for_every_row_and_a_failure_counts_them_all(seed):
    draw = random.Random(seed)
    rows = [(draw.choice([*"abcdefghijk", None]), draw.randrange(3)) for _ in range(draw.randrange(12))]
    table = pl.LazyFrame(rows, {"letter": pl.String, "number": pl.Int64}, orient="row")
    letters = [letter for letter, _ in rows if letter]
    offenders = [
        (not_null("", table, "letter"), len(rows) - len(letters)),
        (one_of("", table, "letter", list("abcdefghi")), sum(letter in "jk" for letter in letters)),
        (unique("", table, "letter"), sum(letters.count(letter) > 1 for letter in letters)),
        (unique("", table.drop_nulls(), "letter", "number"), sum(rows.count(row) > 1 for row in rows if row[0])),
    ]
    for check, count in offenders:
        result, _ = validate(check)
        assert result.passed == (count == 0)
        assert result.passed or (result.observed.startswith(f"{count} of "), len(result.examples)) == (
            True,
            min(count, 5),
        )


def test_equal_tables_are_equal_files_however_their_rows_arrive(project):
    pairs = pl.DataFrame([ROW]).sample(150_000, with_replacement=True).with_columns(key2=pl.row_index().cast(pl.String))
    pieces = pl.concat(pairs.slice(start, 9_999).lazy() for start in range(0, len(pairs), 9_999))
    first, second = (
        DICTIONARY.recipe(project.store, version).write(EMPTY | {"pairs": rows})
        for version, rows in enumerate([pairs, pieces])
    )
    assert first.digest == second.digest
    assert second.manifest.rows["pairs"] == 150_000
