"""All that a release says of one term."""

from dataclasses import dataclass
from itertools import pairwise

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
        ways = (
            records.select(pl.col(f"term{other}").alias("term"), *facts, key=f"key{own}") for own, other in ("12", "21")
        )
        rows = pl.concat(ways).sort("key", "relation", "trust", "term", descending=[False, False, True, False])
        self.rows = rows.collect().rechunk()
        runs = self.rows.drop_in_place("key").rle().struct.unnest()
        places = pairwise([0, *runs["len"].cum_sum().to_list()])
        self.places = dict(zip(runs["value"].to_list(), places, strict=True))

    def of(self, key: str) -> list[Related]:
        start, end = self.places.get(key, (0, 0))
        return [Related(*row) for row in self.rows.slice(start, end - start).rows()] if end else []
