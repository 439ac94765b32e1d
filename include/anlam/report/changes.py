"""What the pages show of a run's changes."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import polars as pl

from anlam.storage.output import Output, scan_table
from anlam.tables.changes import KINDS, gravest_first
from anlam.tables.columns import tally

PAGE = 25
BASELINES = {"changes": "previous", "month_changes": "last_month"}
"""Each table, and the fact that names the release that it is measured from."""


class Changes(NamedTuple):
    table: str
    since: str
    counts: dict[str, dict[str, int]]
    """By kind of change, then by relation."""
    first_page: list[dict[str, str]]

    @property
    def total(self) -> int:
        return sum(sum(relations.values()) for relations in self.counts.values())


def changes_in(output: Output) -> list[Changes]:
    """Since the last release and, if that is of the same month, since last month's too."""
    tables = {output.facts.get(fact): table for table, fact in reversed(BASELINES.items())}
    return [
        Changes(table, since, *_summary(output.path(f"{table}.parquet")))
        for since, table in reversed(tables.items())
        if since
    ]


@lru_cache(maxsize=16)
def _summary(path: Path) -> tuple[dict[str, dict[str, int]], list[dict[str, str]]]:
    rows, relation = scan_table(path), pl.coalesce(pl.col("relation").replace("", None), "was")
    counts = {kind: tally(rows.filter(change=kind), relation) for kind in KINDS}
    return counts, gravest_first(rows).head(PAGE).collect().to_dicts()
