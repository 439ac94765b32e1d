"""The glossary that a release carries: the entries that the applications act on."""

import polars as pl

from anlam.corpus.merging import CLAIMS
from anlam.knowledge.glossary import BUILT_IN, PAIR_OF_ENTRY, PAIRED
from anlam.records import PAIR
from anlam.run import Run


def with_aliases(run: Run, entries: pl.DataFrame, checked: pl.DataFrame, terms: pl.DataFrame) -> pl.DataFrame:
    """An LLM's, where no glossary speaks of the word. One that is a term in its own right is ambiguous."""
    is_first = pl.col("key1") == pl.col("asked")
    sides = {"term": "term1", "other": "term2", "other_key": "key2"}
    swapped = {"term": "term2", "other": "term1", "other_key": "key1"}
    aliases = checked.filter("confirmed", relation="alias").select(
        "relation",
        "domain",
        "evidence",
        key="asked",
        **{name: pl.when(is_first).then(sides[name]).otherwise(swapped[name]) for name in sides},
    )
    listed = pl.concat([entries["key"], entries["other_key"]]).implode()
    aliases = (
        aliases.filter(~pl.col("other_key").is_in(listed))
        .sort("key", "other_key", "other")
        .unique(["key", "other_key"], keep="first", maintain_order=True)
    )
    is_known = pl.Series([key in run.knowledge.senses for key in aliases["other_key"]], dtype=pl.Boolean)
    aliases = aliases.with_columns(ambiguous=pl.col("other_key").is_in(terms["key"].implode()) | is_known, by_llm=True)
    return pl.concat([entries.with_columns(by_llm=False), aliases], how="diagonal")


def standing(entries: pl.DataFrame, withdrawn: pl.DataFrame, reviews: list[pl.DataFrame]) -> pl.DataFrame:
    """Those with no withdrawn term, and none that a review has overruled."""
    decided = pl.concat([CLAIMS.to_frame(), *reviews], how="diagonal").unique(PAIR, keep="last")
    rows = entries.with_columns(**PAIR_OF_ENTRY).join(
        decided.select(*PAIR, decided="relation"), PAIR, "left", maintain_order="left"
    )
    is_overruled = ((pl.col("evidence") == BUILT_IN) | pl.col("by_llm")) & (
        pl.col("decided") != pl.col("relation").replace(PAIRED | {"alias": "synonym"})
    )
    is_withdrawn = pl.any_horizontal(pl.col(*PAIR).is_in(withdrawn["key"].implode()))
    return rows.filter(~is_overruled.fill_null(False), ~is_withdrawn, ~pl.col("relation").is_in(["blocked", "group"]))
