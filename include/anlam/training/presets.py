"""How a model is trained, and what that takes from the language. Nothing here imports torch."""

import math
import re
import tomllib
from dataclasses import dataclass, replace
from importlib.resources import files
from typing import Any, Literal, get_args

from anlam.errors import AnlamError

Kind = Literal["embedder", "classifier"]
KINDS: tuple[Kind, ...] = get_args(Kind)

RECORD = "training.json"  # in a model's folder

MEASURED_WIDTH = 384
LEAST_BATCH = 8
LEAST_STEPS_AN_EPOCH = 16


@dataclass(frozen=True)
class Preset:
    epochs: float
    batch_size: int
    learning_rate: float
    temperature: float
    max_pairs: int | None = None
    """Ends training early, however many pairs an epoch has."""
    adapt_rate: bool = True
    """Whether the rate is one for a small model and a full batch, to be lowered for any other."""
    dropout: bool = False
    train_vocabulary: bool = False
    noise: float = 0
    """Added to the word embeddings, as a share of their spread."""
    splitting: float = 0
    """The chance that a token is cut in two, which teaches the parts of unseen words."""
    antonym_negatives: float = 0
    """Hard negatives for each synonym pair in a batch."""
    co_hyponym_negatives: float = 0
    whiten: bool = False
    shares: tuple[float, ...] = (0.25, 0.25, 0.25, 0.25)
    """Of the classifier's examples: synonyms, antonyms, co-hyponyms and unrelated pairs."""
    implied: tuple[float, ...] = (0, 0, 0, 0)
    """For each of those, how often one term gives way to a synonym of its own."""
    negated: float = 0
    """The share of antonyms made by negating one of two synonyms."""
    contrast: bool = False
    """Whether the classifier also learns the embedder's task."""
    seed: int = 0

    def changed(self, **given: Any) -> "Preset":
        """A rate that is given is used as it is."""
        given = {name: value for name, value in given.items() if value is not None}
        for name, value in given.items():
            if not 0 < value < math.inf:
                raise AnlamError(f"{name} must be a number above 0")
        return replace(self, **given, adapt_rate=self.adapt_rate and "learning_rate" not in given)

    def fitted(self, pairs: int, width: int) -> "Preset":
        """Few pairs get small batches, so that there are steps enough to learn from."""
        batch_size = min(self.batch_size, max(LEAST_BATCH, pairs // LEAST_STEPS_AN_EPOCH))
        factor = math.sqrt(batch_size / self.batch_size) * min(1, MEASURED_WIDTH / width) ** 2
        rate = self.learning_rate * (factor if self.adapt_rate else 1)
        return replace(self, batch_size=batch_size, learning_rate=rate, adapt_rate=False)

    def steps(self, pairs: int) -> int:
        return math.ceil(min(self.epochs * pairs, self.max_pairs or math.inf) / self.batch_size)


_EMBEDDER = Preset(
    epochs=7, batch_size=512, learning_rate=8e-4, temperature=0.04, splitting=0.15, antonym_negatives=0.125, whiten=True
)
_CLASSIFIER = Preset(
    epochs=5,
    batch_size=128,
    learning_rate=3e-4,
    temperature=0.07,
    noise=0.5,
    splitting=0.15,
    shares=(0.28, 0.17, 0.28, 0.27),
    implied=(0.3, 0.6, 0.3, 0),
    negated=0.25,
    contrast=True,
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
        "embedder": replace(_EMBEDDER, max_pairs=16_000, batch_size=128, learning_rate=2e-4),
        "classifier": replace(_CLASSIFIER, max_pairs=10_000, batch_size=64, learning_rate=2e-4),
    },
    "fast": {"embedder": _EMBEDDER, "classifier": replace(_CLASSIFIER, epochs=3, contrast=False)},
    "full": {"embedder": _EMBEDDER, "classifier": _CLASSIFIER},
    "paper": {"embedder": replace(_PAPER, epochs=8, antonym_negatives=1), "classifier": _PAPER},
}


@dataclass(frozen=True)
class LanguageModels:
    """A language's `models.toml`."""

    language: str
    small: str
    candidates: dict[Kind, list[str]]
    capitals: list[list[str]]
    rewrites: list[list[str]]
    negations: list[list[str]]

    def negate(self, key: str) -> str | None:
        for pattern, opposite in self.negations:
            if match := re.match(pattern, key):
                return match.expand(opposite)
        return None


def load_language_models(language: str) -> LanguageModels:
    text = files("anlam.language").joinpath(language, "models.toml").read_text(encoding="utf-8")
    return LanguageModels(language, **tomllib.loads(text))
