"""What is done alike to either kind of model."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from anlam.errors import AnlamError
from anlam.training.classifier import Classifier
from anlam.training.cross_training import train_cross_encoder
from anlam.training.embedder import Embedder
from anlam.training.embedder_training import train_embedder
from anlam.training.pairs import NONE, Pairs
from anlam.training.presets import Kind
from anlam.training.scoring import macro_f1, synonym_ranks, top
from anlam.training.setup import TrainingInput
from anlam.training.tower_training import train_towers


def train_classifier(given: TrainingInput, folder: Path) -> dict[str, Any]:
    if not (given.pairs.labels != NONE).any():
        raise AnlamError("the classifier learns from related pairs, and there are none")
    return (train_towers if given.preset.towers else train_cross_encoder)(given, folder)


def _top_1(folder: Path, test: Pairs) -> float:
    return top(1, synonym_ranks(test, Embedder(folder).embed(test.terms)))


def _macro_f1(folder: Path, test: Pairs) -> float:
    return macro_f1(test.labels, Classifier(folder).probabilities(test.spelt()).argmax(1))


TRAINERS: dict[Kind, Callable[[TrainingInput, Path], dict[str, Any]]] = {
    "embedder": train_embedder,
    "classifier": train_classifier,
}
SCORERS: dict[Kind, Callable[[Path, Pairs], float]] = {"embedder": _top_1, "classifier": _macro_f1}
