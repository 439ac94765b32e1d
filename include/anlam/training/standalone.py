"""Training one model from a file of pairs: the pipeline's steps, without its scores."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from anlam.training.embedder import is_embedder
from anlam.training.kinds import TRAINERS
from anlam.training.pairs import SYNONYM
from anlam.training.presets import Kind, Preset
from anlam.training.setup import TrainingInput

TUNING_PAIRS = 600  # of each relation, at most
TUNING_COST = {True: 0.25, False: 0.1}
"""The share of a relation's pairs that go with their terms. Two towers are trained again on all; no other model is."""
SYNONYMS_FOR_AN_EMBEDDER = 4000


def train_standalone(kind: Kind, given: TrainingInput, for_embedder: Preset, folder: Path) -> dict[str, Any]:
    if kind == "embedder":
        return TRAINERS[kind](given, folder)
    rng = np.random.default_rng(given.preset.seed)
    pairs, unseen = given.pairs.hold_out(TUNING_PAIRS, TUNING_COST[given.preset.towers], rng)
    held_out = set(unseen.terms).__contains__
    if not given.preset.towers:
        return TRAINERS[kind](replace(given, pairs=pairs, unseen=unseen, is_held_out=held_out), folder)
    with TemporaryDirectory() as scratch:
        is_ready = is_embedder(given.base) or given.base == given.rules.for_towers
        if len(given.pairs.of(SYNONYM)) >= SYNONYMS_FOR_AN_EMBEDDER and not is_ready:
            TRAINERS["embedder"](replace(given, pairs=pairs, preset=for_embedder), Path(scratch, "embedder"))
            given = replace(given, base=str(Path(scratch, "embedder")))
        first = replace(given, pairs=pairs, unseen=unseen, is_held_out=held_out, words=())
        return TRAINERS[kind](replace(given, tuned=TRAINERS[kind](first, Path(scratch, "first"))), folder)
