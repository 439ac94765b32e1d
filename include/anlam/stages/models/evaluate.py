"""Scoring a new model beside its baselines and the current model."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from anlam.handoffs.models import SCORES
from anlam.records.scores import TEST_TITLES, Decision, Scores
from anlam.run import Run
from anlam.settings.training import Training
from anlam.storage.models import Evaluated, promoted_models
from anlam.storage.output import Output

if TYPE_CHECKING:
    from anlam.training.evaluation import Evaluator

log = logging.getLogger(__name__)

LEAST_ACTED_ON = 10


def evaluate(run: Run, trained: Output) -> Output:
    kind, split, training = trained.manifest.settings["kind"], trained.input("split"), run.settings.training
    current = promoted_models(run.store).get(kind)
    is_current = current is not None and current.scores.trained == trained.digest
    compared_with = (current.scores.compared_with if is_current else current.evaluation.ref) if current else None
    floors = training.model_dump(include={"min_gain", "min_precision"})
    recipe = SCORES.recipe(run.store, 1, {"trained": trained}, compared_with=compared_with, **floors)
    if done := recipe.find():
        return done
    from anlam.training.baselines import baselines

    tests, terms = split.table("tests"), split.table("terms")
    evaluator, deciding = _evaluator(kind, trained.folder("model"), terms), tests.filter("decides")
    reports = (evaluator.report(name, tests.filter(~pl.col("decides"), test=name)) for name in TEST_TITLES)
    decision = evaluator.decide(deciding, baselines(trained.facts["base"]))
    old, new = _side_by_side(kind, current, trained, decision) if current else (None, None)
    scores = Scores(
        kind=kind,
        base=trained.facts["base"],
        release=split.manifest.input_refs["release"],
        metric=evaluator.metric,
        tests=list(filter(None, reports)),
        trained=trained.digest,
        decision=decision,
        compared_with=compared_with,
        compared_score=old,
        own_score=new,
        objections=objections_to(decision, training, old, new),
    )
    log.info("The new %s: %s", kind, scores)
    return recipe.write({"deciding": deciding, "terms": terms}, facts=scores.model_dump())


def _evaluator(kind: str, folder: Path, terms: pl.DataFrame) -> "Evaluator":
    from anlam.training.evaluation import ClassifierEvaluator, EmbedderEvaluator

    return ClassifierEvaluator(folder) if kind == "classifier" else EmbedderEvaluator(folder, terms["key"].to_list())


def _side_by_side(kind: str, current: Evaluated, trained: Output, own: Decision) -> tuple[float | None, ...]:
    """The current model's score and the new one's, on the same pairs of terms that neither had seen.

    The current one has learnt from all its pairs since, so the new one takes the test that it took before that.
    """
    if current.scores.trained == trained.digest:  # it is the current one, and was compared with the one before
        return current.scores.compared_score, current.scores.own_score
    if earlier := current.scores.decision:
        evaluator = _evaluator(kind, trained.folder("model"), current.evaluation.table("terms"))
        return earlier.score, evaluator.decide(current.evaluation.table("deciding"), {}).score
    split = trained.input("split")  # the models of version 0.1 never saw a held-out term
    evaluator = _evaluator(kind, current.folder(), split.table("terms"))
    return evaluator.decide(split.table("tests").filter("decides"), {}).score, own.score


def objections_to(decision: Decision, training: Training, old: float | None, new: float | None) -> list[str]:
    found = [
        f"it does not clearly beat {name}: {decision.score:.3f} against {decision.baselines[name]:.3f}"
        for name, gain in decision.gains.items()
        if gain <= training.min_gain
    ]
    acted_on, floor = decision.acted_on, training.min_precision
    if acted_on and floor and (acted_on.size < LEAST_ACTED_ON or acted_on.score < floor):
        found.append(
            f"{acted_on.score:.0%} of its {acted_on.size:,} confident synonyms and antonyms are right, "
            f"and {floor:.0%} of {LEAST_ACTED_ON} or more must be (training.min_precision)"
        )
    if old is not None and new is not None and new < old:
        found.append(f"it scores {new:.3f} where the current one has {old:.3f}")
    return found
