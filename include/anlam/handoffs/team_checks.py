"""The expectations that a team adds to the release's gate, under `inputs.checks`."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from anlam.handoffs.checks import Check, holds
from anlam.language.rules import RuleLanguage
from anlam.readers.checks import read_expected_pairs, read_suite
from anlam.records import PAIR
from anlam.tables.columns import in_key_order


def checks_in(path: Path, name: str, corpus: pl.LazyFrame, language: RuleLanguage) -> Iterator[Check]:
    if (suite := read_suite(path)) is not None:
        for number, expectation in enumerate(suite, 1):
            claim = f"the corpus meets expectation {number} of {name}"
            arguments = expectation.get("kwargs") or {}
            yield Check(claim, str(expectation["type"]).title().replace("_", ""), arguments, corpus, is_teams=True)
        return
    pairs = read_expected_pairs(path, language)
    entries = language.fold({*pairs["key1"], *pairs["key2"]})
    folded = in_key_order(pairs.with_columns(pl.col(*PAIR).replace(entries)))
    found = pl.concat([pairs, folded]).lazy().join(corpus.select(*PAIR, released="relation"), PAIR).collect()
    rows = pairs.join(found.select("place", "released").unique("place"), "place", "left").drop(PAIR)
    is_there = pl.col("released").is_not_null() & (
        (pl.col("relation") == "") | (pl.col("relation") == pl.col("released"))
    )
    yield holds(f"the release has each pair that {name} requires", rows.filter("expected"), is_there)
    yield holds(f"the release has no pair that {name} forbids", rows.filter(~pl.col("expected")), ~is_there)
