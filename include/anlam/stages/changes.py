"""How the corpus differs from the last release."""

import polars as pl

from anlam.handoffs.corpus import CHANGES
from anlam.records import PAIR
from anlam.run import Run
from anlam.storage.output import Output, find_output
from anlam.storage.releases import month_and_revision, previous_release

COLUMNS = (*PAIR, "term1", "term2", "relation")


def find_changes(run: Run, corpus: Output) -> Output:
    previous = previous_release(run.store, run.month)
    if previous and month_and_revision(previous.ref)[0] == run.month:
        # A rerun must not compare a release with itself.
        own = find_output(run.store, previous.manifest.input_refs["changes"])
        if own and own.passed and previous.manifest.inputs["corpus"] == corpus.digest:
            return own
    recipe = CHANGES.recipe(run.store, 1, {"corpus": corpus}, previous=previous and previous.ref)
    if done := recipe.find():
        return done
    new, before = corpus.scan("corpus"), {}
    changes = new.with_columns(change=pl.lit("added"), was=pl.lit(""))
    if previous:
        old = previous.scan("corpus")
        changes, before = _differences(old, new), dict(old.group_by("relation").len().sort("relation").collect().rows())
    return recipe.write({"changes": changes}, facts={"previous": recipe.settings["previous"], "before": before})


def _differences(old: pl.LazyFrame, new: pl.LazyFrame) -> pl.LazyFrame:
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
