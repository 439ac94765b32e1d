"""What the training of the embedder and of the classifier have in common."""

import json
import random
from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sentence_transformers.base.model import BaseModel
from sentence_transformers.sentence_transformer.modules import Pooling
from torch import Tensor
from torch.nn import functional

from anlam.training.encoder import APART, load_base, pooled, revision_of
from anlam.training.examples import draw, false_negatives, hard_negatives
from anlam.training.hardware import mixed_precision
from anlam.training.loop import Checkpoints, TrainingStatistics
from anlam.training.packing import pack
from anlam.training.pairs import NO_PAIRS, SYNONYM, Pairs
from anlam.training.presets import RECORD, LanguageModels, Preset
from anlam.training.replay import ROWS_MULTIPLE
from anlam.training.tokens import adapt_tokenizer


@dataclass(frozen=True)
class TrainingInput:
    base: str
    """The pretrained model: a name on the hub, or a folder."""
    pairs: Pairs
    preset: Preset
    rules: LanguageModels
    checkpoints: Checkpoints | None = None
    is_held_out: Callable[[str], bool] = lambda key: False
    """Terms that the model will be scored on, and that no rule may therefore make up."""
    unseen: Pairs = NO_PAIRS
    """With terms that `pairs` lacks. They decide when a classifier stops, and calibrate it."""
    tuned: Mapping[str, Any] | None = None
    """The record of a training on fewer pairs, whose decisions stand in for those."""
    words: Collection[str] = ()
    """The language's, for two towers to have a vector for each."""

    def negate(self, key: str) -> str | None:
        opposite = self.rules.negate(key)
        return None if opposite and self.is_held_out(opposite) else opposite


class TrainingSetup:
    """A pretrained model, made ready for training whose epochs have `pairs` pairs."""

    def __init__(self, given: TrainingInput, pairs: int) -> None:
        torch.manual_seed(given.preset.seed)
        self.given, self.transformer = given, load_base(given.base, given.preset.layers)
        if not Path(given.base, RECORD).is_file():  # ours has been adapted, and must not rewrite a term twice
            self.transformer.processor = adapt_tokenizer(self.transformer.tokenizer, given.rules)
        self.tokenizer, self.model = self.transformer.tokenizer, self.transformer.model
        self.model.config.language = given.rules.language
        self.width, self.device = self.model.config.hidden_size, self.model.device
        self.pooling = Pooling(self.width, "mean")
        self.preset = given.preset.fitted(pairs, self.width)
        self.steps = self.preset.steps(pairs)
        vocabulary = self.model.get_input_embeddings().requires_grad_(self.preset.train_vocabulary)
        self.noise = self.preset.noise * vocabulary.weight.std().item()

    def rng(self, step: int) -> random.Random:
        return random.Random(f"{self.preset.seed} {step}")

    def pack(self, sequences: list[list[int]]) -> np.ndarray:
        return pack(sequences, ROWS_MULTIPLE[self.device.type])

    def read(self, packed: Tensor, count: int) -> Tensor:
        with mixed_precision(self.device):
            return pooled(self.model, packed, count, self.noise)


def save(
    model: BaseModel,
    folder: Path,
    given: TrainingInput,
    preset: Preset,
    statistics: TrainingStatistics,
    **facts: Any,
) -> dict[str, Any]:
    """Returns the record of the training, which is saved with the model. It names the base of its base, if any."""
    earlier = Path(given.base, RECORD)
    origin = json.loads(earlier.read_bytes()) if earlier.is_file() else {"base": given.base}
    record = {"base": origin["base"], "revision": origin.get("revision") or revision_of(given.base)}
    record |= {"pairs": len(given.pairs), **facts}
    record |= statistics._asdict() | {"preset": asdict(preset)}
    model.save(str(folder), create_model_card=False)
    (folder / RECORD).write_text(json.dumps(record, indent=1), encoding="utf-8")
    return record


class Contrast:
    """The task of finding a term's synonym among all the other terms of a batch."""

    def __init__(self, pairs: Pairs, preset: Preset, steps: int) -> None:
        self.pairs, self.preset = pairs, preset
        drawn = draw(pairs.of(SYNONYM), steps * preset.batch_size, np.random.default_rng(preset.seed))
        self.anchors = drawn.reshape(steps, -1)

    def batch(self, step: int) -> tuple[list[int], np.ndarray]:
        """The terms, pair after pair and then the hard negatives; and those that each must not be told apart from."""
        anchors, rng = self.anchors[step], np.random.default_rng([self.preset.seed, step])
        terms = np.concatenate([anchors, hard_negatives(self.pairs, anchors, self.preset, rng)])
        ignored, places = false_negatives(self.pairs, anchors, terms), np.arange(len(anchors))
        ignored[places, places ^ 1] = False
        return terms.tolist(), ignored

    def loss(self, vectors: Tensor, ignored: Tensor) -> Tensor:
        vectors = functional.normalize(vectors)
        scores = vectors[: len(ignored)] @ vectors.T / self.preset.temperature
        partners = torch.arange(len(ignored), device=vectors.device) ^ 1
        return functional.cross_entropy(scores.masked_fill(ignored, APART), partners)
