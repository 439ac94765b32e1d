"""What a job's answers are measured by, and how well they must do."""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from anlam.handoffs.checks import Check, holds
from anlam.settings import Gates

QUALITY = pl.Schema({"job": pl.Int64, "model": pl.String, "measure": pl.String, "hits": pl.Int64, "trials": pl.Int64})
GRACE = 2.3  # standard deviations: a job whose true rate is at its floor fails once in a hundred times


class Measure(NamedTuple):
    claim: str
    setting: str


MEASURES = {
    "occurrence": Measure("{:.0%} of each job's terms occur in their passages", "max_rejected"),
    "agreement": Measure("each job agrees with the wordnet on {:.0%} of the pairs that it knows", "min_agreement"),
    "recognition": Measure(
        "each job gives a known pair for {:.0%} of the terms that the wordnet knows", "min_recognised"
    ),
    "linkage": Measure("the wordnet links {:.0%} of each job's synonyms whose terms it knows", "min_linked"),
    "attestation": Measure("{:.0%} of the terms that each job brings in are made of real words", "min_attested"),
    "yield": Measure("each job gives a pair for {:.0%} of its terms", "min_yield"),
    "true controls": Measure("the second reader rightly names {:.0%} of the known relations", "min_controls"),
    "false controls": Measure("the second reader refuses {:.0%} of the pairs known to be unrelated", "min_controls"),
    "confirmation": Measure("the second reading confirms {:.0%} of each job's synonyms and antonyms", "min_confirmed"),
    "sample": Measure("the second reading confirms {:.0%} of each job's sampled co-hyponyms", "min_confirmed"),
}


def floors(gates: Gates) -> dict[str, float]:
    settings = gates.model_dump() | {"max_rejected": 1 - gates.max_rejected}
    return {name: settings[measure.setting] for name, measure in MEASURES.items()}


def is_good_enough(gates: Gates) -> pl.Expr:
    """Over rows of QUALITY. A small job fails only by more than chance explains."""
    floor, trials = pl.col("measure").replace_strict(floors(gates), return_dtype=pl.Float64), pl.col("trials")
    return pl.col("hits") + 0.5 >= floor * trials - GRACE * (trials * floor * (1 - floor)).sqrt()


def failing_jobs(quality: pl.DataFrame, gates: Gates) -> set[int]:
    return set(quality.filter(~is_good_enough(gates))["job"])


def expect_quality(quality: pl.DataFrame, gates: Gates) -> Iterator[Check]:
    for name, floor in floors(gates).items():
        if len(rows := quality.filter(measure=name)):
            claim, setting = MEASURES[name]
            yield holds(f"{claim.format(floor)} (gates.{setting})", rows, is_good_enough(gates))
