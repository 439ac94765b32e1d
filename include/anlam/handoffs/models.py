"""From a release to a model that may be promoted."""

import hashlib
from collections.abc import Iterator

import polars as pl

from anlam.handoffs.checks import Check, holds, one_of, row_count, unique, within
from anlam.handoffs.declaration import Handoff
from anlam.records import DOMAINS, PAIR, RELATIONS
from anlam.records.scores import Scores
from anlam.settings import Settings
from anlam.storage.output import Output

LABELLED = pl.Schema(dict.fromkeys((*PAIR, "relation", "domain"), pl.String))
SIDED = pl.Schema(dict.fromkeys((*LABELLED, "side"), pl.String))
SEEN_SIDES = ("training", "validation")
SIDES = (*SEEN_SIDES, "unseen", "unused")
MODEL_FILES = ("config.json", "modules.json", "model.safetensors", "tokenizer.json", "training.json")


def is_held_out(key: str) -> bool:
    """One term in eight. This must never change: a promoted model is scored on the terms that it was denied."""
    return hashlib.sha256(key.encode()).digest()[0] < 32


def held_out_ends(pairs: pl.DataFrame) -> pl.Expr:
    """How many of a pair's two terms are held out."""
    keys = pl.concat([pairs["key1"], pairs["key2"]]).unique()
    held = pl.Series(list(filter(is_held_out, keys)), dtype=pl.String).implode()
    return pl.sum_horizontal(pl.col(*PAIR).is_in(held))


def _expect_split(split: Output, settings: Settings) -> Iterator[Check]:
    pairs, wordnet = split.table("pairs"), split.table("wordnet")
    released = split.input("release").manifest.rows["corpus"]
    yield within(f"all {released:,} pairs of the release have a side", len(pairs), least=released, most=released)
    yield one_of("every side is known", pairs, "side", SIDES)
    yield row_count("there are synonyms to train on", pairs.filter(side="training", relation="synonym"), 1)
    seen, unseen = pairs.filter(pl.col("side").is_in(SEEN_SIDES)), pairs.filter(side="unseen").drop("side")
    yield holds("no term to train on is held out", seen, held_out_ends(seen) == 0)
    tested = pl.concat([unseen, wordnet])
    yield holds("every term to test on is held out", tested, held_out_ends(tested) == 2)
    yield row_count("the wordnet has synonyms to test on", wordnet.filter(relation="synonym"), 1)
    for name, rows in (("release", pairs), ("wordnet", wordnet)):
        yield unique(f"each pair of the {name} has one label", rows, *PAIR)
        yield one_of(f"every relation of the {name} is known", rows, "relation", RELATIONS)
        yield one_of(f"every domain of the {name} is known", rows, "domain", DOMAINS)


def _expect_training(output: Output) -> Iterator[Check]:
    yield within("training took at least one step", output.facts["steps"], least=1)
    yield within("the loss is a number", output.facts["loss"], least=0, most=1000)


def _expect_trial(trial: Output, settings: Settings) -> Iterator[Check]:
    yield from _expect_training(trial)
    yield within("the score lies between 0 and 1", trial.facts["score"], least=0, most=1)


def _expect_model(model: Output, settings: Settings) -> Iterator[Check]:
    wanted = pl.DataFrame({"file": [f"model/{name}" for name in MODEL_FILES]})
    yield holds("the model has all its files", wanted, pl.col("file").is_in(list(model.manifest.files)))
    given = len(model.input("split").table("pairs", ["side"]).filter(side="training"))
    yield within(f"it was given the split's {given:,} pairs to train on", model.facts["pairs"], least=given, most=given)
    yield from _expect_training(model)


def _expect_evaluation(evaluation: Output, settings: Settings) -> Iterator[Check]:
    scores = Scores.model_validate(evaluation.facts)
    rows = [{"test": test.name, "size": test.size, "score": test.score} for test in scores.tests]
    tests = pl.DataFrame(rows, schema={"test": pl.String, "size": pl.Int64, "score": pl.Float64})
    yield row_count("the scores lead with human labels on unseen terms", tests.head(1).filter(test="wordnet"), 1)
    yield holds("every test has pairs", tests, pl.col("size") > 0)
    yield holds("every score lies between 0 and 1", tests, pl.col("score").is_between(0, 1))
    compared = pl.DataFrame({"compared_with": [scores.compared_with], "score": [scores.compared_score]})
    yield holds(
        "the current model was scored on the same pairs",
        compared,
        pl.col("compared_with").is_null() == pl.col("score").is_null(),
    )
    yield within("there is a model card", "README.md" in evaluation.manifest.files, least=1)


SPLIT = Handoff(
    "split",
    {"pairs": SIDED, "wordnet": LABELLED, "terms": pl.Schema({"key": pl.String})},
    _expect_split,
)
"""`terms` has the wordnet's held-out terms: those among which the embedder must find a synonym."""
TRIAL = Handoff("trial", {}, _expect_trial)
MODEL = Handoff("model", {}, _expect_model, root="models")
EVALUATION = Handoff("evaluation", {}, _expect_evaluation, root="models")
