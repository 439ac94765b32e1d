"""How a model is trained, and what that takes from the language. Nothing here imports torch."""

import math
import re
import tomllib
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal, get_args

from anlam.errors import AnlamError

Kind = Literal["embedder", "classifier"]
KINDS: tuple[Kind, ...] = get_args(Kind)

RECORD = "training.json"  # in a model's folder

MEASURED_WIDTH = 384
LEAST_BATCH = 8
LEAST_STEPS_AN_EPOCH = 16
BALANCE = 0.3
PAIRS_FOR_A_CROSS_ENCODER = 25_000
FOR_ANY_DEVICE = ("quick", "cpu")
CONFIDENT = 0.8
"""The confidence from which the applications act on a classifier's answer."""


@dataclass(frozen=True)
class Preset:
    epochs: float
    batch_size: int
    learning_rate: float
    temperature: float
    max_pairs: int | None = None
    """Ends training early, however many pairs an epoch has."""
    least_steps: int = 0
    """However few pairs an epoch has."""
    may_stop: bool = False
    """Whether two towers may stop after a half or a quarter of the epochs."""
    towers: bool = False
    """Whether the classifier is two towers, or else a cross-encoder."""
    layers: float = 1
    """The share of the encoder's layers that is kept. The lower ones know more of single words."""
    adapt_rate: bool = True
    """Whether the rate is one for a small model and a full batch, to be lowered for any other."""
    dropout: bool = False
    train_vocabulary: bool = False
    vocabulary_gain: float = 0
    """Trains only the word embeddings in use, at this multiple of the rate and of their spread."""
    noise: float = 0
    """Added to the word embeddings, as a share of their spread."""
    splitting: float = 0
    """The chance that a token is cut in two, which teaches the parts of unseen words."""
    negatives: tuple[float, float, float] = (0, 0, 0)
    """Hard negatives for each synonym pair in a batch: antonyms, co-hyponyms and unrelated terms."""
    whiten: bool = False
    unrelated: float = 0.25
    """The share of such pairs among the classifier's examples."""
    prior: float = 0.22
    """The share of unrelated pairs for which a confidence is the chance of being right."""
    balance: float = 0
    """Between 0, for as many examples of each relation, and 1, for the pairs' own mix."""
    implied: tuple[float, ...] = (0, 0, 0, 0)
    """For each label, how often one term gives way to a synonym of its own."""
    negated: float = 0
    """The share of antonyms made by negating one of two synonyms."""
    near: float = 0
    """The share of co-hyponyms that are unlabelled neighbours, which the applications will ask about."""
    contrast: bool = False
    """Whether the classifier also learns the embedder's task."""
    seed: int = 0

    def changed(self, **given: Any) -> "Preset":
        """A rate or a number of epochs that is given is used as it is."""
        given = {name: value for name, value in given.items() if value is not None}
        for name, value in given.items():
            if not 0 < value < math.inf:
                raise AnlamError(f"{name} must be a number above 0")
        fixed: dict[str, Any] = {"may_stop": False, "least_steps": 0} if "epochs" in given else {}
        return replace(self, **given, **fixed, adapt_rate=self.adapt_rate and "learning_rate" not in given)

    def fitted(self, pairs: int, width: int) -> "Preset":
        """Few pairs get small batches, so that there are steps enough to learn from."""
        batch_size = min(self.batch_size, max(LEAST_BATCH, pairs // LEAST_STEPS_AN_EPOCH))
        factor = math.sqrt(batch_size / self.batch_size) * min(1, MEASURED_WIDTH / width) ** 2
        rate = self.learning_rate * (factor if self.adapt_rate else 1)
        return replace(self, batch_size=batch_size, learning_rate=rate, adapt_rate=False)

    def steps(self, pairs: int) -> int:
        wanted = max(self.epochs * pairs, self.least_steps * self.batch_size)
        return math.ceil(min(wanted, self.max_pairs or math.inf) / self.batch_size)


_EMBEDDER = Preset(
    epochs=7,
    batch_size=512,
    learning_rate=8e-4,
    temperature=0.04,
    splitting=0.15,
    negatives=(0.125, 0, 0.125),
    whiten=True,
)
_SHALLOW = replace(_EMBEDDER, layers=1 / 2, vocabulary_gain=60, whiten=False)
_CLASSIFIER = Preset(
    epochs=5,
    batch_size=128,
    learning_rate=3e-4,
    temperature=0.07,
    noise=0.5,
    splitting=0.15,
    least_steps=600,
    unrelated=0.27,
    balance=BALANCE,
    implied=(0.3, 0.6, 0.3, 0),
    negated=0.25,
    contrast=True,
)
_TOWERS = replace(
    _CLASSIFIER,
    towers=True,
    layers=1 / 2,
    epochs=20,
    least_steps=0,
    may_stop=True,
    batch_size=512,
    learning_rate=3e-3,
    dropout=True,
    vocabulary_gain=10,
    noise=0.3,
    splitting=0.05,
    implied=(0.1, 0.2, 0.1, 0),
    negated=0.1,
    near=0.33,
    unrelated=0.35,
    prior=0.3,
    contrast=False,
)
_PAPER = Preset(
    epochs=5,
    batch_size=128,
    learning_rate=3e-5,
    temperature=0.07,
    adapt_rate=False,
    dropout=True,
    train_vocabulary=True,
)

PRESETS: dict[str, dict[Kind, Preset]] = {
    "quick": {
        "embedder": replace(_SHALLOW, layers=1 / 3, epochs=3, max_pairs=16_000, batch_size=128, learning_rate=4e-4),
        "classifier": replace(_TOWERS, layers=1 / 3, max_pairs=400_000),
    },
    "cpu": {"embedder": _SHALLOW, "classifier": _TOWERS},
    "fast": {"embedder": _EMBEDDER, "classifier": replace(_CLASSIFIER, epochs=3, contrast=False)},
    "full": {"embedder": _EMBEDDER, "classifier": _CLASSIFIER},
    "paper": {"embedder": replace(_PAPER, epochs=8, negatives=(1, 0, 0)), "classifier": _PAPER},
}


def default_preset(kind: Kind, pairs: int) -> str:
    """For `anlam train`. With many pairs, a cross-encoder does better on unseen terms than two towers."""
    return "full" if kind == "classifier" and pairs >= PAIRS_FOR_A_CROSS_ENCODER else "cpu"


def is_classifier(folder: Path | str) -> bool:
    about = Path(folder, "config_sentence_transformers.json")
    return about.is_file() and b'"CrossEncoder"' in about.read_bytes()


@dataclass(frozen=True)
class LanguageModels:
    """A language's `models.toml`."""

    language: str
    small: str
    candidates: dict[Kind, list[str]]
    capitals: list[list[str]]
    rewrites: list[list[str]]
    negations: list[list[str]]
    for_towers: str | None = None
    """A model whose vectors suit two towers as they are: from its top layer, with no embedder trained."""

    def negate(self, key: str) -> str | None:
        for pattern, opposite in self.negations:
            if match := re.match(pattern, key):
                return match.expand(opposite)
        return None


def load_language_models(language: str) -> LanguageModels:
    text = files("anlam.language").joinpath(language, "models.toml").read_text(encoding="utf-8")
    return LanguageModels(language, **tomllib.loads(text))
