"""What the models are trained on, and what they are scored on."""

import numpy as np
import polars as pl

from anlam.handoffs.models import SPLIT, ends_that, is_for_tuning, is_held_out, labelled_pairs
from anlam.records import PAIR
from anlam.run import Run
from anlam.storage.models import move_models_out_of_work
from anlam.storage.output import Output
from anlam.storage.releases import open_release
from anlam.tables.columns import with_domain

VALIDATION_SHARE = 0.05
VALIDATION_PAIRS = 10_000  # at most


def split_release(run: Run) -> Output:
    move_models_out_of_work(run.store)
    release = open_release(run.store, run.release)
    recipe = SPLIT.recipe(run.store, 2, {"release": release}, rules=run.rules)
    if done := recipe.find():
        return done
    from anlam.stages.models.held_out import HeldOutPairs

    corpus, refused = labelled_pairs(release)
    pairs = _with_sides(pl.concat([corpus, with_domain(refused, run.knowledge).select(corpus.columns)]).sort(PAIR))
    held_out = HeldOutPairs(run, release, pairs)
    return recipe.write({"pairs": pairs, "tests": held_out.table(), "terms": pl.DataFrame({"key": held_out.terms()})})


def _with_sides(pairs: pl.DataFrame) -> pl.DataFrame:
    """A pair with one held-out term waits for the refit: training would show that term, and a test know the other."""
    held, share = ends_that(is_held_out, pairs), min(VALIDATION_SHARE, VALIDATION_PAIRS / max(len(pairs), 1))
    drawn = pl.Series(np.random.default_rng(0).random(len(pairs)) < share)
    sides: dict[str, pl.Expr | pl.Series] = {
        "unseen": held == 2,
        "unused": held == 1,
        "tuning": ends_that(is_for_tuning, pairs) > 0,
        "validation": drawn,
    }
    chosen = (pl.when(condition).then(pl.lit(side)) for side, condition in sides.items())
    return pairs.with_columns(side=pl.coalesce(*chosen, pl.lit("training")))
