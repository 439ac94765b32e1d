"""The trial of the candidates, and the training of the winner."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np

from anlam.errors import AnlamError
from anlam.handoffs.declaration import Handoff, Recipe
from anlam.handoffs.models import MODEL, TRIAL, is_held_out
from anlam.language import data_digest
from anlam.run import Run
from anlam.stages.models.checkpoints import StoredCheckpoints
from anlam.storage.digests import file_digest
from anlam.storage.output import Output
from anlam.training.presets import PRESETS, Kind, Preset, load_language_models

if TYPE_CHECKING:
    from anlam.training.pairs import Pairs

log = logging.getLogger(__name__)

VERSION = 1
TRIAL_TEST_PAIRS = 2000  # of each relation, at most
TRIAL_TEST_COST = 0.3


def candidates(run: Run, kind: Kind) -> list[str]:
    training, rules = run.settings.training, load_language_models(run.settings.language)
    usual = [rules.small] if training.preset == "quick" else rules.candidates[kind]
    return list(dict.fromkeys(getattr(training, kind).models or usual))


def list_candidates(run: Run, split: Output, kind: Kind) -> list[str]:
    """A lone candidate needs no trial."""
    return names if len(names := candidates(run, kind)) > 1 else []


def try_candidate(run: Run, split: Output, kind: Kind, shard: str) -> Output:
    """Every candidate sees the same examples, and is scored on the same terms, cut from the training side."""
    preset = replace(_preset(run, kind), max_pairs=run.settings.training.trial_pairs)
    recipe = _recipe(TRIAL, run, split, kind, shard, preset)
    if done := recipe.find():
        return done
    from anlam.training.kinds import SCORERS

    pairs, test = _training_pairs(split).hold_out(TRIAL_TEST_PAIRS, TRIAL_TEST_COST, np.random.default_rng(0))
    with _trained(run, recipe, pairs, preset) as (folder, record):
        score = SCORERS[kind](folder, test)
        log.info("As the %s, %s scores %.3f on %s pairs", kind, shard, score, f"{len(test):,}")
        return recipe.write(facts=record | {"score": score})


def train_winner(run: Run, split: Output, trials: list[Output], kind: Kind) -> Output:
    names, scores = candidates(run, kind), {trial.facts["base"]: trial.facts["score"] for trial in trials}
    if len(names) > 1 and (untried := [name for name in names if name not in scores]):
        raise AnlamError(f"{untried[0]} has had no trial: clear {kind}.list_candidates with its downstream")
    preset = _preset(run, kind)
    recipe = _recipe(MODEL, run, split, kind, max(names, key=lambda name: scores.get(name, 0)), preset)
    if done := recipe.find():
        return done
    with _trained(run, recipe, _training_pairs(split), preset) as (folder, record):
        return recipe.write(files={"model": folder}, facts=record | {"trials": scores})


def _preset(run: Run, kind: Kind) -> Preset:
    training = run.settings.training
    return PRESETS[training.preset][kind].changed(**getattr(training, kind).model_dump(exclude={"models"}))


def _recipe(handoff: Handoff, run: Run, split: Output, kind: Kind, base: str, preset: Preset) -> Recipe:
    files = {path.name: file_digest(path) for path in Path(base).glob("*") if path.is_file()}
    language = run.settings.language
    settings = {"kind": kind, "base": base, "base_files": files, "preset": asdict(preset), "language": language}
    return handoff.recipe(
        run.store, VERSION, {"split": split}, profile=data_digest(language, "models.toml"), **settings
    )


def _training_pairs(split: Output) -> "Pairs":
    from anlam.training.pairs import number_pairs

    return number_pairs(split.table("pairs").filter(side="training").select("key1", "key2", "relation").iter_rows())


@contextmanager
def _trained(run: Run, recipe: Recipe, pairs: "Pairs", preset: Preset) -> Iterator[tuple[Path, dict[str, Any]]]:
    """The checkpoint goes only once the result is stored."""
    from anlam.training.hardware import best_device, gpu_advice
    from anlam.training.kinds import TRAINERS
    from anlam.training.setup import TrainingInput

    training, kind, base = run.settings.training, recipe.settings["kind"], recipe.settings["base"]
    if best_device().type == "cpu" and training.preset != "quick" and not training.allow_cpu:
        raise AnlamError(
            f'the preset "{training.preset}" is meant for a GPU, and this worker finds none. {gpu_advice()}. '
            'Or set training.preset = "quick", or training.allow_cpu = true'
        )
    log.info("Training the %s from %s, on %s pairs", kind, base, f"{len(pairs):,}")
    checkpoints = StoredCheckpoints(run.store, f"checkpoints/{recipe.digest[:20]}", training.checkpoint_minutes * 60)
    with TemporaryDirectory() as scratch:
        given = TrainingInput(
            base, pairs, preset, load_language_models(run.settings.language), checkpoints, is_held_out
        )
        yield Path(scratch), TRAINERS[kind](given, Path(scratch))
    checkpoints.discard()
