"""Scoring a model on one set of labelled pairs."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from anlam.records.scores import ClassScore, Score, TestName, TestResult
from anlam.training.classifier import Classifier
from anlam.training.embedder import Embedder, embed_untrained
from anlam.training.pairs import LABELS, NONE, Pairs, number_pairs
from anlam.training.scoring import calibration_error, macro_f1, synonym_ranks, top


def numbered(rows: pl.DataFrame) -> Pairs:
    return number_pairs(rows.select("key1", "key2", "relation").iter_rows())


def evaluate_classifier(classifier: Classifier, name: TestName, rows: pl.DataFrame) -> TestResult:
    """`unrelated` is a wrong answer to all these pairs. How often it is given rightly is measured on random ones."""
    labels = rows["relation"].replace_strict(LABELS, range(len(LABELS))).to_numpy()
    probabilities = classifier.probabilities(rows.select("key1", "key2").rows())
    answers, domains = probabilities.argmax(1), rows["domain"].to_numpy()
    confusion, present = confusion_matrix(labels, answers, labels=range(len(LABELS))), np.unique(labels)
    classes = zip(
        present, *precision_recall_fscore_support(labels, answers, labels=present, zero_division=0), strict=True
    )
    measures = {
        "Macro-F1 when the pairs are known to be related": macro_f1(labels, probabilities[:, :NONE].argmax(1)),
        "Calibration error": calibration_error(labels, probabilities),
    }
    drawn = numbered(rows).with_random_negatives(min(len(rows), 1000), np.random.default_rng(0))
    if negatives := drawn.where(drawn.labels == NONE).spelt():
        measures["Random pairs called unrelated"] = (classifier.probabilities(negatives).argmax(1) == NONE).mean()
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
        measures=measures,
    )


def evaluate_embedder(
    embedder: Embedder, name: TestName, rows: pl.DataFrame, others: Sequence[str] = (), base: str | None = None
) -> TestResult:
    """Each term must find a synonym among the pairs' terms and the `others`. The untrained `base` tries too."""
    pairs = numbered(rows)
    pairs = pairs.among(sorted({*pairs.terms, *others}))
    ranks = synonym_ranks(pairs, embedder.embed(pairs.terms))
    measures = {"Top-10": top(10, ranks)}
    if base:
        measures["Top-1 before training"] = top(1, synonym_ranks(pairs, embed_untrained(base, pairs.terms)))
    domains = {}
    for (domain,), own in rows.filter(relation="synonym").sort("domain").group_by("domain", maintain_order=True):
        keys = {*own["key1"], *own["key2"]}
        found = {term: rank for term, rank in ranks.items() if pairs.terms[term] in keys}
        domains[domain] = Score(size=len(found), score=top(1, found))
    score = top(1, ranks)
    return TestResult(
        name=name, size=len(ranks), score=score, domains=domains, measures=measures, candidates=len(pairs.terms)
    )
