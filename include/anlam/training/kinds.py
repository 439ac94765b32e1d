"""What is done alike to either kind of model."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from anlam.training.classifier import Classifier
from anlam.training.classifier_training import train_classifier
from anlam.training.embedder import Embedder
from anlam.training.embedder_training import train_embedder
from anlam.training.pairs import Pairs
from anlam.training.presets import Kind
from anlam.training.scoring import Confusion, synonym_ranks, top
from anlam.training.student import Job


def _top_1(folder: Path, exam: Pairs) -> float:
    exam = exam.among([exam.terms[term] for term in exam.used])
    return top(1, synonym_ranks(exam, Embedder(folder).embed(exam.terms)))


def _macro_f1(folder: Path, exam: Pairs) -> float:
    return Confusion.of(exam.labels, Classifier(folder).probabilities(exam.spelt()).argmax(1)).macro_f1


TRAINERS: dict[Kind, Callable[[Job, Path], dict[str, Any]]] = {
    "embedder": train_embedder,
    "classifier": train_classifier,
}
SCORERS: dict[Kind, Callable[[Path, Pairs], float]] = {"embedder": _top_1, "classifier": _macro_f1}
