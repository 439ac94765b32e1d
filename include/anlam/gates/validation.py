"""Running checks with Great Expectations."""

import json
import warnings
from functools import cache
from typing import Any

import great_expectations as gx
import polars as pl
from great_expectations.data_context.types.base import ProgressBarsConfig

from anlam.errors import AnlamError
from anlam.handoffs.checks import Check, count_rows
from anlam.storage.manifest import Result

EXAMPLES, CHOSEN_EXAMPLES = 5, 8
EXAMPLE_WIDTH = 200
FEW_ROWS = 1000

_outcomes: dict[str, Any] = {}


@cache
def batch_definition() -> Any:
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("handoffs").add_dataframe_asset("table")
    return asset.add_batch_definition_whole_dataframe("whole")


def validate(check: Check) -> tuple[Result, Any]:
    """With Great Expectations' own result."""
    if passed := bool((outcome := _first_outcome(check)).success):
        return Result(claim=check.claim, expectation=outcome.expectation_config.type, passed=passed), outcome
    expectation = _expectation(check)
    outcome = _outcome(expectation, _columns_judged(check).collect(), "SUMMARY")
    found = outcome.result
    return Result(
        claim=check.claim,
        expectation=expectation.expectation_type,
        passed=passed,
        approvable=check.request is not None,
        observed=check.observed or (_observed(found) if found else "that it cannot be judged: see its column's name"),
        examples=_examples(check, found),
        request=check.request,
    ), outcome


def _first_outcome(check: Check) -> Any:
    """Shards repeat each other's checks on the same few deciding rows, and Great Expectations is slow to start one."""
    if len(rows := _deciding_rows(check)) > FEW_ROWS or check.is_teams:
        return _outcome(_expectation(check), rows, "BOOLEAN_ONLY")
    question = repr([check.expectation, check.claim, check.arguments, rows.schema, sorted(map(repr, rows.rows()))])
    if question not in _outcomes:
        _outcomes[question] = _outcome(_expectation(check), rows, "BOOLEAN_ONLY")
    return _outcomes[question]


def validation_json(name: str, outcomes: list[Any]) -> bytes:
    passed = sum(bool(outcome.success) for outcome in outcomes)
    counts = {"evaluated": len(outcomes), "successful": passed, "unsuccessful": len(outcomes) - passed}
    statistics = {f"{kind}_expectations": count for kind, count in counts.items()}
    result = gx.core.ExpectationSuiteValidationResult(passed == len(outcomes), outcomes, name, statistics=statistics)
    return json.dumps(result.to_json_dict(), ensure_ascii=False).encode()


def _expectation(check: Check) -> Any:
    try:
        return getattr(gx.expectations, check.expectation)(**{"description": check.claim} | check.arguments)
    except (AttributeError, TypeError, ValueError) as error:
        raise AnlamError(f"cannot check that {check.claim}: {' '.join(str(error).split())}") from None


def _outcome(expectation: Any, rows: pl.DataFrame, detail: str) -> Any:
    with warnings.catch_warnings(action="ignore"):
        batch = batch_definition().get_batch({"dataframe": rows.to_pandas(use_pyarrow_extension_array=True)})
        return batch.validate(expectation, result_format=detail)


def _columns_judged(check: Check) -> pl.LazyFrame:
    """Great Expectations copies and hashes all that it is given, so it gets no more than the check needs."""
    if check.is_teams:
        return check.rows.lazy()
    if check.expectation == "ExpectTableRowCountToBeBetween":
        return pl.LazyFrame().select(row=pl.repeat(True, count_rows(check.rows)))
    rows = check.rows.lazy().select(check.arguments.get("column_list") or check.arguments["column"])
    if check.expectation == "ExpectColumnValuesToNotBeNull":
        return rows.select(pl.when(pl.first().is_not_null()).then(1).cast(pl.Int8).alias(check.arguments["column"]))
    return rows


def _deciding_rows(check: Check) -> pl.DataFrame:
    """A few rows that get the same verdict as all would. Only a failure's description needs the rest."""
    rows = _columns_judged(check)
    if check.is_teams:
        return rows.collect()
    if check.expectation in ("ExpectColumnValuesToNotBeNull", "ExpectColumnValuesToBeInSet"):
        return rows.unique().collect()
    if check.expectation in ("ExpectColumnValuesToBeUnique", "ExpectCompoundColumnsToBeUnique"):
        row_hash = pl.struct(pl.all()).hash()
        hashes = rows.select(row_hash).collect().to_series().sort()
        shared = hashes.filter(hashes == hashes.shift())
        return (rows.filter(row_hash.is_in(shared.implode())) if len(shared) else rows.head(1)).collect()
    return rows.collect()


def _observed(found: dict[str, Any]) -> str:
    if "unexpected_count" in found:
        return f"{found['unexpected_count']:,} of {found['element_count']:,} rows that break it"
    value = found.get("observed_value")
    return (
        "no value"
        if value is None
        else f"{round(value, 3):,}".removesuffix(".0")
        if isinstance(value, int | float)
        else str(value)[:EXAMPLE_WIDTH]
    )


def _examples(check: Check, found: dict[str, Any]) -> list[dict[str, str]]:
    rows = check.examples.lazy().head(CHOSEN_EXAMPLES).collect()
    if rows.is_empty() and (places := found.get("partial_unexpected_index_list")):
        offenders = check.rows.lazy().filter(pl.row_index().is_in(places))
        rows = offenders.drop("holds", strict=False).head(EXAMPLES).collect()
    return [{name: str(value)[:EXAMPLE_WIDTH] for name, value in row.items()} for row in rows.iter_rows(named=True)]
