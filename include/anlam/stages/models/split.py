"""What the models are trained on, and what they are scored on."""

from collections.abc import Iterator
from itertools import pairwise
from random import Random

import numpy as np
import polars as pl

from anlam.handoffs.models import LABELLED, SPLIT, held_out_ends, is_held_out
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
    recipe = SPLIT.recipe(run.store, 1, {"release": release}, rules=run.rules)
    if done := recipe.find():
        return done
    senses = run.knowledge.senses
    keys = {term: senses.key(term) for synset in senses.synsets for term in synset.terms}
    held = {term: key for term, key in keys.items() if is_held_out(key) and not run.language.fault(key)}
    return recipe.write(
        {
            "pairs": _with_sides(release.table("corpus", list(LABELLED)).sort(PAIR)),
            "wordnet": with_domain(_wordnet_pairs(run, held), run.knowledge),
            "terms": pl.DataFrame({"key": sorted(set(held.values()))}),
        }
    )


def _with_sides(pairs: pl.DataFrame) -> pl.DataFrame:
    """A pair with one held-out term is of no use: training would show that term, and a test would know the other."""
    held, share = held_out_ends(pairs), min(VALIDATION_SHARE, VALIDATION_PAIRS / max(len(pairs), 1))
    drawn = pl.Series(np.random.default_rng(0).random(len(pairs)) < share)
    seen = pl.when(drawn).then(pl.lit("validation")).otherwise(pl.lit("training"))
    side = pl.when(held == 2).then(pl.lit("unseen")).when(held == 1).then(pl.lit("unused")).otherwise(seen)
    return pairs.with_columns(side=side)


def _wordnet_pairs(run: Run, held: dict[str, str]) -> pl.DataFrame:
    """Those of held-out terms with just one relation. Co-hyponyms are countless, so as many as there are synonyms."""
    listed = ((held[a], held[b]) for a, b, _ in run.knowledge.wordnet_pairs() if a in held and b in held)
    pairs = sorted({(min(pair), max(pair)) for pair in (*listed, *_siblings(run, held))})
    rows = [(*pair, *found) for pair in pairs if len(found := run.knowledge.relations(*pair)) == 1]
    Random(0).shuffle(rows)
    table = pl.DataFrame(rows, schema=dict.fromkeys((*PAIR, "relation"), pl.String), orient="row")
    return table.filter(pl.int_range(pl.len()).over("relation") < len(table.filter(relation="synonym"))).sort(PAIR)


def _siblings(run: Run, held: dict[str, str]) -> Iterator[tuple[str, str]]:
    senses, random = run.knowledge.senses, Random(0)
    for family in senses.hyponyms.values():
        keys = [held[term] for place in family for term in senses.synsets[place].terms if term in held]
        random.shuffle(keys)
        yield from pairwise(keys)
