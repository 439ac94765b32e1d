"""From a release to a model that may be promoted."""

import hashlib
from collections.abc import Callable, Iterator

import polars as pl

from anlam.handoffs.checks import Check, holds, one_of, row_count, unique, within
from anlam.handoffs.corpus import REFUSED
from anlam.handoffs.declaration import Handoff
from anlam.records import DOMAINS, PAIR, RELATIONS, UNRELATED
from anlam.records.scores import Scores
from anlam.settings import Settings
from anlam.storage.output import Output

LABELLED = pl.Schema(dict.fromkeys((*PAIR, "relation", "domain"), pl.String))
SIDED = pl.Schema(dict.fromkeys((*LABELLED, "side"), pl.String))
TESTS = pl.Schema({**LABELLED, "origin": pl.String(), "test": pl.String(), "decides": pl.Boolean()})
KEYS = pl.Schema({"key": pl.String})
SEEN_SIDES = ("training", "validation", "tuning")
SIDES = (*SEEN_SIDES, "unseen", "unused")
MODEL_FILES = ("config.json", "modules.json", "model.safetensors", "tokenizer.json", "training.json")


def is_held_out(key: str) -> bool:
    """One term in eight. This must never change: a promoted model is scored on the terms that it was denied."""
    return hashlib.sha256(key.encode()).digest()[0] < 32


def is_for_tuning(key: str) -> bool:
    """One more in sixteen, which decide when a classifier stops and how sure it is."""
    return 32 <= hashlib.sha256(key.encode()).digest()[0] < 48


def ends_that(test: Callable[[str], bool], pairs: pl.DataFrame) -> pl.Expr:
    """How many of a pair's two terms pass."""
    keys = pl.concat([pairs["key1"], pairs["key2"]]).unique()
    return pl.sum_horizontal(pl.col(*PAIR).is_in(pl.Series(list(filter(test, keys)), dtype=pl.String).implode()))


def labelled_pairs(release: Output) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The corpus; and as unrelated, the pairs in which a second reading found none of its relations."""
    corpus = release.table("corpus", list(LABELLED))
    refused = release.table_or_empty("refused", REFUSED).filter(pl.col("reading").is_in([UNRELATED, "hyponym"]))
    return corpus, refused.unique(PAIR).join(corpus, PAIR, "anti").select(*PAIR, relation=pl.lit(UNRELATED))


def _expect_split(split: Output, settings: Settings) -> Iterator[Check]:
    pairs, tests = split.table("pairs"), split.table("tests")
    released = sum(map(len, labelled_pairs(split.input("release"))))
    yield within(f"all {released:,} pairs of the release have a side", len(pairs), least=released, most=released)
    yield one_of("every side is known", pairs, "side", SIDES)
    yield row_count("there are synonyms to train on", pairs.filter(side="training", relation="synonym"), 1)
    seen, unseen = pairs.filter(pl.col("side").is_in(SEEN_SIDES)), tests.filter(pl.col("test") != "validation")
    yield holds("no term to train on is held out", seen, ends_that(is_held_out, seen) == 0)
    yield holds("every term to test on is held out", unseen, ends_that(is_held_out, unseen) == 2)
    for use, rows in (
        ("decide on promotion", unseen.filter("decides")),
        ("be reported", unseen.filter(~pl.col("decides"))),
    ):
        labels = rows.filter(pl.col("relation").is_in(["synonym", UNRELATED])).unique("relation")
        yield row_count(f"there are synonyms and unrelated pairs to {use}", labels, 2)
    for name, rows, identity in (("release", pairs, PAIR), ("tests", tests, (*PAIR, "test"))):
        yield unique(f"each pair of the {name} has one label", rows, *identity)
        yield one_of(f"every relation of the {name} is known", rows, "relation", (*RELATIONS, UNRELATED))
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
    sides = model.input("split").table("pairs", ["side"])
    given = len(sides if model.manifest.handoff == MODEL.name else sides.filter(side="training"))
    yield within(f"it was given the split's {given:,} pairs to train on", model.facts["pairs"], least=given, most=given)
    yield from _expect_training(model)


def _expect_scores(evaluation: Output, settings: Settings) -> Iterator[Check]:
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


def _expect_card(evaluation: Output, settings: Settings) -> Iterator[Check]:
    yield from _expect_scores(evaluation, settings)
    yield within("there is a model card", "README.md" in evaluation.manifest.files, least=1)


SPLIT = Handoff("split", {"pairs": SIDED, "tests": TESTS, "terms": KEYS}, _expect_split)
"""`terms` are the held-out ones, among which the embedder must find a synonym."""
TRIAL = Handoff("trial", {}, _expect_trial)
TRAINED = Handoff("trained", {}, _expect_model)
"""Without the held-out terms, so that it can be scored."""
SCORES = Handoff("scores", {"deciding": TESTS, "terms": KEYS}, _expect_scores)
MODEL = Handoff("model", {}, _expect_model, root="models")
EVALUATION = Handoff("evaluation", SCORES.tables, _expect_card, root="models")
