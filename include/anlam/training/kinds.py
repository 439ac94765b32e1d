from collections.abc import Callable
from pathlib import Path
from typing import Any

from anlam.training.classifier_training import train_classifier
from anlam.training.embedder import train_embedder
from anlam.training.presets import Kind
from anlam.training.student import Job

TRAINERS: dict[Kind, Callable[[Job, Path], dict[str, Any]]] = {
    "embedder": train_embedder,
    "classifier": train_classifier,
}
