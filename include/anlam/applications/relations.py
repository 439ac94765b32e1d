"""All that a release says of one term."""

from dataclasses import dataclass

import polars as pl

from anlam.corpus.trust import records_of
from anlam.records import RELATIONS, TRUSTS
from anlam.storage.output import Output


@dataclass(frozen=True)
class Related:
    term: str
    relation: str
    source: str
    domain: str
    trust: str
    hypernym: str


class RelationIndex:
    def __init__(self, release: Output) -> None:
        """Each pair is there twice, in the order of the key that it is found by."""
        kinds = {"relation": pl.Enum(RELATIONS), "trust": pl.Enum(TRUSTS)}
        records = records_of(release).cast(kinds).with_columns(pl.col("source", "domain").cast(pl.Categorical))  # type: ignore[arg-type]
        facts = ("relation", "source", "domain", "trust", pl.col("hypernym").fill_null(""))
        ways = (records.select(*facts, key=f"key{own}", term=f"term{other}") for own, other in ("12", "21"))
        rows = pl.concat(ways).sort("key", "relation", "trust", "term", descending=[False, False, True, False])
        self.rows = rows.collect().rechunk()
        self.keys = self.rows.drop_in_place("key")

    def of(self, key: str) -> list[Related]:
        start, end = (self.keys.search_sorted(key, side) for side in ("left", "right"))
        return [Related(**row) for row in self.rows.slice(start, end - start).iter_rows(named=True)]
