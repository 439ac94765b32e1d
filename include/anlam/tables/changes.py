"""How one corpus differs from another."""

import polars as pl

from anlam.records import PAIR

COLUMNS = (*PAIR, "term1", "term2", "relation")
KINDS = ("relabelled", "removed", "added")


def differences(old: pl.LazyFrame | None, new: pl.LazyFrame) -> pl.LazyFrame:
    """The pairs whose relation differs, in the order of their keys: `change`, the terms, `relation` and `was`."""
    if old is None:
        return new.select(COLUMNS).with_columns(change=pl.lit("added"), was=pl.lit(""))
    # The merge's gate has seen to the order, so the two are read side by side, with no hash table.
    old, new = (corpus.select(COLUMNS).set_sorted(*PAIR) for corpus in (old, new))
    both = new.join(old.rename({"relation": "was"}), on=PAIR, how="full", coalesce=True, suffix="_old")
    both = both.with_columns(pl.col("relation", "was").fill_null("")).filter(pl.col("relation") != pl.col("was"))
    added, removed = pl.col("was") == "", pl.col("relation") == ""
    return both.sort(PAIR).with_columns(
        *(pl.coalesce(term, f"{term}_old") for term in ("term1", "term2")),
        change=pl.when(added)
        .then(pl.lit("added"))
        .when(removed)
        .then(pl.lit("removed"))
        .otherwise(pl.lit("relabelled")),
    )


def gravest_first(changes: pl.LazyFrame) -> pl.LazyFrame:
    """Flips between synonym and antonym, other new labels, removals, additions."""
    is_flip = pl.all_horizontal(pl.col("relation", "was").is_in(["synonym", "antonym"]))
    rows = changes.select("change", "term1", "term2", "relation", "was")
    return rows.sort(~is_flip, pl.col("change").cast(pl.Enum(KINDS), strict=False), maintain_order=True)
