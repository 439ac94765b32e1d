"""The earlier release that a run's corpus is measured from."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from anlam.run import Run
from anlam.storage.base import Store
from anlam.storage.output import Output, find_output
from anlam.storage.releases import is_starters, month_and_revision, read_pointer, release_faults

TABLES = ("corpus.parquet", "lexicon.parquet", "withdrawn.parquet")


@dataclass(frozen=True)
class Baseline:
    release: Output | None
    damaged: dict[str, list[str]]
    """The later releases that had to be passed over, each with its damaged files."""


def find_baseline(run: Run, *, before_month: bool = False, unless_of: Output | None = None) -> Baseline:
    """The current release or, for a backfill, the last one up to its month. Never one that was rolled back.

    The starter's corpus is no earlier state of a user's own. Nor is this month's release of the corpus `unless_of`.
    """
    damaged = {}
    for ref in read_pointer(run.store).versions.usable:
        month = month_and_revision(ref)[0]
        if month > run.month or (month == run.month and before_month):
            continue
        if faults := release_faults(run.store, ref, TABLES):
            damaged[ref] = faults
        elif (release := find_output(run.store, ref)) and is_starters(release) == run.settings.is_starter:
            is_itself = unless_of and month == run.month and release.manifest.inputs["corpus"] == unless_of.digest
            if not is_itself:
                return Baseline(release, damaged)
    return Baseline(None, damaged)


def listed_terms(release: Output) -> pl.DataFrame:
    return release.scan("lexicon").filter(pl.col("origins").list.contains("seed")).select("key").collect()


def was_mixed_with_starter(release: Output) -> bool:
    """Version 0.1 let the starter and a user's own inputs share a store, and counted the starter's terms withdrawn."""
    is_old = "starter" not in release.manifest.settings
    return is_old and not is_starters(release) and any(map(is_starters, _published(release.store)))


def wrongly_withdrawn(release: Output) -> pl.DataFrame:
    """Those of its withdrawn terms that only the starter ever listed."""
    withdrawn = release.table("withdrawn")
    if not was_mixed_with_starter(release):
        return withdrawn.clear()
    own = pl.concat(listed_terms(each) for each in _published(release.store) if not is_starters(each))
    return withdrawn.join(own, "key", "anti")


def _published(store: Store) -> Iterator[Output]:
    refs = (ref for ref in read_pointer(store).published if not release_faults(store, ref, ["lexicon.parquet"]))
    return filter(None, (find_output(store, ref) for ref in refs))
