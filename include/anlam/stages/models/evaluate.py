"""Scoring a new model beside the current one, and promoting it."""

import logging
from collections.abc import Iterator
from pathlib import Path

import polars as pl
from jinja2 import Environment, PackageLoader

from anlam.handoffs.models import EVALUATION
from anlam.records.scores import Scores, TestName, TestResult
from anlam.run import Run
from anlam.storage import models, releases
from anlam.storage.models import Evaluated, named_models, promote_models, promoted_models
from anlam.storage.output import Output

log = logging.getLogger(__name__)

METRICS = {"embedder": "top-1", "classifier": "macro-F1"}


def evaluate(run: Run, model: Output) -> Output:
    kind, base, split = model.manifest.settings["kind"], model.facts["base"], model.input("split")
    current = promoted_models(run.store).get(kind)
    if current and current.digest == model.digest:
        return current.evaluation
    recipe = EVALUATION.recipe(run.store, 1, {"model": model}, rival=current and current.evaluation.ref)
    if done := recipe.find():
        return done
    scores = Scores(
        kind=kind,
        base=base,
        release=split.manifest.input_refs["release"],
        metric=METRICS[kind],
        tests=list(_test_results(kind, model.folder("model"), split, base)),
        compared_with=current.evaluation.ref if current else None,
        compared_score=next(_test_results(kind, current.folder(), split)).score if current else None,
    )
    log.info("The new %s: %s", kind, scores)
    card = _model_card(run, scores, model).encode()
    return recipe.write(files={"README.md": lambda path: path.write_bytes(card)}, facts=scores.model_dump())


def _test_results(kind: str, folder: Path, split: Output, base: str | None = None) -> Iterator[TestResult]:
    from anlam.training.classifier import Classifier
    from anlam.training.embedder import Embedder
    from anlam.training.evaluation import evaluate_classifier, evaluate_embedder

    pairs = split.table("pairs")
    own: dict[TestName, pl.DataFrame] = {side: pairs.filter(side=side) for side in ("unseen", "validation")}
    if kind == "classifier":
        classifier, tests = Classifier(folder), {"wordnet": split.table("wordnet"), **own}
        yield from (evaluate_classifier(classifier, name, rows) for name, rows in tests.items() if len(rows))
        return
    embedder = Embedder(folder)
    yield evaluate_embedder(embedder, "wordnet", split.table("wordnet"), split.table("terms")["key"].to_list(), base)
    # The paper ranks among the validation set's synonyms alone.
    own["validation"] = own["validation"].filter(relation="synonym")
    yield from (evaluate_embedder(embedder, name, rows) for name, rows in own.items() if "synonym" in rows["relation"])


def _model_card(run: Run, scores: Scores, model: Output) -> str:
    templates = Environment(loader=PackageLoader(__package__, "."), trim_blocks=True, keep_trailing_newline=True)
    templates.filters |= {"count": "{:,}".format, "score": "{:.3f}".format}
    card, folder = templates.get_template("model_card.md.jinja"), f"{model.manifest.folder}/model"
    return card.render(s=scores, t=model.facts, folder=folder, language=run.language.name, credit=run.knowledge.credit)


def promote(run: Run, embedder: Output, classifier: Output) -> list[str]:
    """Returns the kinds whose new model is now the current one."""
    winners = []
    for new in map(Evaluated, (embedder, classifier)):
        if objection := _objection(run, new):
            log.warning("The current %s stays: %s", new.scores.kind, objection)
        else:
            winners.append(new)
    promote_models(run.store, winners, run.id)
    return [winner.scores.kind for winner in winners]


def _objection(run: Run, new: Evaluated) -> str | None:
    """A run never undoes a rollback."""
    scores, rolled_back = new.scores, models.read_pointer(run.store).rolled_back
    if scores.release in releases.read_pointer(run.store).versions.rolled_back:
        return f"the new one was trained on {releases.release_name(scores.release)}, which has been rolled back"
    for name, earlier in named_models(run.store).items():
        if name in rolled_back and earlier.digest == new.digest:
            return f"the new one is {name}, which has been rolled back"
    return None if scores.is_no_worse else f"it has {scores.compared_score:.3f}, and the new one {scores}"
