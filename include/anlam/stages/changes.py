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
    new = corpus.table("corpus", COLUMNS)
    old = previous.table("corpus", COLUMNS) if previous else new.clear()
    before = dict(old["relation"].value_counts().sort("relation").rows())
    return recipe.write(
        {"changes": _differences(old, new)}, facts={"previous": recipe.settings["previous"], "before": before}
    )


def _differences(old: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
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
