"""Scoring a model on one set of labelled pairs."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Protocol

import numpy as np
import polars as pl
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from anlam.records.scores import ClassScore, Decision, Score, TestName, TestResult
from anlam.training.baselines import Embed, answers_by_similarity, least_gain
from anlam.training.classifier import Classifier
from anlam.training.embedder import Embedder
from anlam.training.pairs import ANTONYM, LABELS, NONE, SYNONYM, Pairs, number_pairs
from anlam.training.presets import CONFIDENT
from anlam.training.scoring import calibration_error, macro_f1, synonym_ranks, top


class Evaluator(Protocol):
    metric: str

    def report(self, name: TestName, rows: pl.DataFrame) -> TestResult | None: ...

    def decide(self, rows: pl.DataFrame, baselines: Mapping[str, Embed]) -> Decision: ...


def numbered(rows: pl.DataFrame) -> Pairs:
    return number_pairs(rows.select("key1", "key2", "relation").iter_rows())


class ClassifierEvaluator:
    metric = "macro-F1"

    def __init__(self, folder: Path) -> None:
        self.classifier = Classifier(folder)

    def decide(self, rows: pl.DataFrame, baselines: Mapping[str, Embed]) -> Decision:
        pairs = numbered(rows)
        probabilities = self.classifier.probabilities(pairs.spelt())
        others = {name: answers_by_similarity(embed, pairs) for name, embed in baselines.items()}

        def score(answers: np.ndarray, draw: np.ndarray | slice = slice(None)) -> float:
            return macro_f1(pairs.labels[draw], answers[draw])

        own = partial(score, probabilities.argmax(1))
        return Decision(
            size=len(pairs),
            score=own(),
            baselines={name: score(answers) for name, answers in others.items()},
            gains={name: least_gain(own, partial(score, answers), len(pairs)) for name, answers in others.items()},
            acted_on=_acted_on(pairs.labels, probabilities),
        )

    def report(self, name: TestName, rows: pl.DataFrame) -> TestResult | None:
        if rows.is_empty():
            return None
        labels = rows["relation"].replace_strict(LABELS, range(len(LABELS))).to_numpy()
        probabilities = self.classifier.probabilities(rows.select("key1", "key2").rows())
        answers, domains = probabilities.argmax(1), rows["domain"].to_numpy()
        confusion, present = confusion_matrix(labels, answers, labels=range(len(LABELS))), np.unique(labels)
        classes = zip(
            present, *precision_recall_fscore_support(labels, answers, labels=present, zero_division=0), strict=True
        )
        return TestResult(
            name=name,
            size=len(rows),
            score=macro_f1(labels, answers),
            domains={
                domain: Score(size=own.sum(), score=macro_f1(labels[own], answers[own]))
                for domain, own in ((domain, domains == domain) for domain in sorted(set(domains)))
            },
            classes={
                LABELS[n]: ClassScore(size=size, score=f1, precision=precision, recall=recall)
                for n, precision, recall, f1, size in classes
            },
            confusion={LABELS[n]: dict(zip(LABELS, confusion[n].tolist(), strict=True)) for n in present},
            measures=_measures(labels, probabilities, rows["origin"].to_numpy()),
        )


def _acted_on(labels: np.ndarray, probabilities: np.ndarray) -> Score:
    """The applications act on synonyms and antonyms of which the classifier is confident."""
    answers = probabilities.argmax(1)
    acted = np.isin(answers, (SYNONYM, ANTONYM)) & (probabilities.max(1) >= CONFIDENT)
    return Score(size=acted.sum(), score=(answers == labels)[acted].sum() / max(acted.sum(), 1))


def _measures(labels: np.ndarray, probabilities: np.ndarray, origins: np.ndarray) -> dict[str, float]:
    related, acted_on = labels != NONE, _acted_on(labels, probabilities)
    measures = {
        f"Precision of the {acted_on.size:,} synonyms and antonyms at a confidence of {CONFIDENT}": acted_on.score,
        "Macro-F1 when the pairs are known to be related": macro_f1(
            labels[related], probabilities[related, :NONE].argmax(1)
        ),
        "Calibration error": calibration_error(labels, probabilities),
    }
    for origin in sorted(set(origins[~related])):
        measures[f"{origin.capitalize()} pairs called unrelated"] = (
            probabilities[origins == origin].argmax(1) == NONE
        ).mean()
    return measures


class EmbedderEvaluator:
    metric = "top-1"

    def __init__(self, folder: Path, others: Sequence[str]) -> None:
        """Each term must find a synonym among the pairs' terms and the `others`."""
        self.embed, self.others = cache(Embedder(folder).embed), others

    def decide(self, rows: pl.DataFrame, baselines: Mapping[str, Embed]) -> Decision:
        pairs = self._among_others(rows)

        def hits(embed: Embed) -> np.ndarray:
            return np.array(list(synonym_ranks(pairs, embed(tuple(pairs.terms))).values())) == 1

        own, others = hits(self.embed), {name: hits(embed) for name, embed in baselines.items()}
        return Decision(
            size=len(own),
            score=own.mean(),
            baselines={name: found.mean() for name, found in others.items()},
            gains={
                name: least_gain(lambda draw: own[draw].mean(), lambda draw, found=found: found[draw].mean(), len(own))  # type: ignore[misc]
                for name, found in others.items()
            },
        )

    def report(self, name: TestName, rows: pl.DataFrame) -> TestResult | None:
        if (rows := rows.filter(relation="synonym")).is_empty():
            return None
        pairs = numbered(rows) if name == "validation" else self._among_others(rows)  # the paper adds no others
        ranks, domains = synonym_ranks(pairs, self.embed(tuple(pairs.terms))), {}
        for (domain,), own in rows.sort("domain").group_by("domain", maintain_order=True):
            keys = {*own["key1"], *own["key2"]}
            found = {term: rank for term, rank in ranks.items() if pairs.terms[term] in keys}
            domains[domain] = Score(size=len(found), score=top(1, found))
        return TestResult(
            name=name,
            size=len(ranks),
            score=top(1, ranks),
            domains=domains,
            measures={"Top-10": top(10, ranks)},
            candidates=len(pairs.terms),
        )

    def _among_others(self, rows: pl.DataFrame) -> Pairs:
        pairs = numbered(rows.filter(relation="synonym"))
        return pairs.among(sorted({*pairs.terms, *self.others}))
