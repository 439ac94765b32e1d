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
from anlam.training.scoring import macro_f1, synonym_ranks, top
from anlam.training.setup import TrainingInput


def _top_1(folder: Path, test: Pairs) -> float:
    test = test.among([test.terms[term] for term in test.used])
    return top(1, synonym_ranks(test, Embedder(folder).embed(test.terms)))


def _macro_f1(folder: Path, test: Pairs) -> float:
    return macro_f1(test.labels, Classifier(folder).probabilities(test.spelt()).argmax(1))


TRAINERS: dict[Kind, Callable[[TrainingInput, Path], dict[str, Any]]] = {
    "embedder": train_embedder,
    "classifier": train_classifier,
}
SCORERS: dict[Kind, Callable[[Path, Pairs], float]] = {"embedder": _top_1, "classifier": _macro_f1}
