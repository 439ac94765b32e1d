"""How the corpus differs from the last release, and from last month's."""

import polars as pl

from anlam.corpus.baseline import find_baseline, wrongly_withdrawn
from anlam.handoffs.corpus import CHANGED, CHANGES
from anlam.records import PAIR
from anlam.run import Run
from anlam.storage.output import Output, find_output
from anlam.storage.releases import month_and_revision
from anlam.tables.changes import differences
from anlam.tables.columns import tally

VERSION = 2


def find_changes(run: Run, corpus: Output) -> Output:
    if own := _of_published(run, corpus):
        return own
    baseline = find_baseline(run, unless_of=corpus)
    previous, last_month = baseline.release, find_baseline(run, before_month=True).release
    refs = {"previous": previous and previous.ref, "last_month": last_month and last_month.ref}
    recipe = CHANGES.recipe(run.store, VERSION, {"corpus": corpus}, damaged=baseline.damaged, **refs)
    if done := recipe.find():
        return done
    new = corpus.scan("corpus")
    changes = differences(previous.scan("corpus") if previous else None, new)
    monthly = differences(last_month.scan("corpus"), new) if last_month else CHANGED.to_frame()
    facts = {
        "before": tally(previous.scan("corpus"), pl.col("relation")) if previous else {},
        "restored": _restored(previous, changes) if previous else {},
        "damaged": baseline.damaged,
    }
    return recipe.write({"changes": changes, "month_changes": monthly}, facts=refs | facts)


def _of_published(run: Run, corpus: Output) -> Output | None:
    """A rerun finds its release's own changes, though what they were measured from may have been pruned."""
    release = find_baseline(run).release
    if (
        release
        and month_and_revision(release.ref)[0] == run.month
        and release.manifest.inputs["corpus"] == corpus.digest
    ):
        own = find_output(run.store, release.manifest.input_refs["changes"])
        return own if own and own.passed and own.manifest.version == VERSION else None
    return None


def _restored(previous: Output, changes: pl.LazyFrame) -> dict[str, int]:
    """By relation, the pairs that come back because their terms should never have been withdrawn. They are no drift."""
    if (keys := wrongly_withdrawn(previous)["key"]).is_empty():
        return {}
    restored = changes.filter(pl.any_horizontal(pl.col(*PAIR).is_in(keys.implode())), change="added")
    return tally(restored, pl.col("relation"))
