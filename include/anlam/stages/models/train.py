"""The trial of the candidates, the training of the winner, and its refit on all the pairs."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import polars as pl

from anlam.errors import AnlamError
from anlam.handoffs.declaration import Handoff, Recipe
from anlam.handoffs.models import MODEL, SIDES, TRAINED, TRIAL, is_for_tuning, is_held_out
from anlam.language import data_digest
from anlam.records.scores import Scores
from anlam.run import Run
from anlam.stages.models.card import model_card
from anlam.stages.models.checkpoints import StoredCheckpoints
from anlam.storage.digests import file_digest
from anlam.storage.output import Output
from anlam.training.presets import FOR_ANY_DEVICE, PRESETS, Kind, Preset, load_language_models

if TYPE_CHECKING:
    from anlam.training.pairs import Pairs

log = logging.getLogger(__name__)

VERSION = 2


def candidates(run: Run, kind: Kind) -> list[str]:
    """With none, the classifier starts from the run's embedder."""
    training, rules = run.settings.training, load_language_models(run.settings.language)
    usual = [rules.small] if training.preset in FOR_ANY_DEVICE else rules.candidates[kind]
    from_embedder = kind == "classifier" and training.preset != "paper"
    return list(dict.fromkeys(getattr(training, kind).models or ([] if from_embedder else usual)))


def list_candidates(run: Run, split: Output, kind: Kind) -> list[str]:
    """A lone candidate needs no trial."""
    return names if len(names := candidates(run, kind)) > 1 else []


def try_candidate(run: Run, split: Output, kind: Kind, shard: str) -> Output:
    """Every candidate sees the same examples, and is scored on the pairs of the same tuning terms."""
    preset = replace(_preset(run, kind), max_pairs=run.settings.training.trial_pairs, may_stop=False)
    recipe = _recipe(TRIAL, run, {"split": split}, kind, shard, preset)
    if done := recipe.find():
        return done
    from anlam.training.kinds import SCORERS

    test = _pairs(split, "tuning")
    with _trained(run, recipe, preset, pairs=_pairs(split, "training"), unseen=test) as (folder, record):
        score = SCORERS[kind](folder, test)
        log.info("As the %s, %s scores %.3f on %s pairs", kind, shard, score, f"{len(test):,}")
        return recipe.write(facts=record | {"base": shard, "score": score})


def train_winner(run: Run, split: Output, trials: list[Output], kind: Kind, embedder: Output | None = None) -> Output:
    names, scores = candidates(run, kind), {trial.facts["base"]: trial.facts["score"] for trial in trials}
    if len(names) > 1 and (untried := [name for name in names if name not in scores]):
        raise AnlamError(f"{untried[0]} has had no trial: clear {kind}.list_candidates with its downstream")
    preset, base = _preset(run, kind), max(names, key=lambda name: scores.get(name, 0), default="")
    inputs = {"split": split} | ({"embedder": embedder} if embedder and not base else {})
    recipe = _recipe(TRAINED, run, inputs, kind, base, preset)
    if done := recipe.find():
        return done
    given = {"pairs": _pairs(split, "training"), "unseen": _pairs(split, "tuning"), "words": _words(run, preset)}
    with _trained(run, recipe, preset, **given) as (folder, record):
        return recipe.write(files={"model": folder}, facts=record | {"trials": scores})


def refit(run: Run, scores: Output, embedder: Output | None = None) -> Output:
    """The same training on all the pairs, for a model that is worth it. Any other is handed on as it is."""
    trained, scored = scores.input("trained"), Scores.model_validate(scores.facts)
    if scored.objections:
        return trained
    kind, split = trained.manifest.settings["kind"], trained.input("split")
    inputs = {"split": split} | ({"embedder": embedder} if embedder and "embedder" in trained.manifest.inputs else {})
    preset, base = Preset(**trained.manifest.settings["preset"]), trained.manifest.settings["base"]
    recipe = _recipe(MODEL, run, inputs, kind, base, preset, scores=scores.digest)
    if done := recipe.find():
        return done
    given = {"pairs": _pairs(split, *SIDES), "tuned": trained.facts, "words": _words(run, preset)}
    with _trained(run, recipe, preset, **given) as (folder, record):
        record |= {"trials": trained.facts["trials"]}
        (folder / "README.md").write_text(model_card(kind, run.settings.language, record, scored), encoding="utf-8")
        return recipe.write(files={"model": folder}, facts=record)


def _preset(run: Run, kind: Kind) -> Preset:
    training = run.settings.training
    return PRESETS[training.preset][kind].changed(**getattr(training, kind).model_dump(exclude={"models"}))


def _recipe(
    handoff: Handoff, run: Run, inputs: dict[str, Output], kind: Kind, base: str, preset: Preset, **more: str
) -> Recipe:
    files = {path.name: file_digest(path) for path in Path(base).glob("*") if base and path.is_file()}
    language = run.settings.language
    settings = {"kind": kind, "base": base, "base_files": files, "preset": asdict(preset), "language": language}
    return handoff.recipe(run.store, VERSION, inputs, profile=data_digest(language, "models.toml"), **settings, **more)


def _pairs(split: Output, *sides: str) -> "Pairs":
    from anlam.training.evaluation import numbered

    return numbered(split.table("pairs").filter(pl.col("side").is_in(sides)))


def _words(run: Run, preset: Preset) -> set[str]:
    return run.knowledge.words() if preset.towers else set()


@contextmanager
def _trained(run: Run, recipe: Recipe, preset: Preset, **given: Any) -> Iterator[tuple[Path, dict[str, Any]]]:
    """The checkpoint goes only once the result is stored."""
    from anlam.training.hardware import best_device, gpu_advice
    from anlam.training.kinds import TRAINERS
    from anlam.training.setup import TrainingInput

    training, kind, base = run.settings.training, recipe.settings["kind"], recipe.settings["base"]
    if best_device().type == "cpu" and training.preset not in FOR_ANY_DEVICE and not training.allow_cpu:
        raise AnlamError(
            f'the preset "{training.preset}" is meant for a GPU, and this worker finds none. {gpu_advice()}. '
            'Or set training.preset = "cpu", or training.allow_cpu = true'
        )
    log.info("Training the %s from %s, on %s pairs", kind, base or "the embedder", f"{len(given['pairs']):,}")
    given["checkpoints"] = checkpoints = StoredCheckpoints(
        run.store, f"checkpoints/{recipe.digest[:20]}", training.checkpoint_minutes * 60
    )
    if recipe.handoff is not MODEL:
        given["is_held_out"] = lambda key: is_held_out(key) or is_for_tuning(key)
    base, rules = base or str(recipe.inputs["embedder"].folder("model")), load_language_models(run.settings.language)
    with TemporaryDirectory() as scratch:
        yield Path(scratch), TRAINERS[kind](TrainingInput(base, preset=preset, rules=rules, **given), Path(scratch))
    checkpoints.discard()
