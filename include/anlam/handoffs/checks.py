"""Expectations, stated without importing Great Expectations."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from anlam.storage.manifest import ApprovalRequest

Rows = pl.DataFrame | pl.LazyFrame
"""Lazy ones are streamed, so a table need not fit in memory."""


@dataclass(frozen=True)
class Check:
    claim: str
    """Completes the sentence "expected that ..."."""
    expectation: str
    arguments: dict[str, Any]
    rows: Rows
    examples: Rows = field(default_factory=pl.DataFrame)
    """Shown on failure in place of the offending rows."""
    observed: str = ""
    """With its unit, in place of the bare number that Great Expectations reports."""
    request: ApprovalRequest | None = None
    """If a person may let a failure through."""
    is_teams: bool = False
    """From a team's own suite, so it may be any expectation, on any column."""


def count_rows(rows: Rows) -> int:
    return rows.lazy().select(pl.len()).collect().item()


def row_count(claim: str, rows: Rows, least: int, most: int | None = None) -> Check:
    return Check(claim, "ExpectTableRowCountToBeBetween", {"min_value": least, "max_value": most}, rows)


def not_null(claim: str, rows: Rows, column: str) -> Check:
    return Check(claim, "ExpectColumnValuesToNotBeNull", {"column": column}, rows)


def unique(claim: str, rows: Rows, *columns: str) -> Check:
    if len(columns) == 1:
        return Check(claim, "ExpectColumnValuesToBeUnique", {"column": columns[0]}, rows)
    return Check(claim, "ExpectCompoundColumnsToBeUnique", {"column_list": list(columns)}, rows)


def one_of(claim: str, rows: Rows, column: str, values: Collection[object]) -> Check:
    return Check(claim, "ExpectColumnValuesToBeInSet", {"column": column, "value_set": list(values)}, rows)


def holds(claim: str, rows: Rows, condition: pl.Expr) -> Check:
    # Great Expectations passes over nulls, and an unknown must not pass.
    return one_of(claim, rows.lazy().with_columns(holds=condition.fill_null(False)), "holds", [True])


def same_keys(claim: str, expected: pl.Series, *found: pl.Series) -> Check:
    """Each expected key is found exactly once, and no other key is."""
    counts = pl.concat(found).rename("key").value_counts(name="times")
    rows = expected.to_frame("key").with_columns(expected=True).join(counts, on="key", how="full", coalesce=True)
    return holds(claim, rows, pl.col("expected") & (pl.col("times") == 1))


def within(
    claim: str,
    value: float,
    *,
    least: float | None = None,
    most: float | None = None,
    examples: Rows | None = None,
    unit: str = "{:,.10g}",
    request: ApprovalRequest | None = None,
) -> Check:
    """`value` is a number: NaN fails. `unit` formats it."""
    arguments = {"column": "value", "min_value": least, "max_value": most}
    rows = pl.DataFrame({"value": [float(value)]})
    shown = pl.DataFrame() if examples is None else examples
    return Check(claim, "ExpectColumnMaxToBeBetween", arguments, rows, shown, unit.format(value), request)


def few(what: str, rows: Rows, among: int, share: float, setting: str, examples: Rows | None = None) -> Check:
    claim = f"at most {share:.0%} of {what} (gates.{setting})"
    count, shown = count_rows(rows), rows if examples is None else examples
    return within(claim, count / max(among, 1), most=share, examples=shown, unit=f"{{:.0%}} ({count:,} of {among:,})")


def nothing_vanished(rows_in: int, rows_out: int, rejects: Rows) -> Check:
    claim = f"all {rows_in:,} rows that came in went out or were rejected with a reason"
    return within(claim, rows_out + count_rows(rejects.filter(pl.col("reason") != "")), least=rows_in, most=rows_in)
