"""Scoring a model on one set of labelled pairs."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from anlam.storage.scores import ClassScore, Exam, ExamName, Part
from anlam.training.classifier import Classifier
from anlam.training.embedder import Embedder, embed_untrained
from anlam.training.pairs import LABELS, NONE, Pairs, number_pairs
from anlam.training.scoring import Confusion, calibration_error, synonym_ranks, top


def numbered(rows: pl.DataFrame) -> Pairs:
    return number_pairs(rows.select("key1", "key2", "relation").iter_rows())


def examine_classifier(classifier: Classifier, name: ExamName, rows: pl.DataFrame) -> Exam:
    """`unrelated` is a wrong answer to all these pairs. How often it is given rightly is measured on random ones."""
    labels = rows["relation"].replace_strict(LABELS, range(len(LABELS))).to_numpy()
    chances = classifier.probabilities(rows.select("key1", "key2").rows())
    answers, domains = chances.argmax(1), rows["domain"].to_numpy()
    confusion = Confusion.of(labels, answers)
    present, sizes = np.flatnonzero(confusion.counts.any(1)), confusion.counts.sum(1)
    measures = {
        "Macro-F1 when the pairs are known to be related": Confusion.of(labels, chances[:, :NONE].argmax(1)).macro_f1,
        "Calibration error": calibration_error(labels, chances),
    }
    drawn = numbered(rows).with_strangers(min(len(rows), 1000), np.random.default_rng(0))
    if strangers := drawn.where(drawn.labels == NONE).spelt():
        measures["Random pairs called unrelated"] = (classifier.probabilities(strangers).argmax(1) == NONE).mean()
    return Exam(
        name=name,
        size=len(rows),
        score=confusion.macro_f1,
        domains={
            domain: Part(size=own.sum(), score=Confusion.of(labels[own], answers[own]).macro_f1)
            for domain, own in ((domain, domains == domain) for domain in sorted(set(domains)))
        },
        classes={
            LABELS[n]: ClassScore(
                size=sizes[n], score=confusion.f1[n], precision=confusion.precision[n], recall=confusion.recall[n]
            )
            for n in present
        },
        confusion={LABELS[n]: dict(zip(LABELS, confusion.counts[n].tolist(), strict=True)) for n in present},
        measures=measures,
    )


def examine_embedder(
    embedder: Embedder, name: ExamName, rows: pl.DataFrame, others: Sequence[str] = (), base: str | None = None
) -> Exam:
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
        domains[domain] = Part(size=len(found), score=top(1, found))
    score = top(1, ranks)
    return Exam(
        name=name, size=len(ranks), score=score, domains=domains, measures=measures, candidates=len(pairs.terms)
    )
