"""Running checks with Great Expectations."""

import warnings
from functools import cache
from typing import Any

import great_expectations as gx
import polars as pl
from great_expectations.data_context.types.base import ProgressBarsConfig

from anlam.handoffs.checks import Check
from anlam.storage.manifest import Result

EXAMPLES = 5
EXAMPLE_WIDTH = 200


@cache
def batch_definition() -> Any:
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("handoffs").add_dataframe_asset("table")
    return asset.add_batch_definition_whole_dataframe("whole")


def validate(check: Check) -> Result:
    expectation = getattr(gx.expectations, check.expectation)(**check.arguments)
    with warnings.catch_warnings(action="ignore"):
        batch = batch_definition().get_batch(
            {"dataframe": _columns_judged(check).to_pandas(use_pyarrow_extension_array=True)}
        )
        passed = bool(batch.validate(expectation, result_format="BOOLEAN_ONLY").success)
        # Finding the offending rows costs more than the verdict.
        found = {} if passed else batch.validate(expectation, result_format="SUMMARY").result
    return Result(
        claim=check.claim,
        expectation=expectation.expectation_type,
        passed=passed,
        approvable=check.approvable,
        observed="" if passed else _observed(found),
        examples=[] if passed else _examples(check, found),
    )


def _columns_judged(check: Check) -> pl.DataFrame:
    """Great Expectations copies and hashes all that it is given, so it gets no more than the check needs."""
    if check.expectation == "ExpectTableRowCountToBeBetween":
        return check.rows.select(row=pl.repeat(True, pl.len()))
    rows = check.rows.select(check.arguments.get("column_list") or check.arguments["column"])
    if check.expectation == "ExpectColumnValuesToNotBeNull":
        return rows.select(pl.when(pl.first().is_not_null()).then(1).cast(pl.Int8).alias(rows.columns[0]))
    return rows


def _observed(found: dict[str, Any]) -> str:
    if "unexpected_count" in found:
        return f"{found['unexpected_count']:,} of {found['element_count']:,} rows that break it"
    value = found.get("observed_value")
    return "no value" if value is None else f"{round(value, 3):,}".removesuffix(".0")


def _examples(check: Check, found: dict[str, Any]) -> list[dict[str, str]]:
    offenders = check.rows[found.get("partial_unexpected_index_list") or []].drop("holds", strict=False)
    rows = (check.examples if len(check.examples) else offenders).head(EXAMPLES)
    return [{name: str(value)[:EXAMPLE_WIDTH] for name, value in row.items()} for row in rows.iter_rows(named=True)]
