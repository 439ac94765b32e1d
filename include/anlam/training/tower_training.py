"""Training two towers. That takes seconds, so it is done again, twice as long, for as long as unseen terms allow."""

import logging
import math
import random
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from anlam.training.calibration import Calibration, calibrate
from anlam.training.embedder import open_encoder
from anlam.training.encoder import mean_by_owner
from anlam.training.examples import labelled_examples, near_pairs
from anlam.training.hardware import best_device
from anlam.training.loop import Objective, fit
from anlam.training.packing import pack
from anlam.training.pairs import CO_HYPONYM, NONE, Pairs
from anlam.training.presets import Preset
from anlam.training.replay import ROWS_MULTIPLE
from anlam.training.setup import TrainingInput, save
from anlam.training.tokens import tokenize
from anlam.training.towers import Head, assemble, mean_vectors
from anlam.training.vocabulary import TunedRows
from anlam.training.word_table import UNKNOWN, WordTable

log = logging.getLogger(__name__)

DOUBLINGS = 2
TOLERANCE = 1.05  # of the least loss on unseen terms: longer training also learns the given pairs better
UNCHANGED = 0.5  # the share of words that are shown as an unseen one would be, without what they have learnt
UNREADABLE = 0.005  # of the examples: two words in a foreign script are one token, and yet no synonyms


def train_towers(given: TrainingInput, folder: Path) -> dict[str, Any]:
    terms = [*given.pairs.terms, *given.unseen.terms, *given.words]
    terms += filter(None, map(given.negate, given.pairs.terms))
    layers = 1 if given.base == given.rules.for_towers else given.preset.layers
    table = WordTable(terms, open_encoder(given.base, layers).embed_words, given.rules)
    near = _near(table, given.pairs)
    if given.tuned:
        towers = Towers(table, given, near, replace(given.preset, epochs=given.tuned["preset"]["epochs"]))
        calibration = Calibration(**given.tuned["calibration"])
    else:
        towers, calibration = _longest_sound(table, given, near)
    calibration.apply(towers.head.out, towers.examples.labels)
    model = assemble(table.tokenizer, towers.vectors, towers.head, given.rules.language)
    return save(model, folder, given, towers.preset, towers.statistics, calibration=calibration._asdict())


def _longest_sound(table: WordTable, given: TrainingInput, near: np.ndarray) -> tuple["Towers", Calibration]:
    least, tried, given = math.inf, [], replace(given, unseen=_with_near(table, given.unseen))
    for halvings in range(DOUBLINGS * given.preset.may_stop, -1, -1):
        towers = Towers(table, given, near, replace(given.preset, epochs=given.preset.epochs / 2**halvings))
        calibration = calibrate(towers.logits, given)
        log.info("After %g epochs, the loss on unseen terms is %.3f", towers.preset.epochs, calibration.loss)
        if calibration.loss > TOLERANCE * (least := min(least, calibration.loss)):
            break
        tried.append((towers, calibration))
    return tried[-1]


def _near(table: WordTable, pairs: Pairs) -> np.ndarray:
    if not len(pairs.of(CO_HYPONYM)):
        return pairs.ends[:0]
    vectors = mean_vectors(table.vectors, tokenize(table.tokenizer, pairs.terms, marks=False))
    return near_pairs(pairs, functional.normalize(vectors).numpy(), np.random.default_rng(0))


def _with_near(table: WordTable, pairs: Pairs) -> Pairs:
    """As many as there are co-hyponyms, or the model would be too sure that neighbours are synonyms."""
    near = np.random.default_rng(0).permutation(_near(table, pairs))[: len(pairs.of(CO_HYPONYM))]
    return Pairs(
        pairs.terms, np.concatenate([pairs.ends, near]), np.append(pairs.labels, [CO_HYPONYM] * len(near)).astype(int)
    )


class Towers(nn.Module):
    """Trained as it is made."""

    def __init__(self, table: WordTable, given: TrainingInput, near: np.ndarray, preset: Preset) -> None:
        super().__init__()
        torch.manual_seed(preset.seed)
        self.table, self.preset = table, preset.fitted(len(given.pairs), 1)
        steps, rng = self.preset.steps(len(given.pairs)), np.random.default_rng(preset.seed)
        count = steps * self.preset.batch_size
        self.examples = labelled_examples(given.pairs, count, preset, given.negate, rng, near)
        self.tokens = tokenize(table.tokenizer, self.examples.terms, marks=False)
        self.as_if_unknown = cache(table.as_if_unknown)
        self.words = TunedRows(table.vectors.to(best_device()), self.tokens, preset.vocabulary_gain)
        self.head = Head(table.vectors.shape[1]).to(best_device())
        self.statistics = fit(self, Objective(steps, self._batch, self._loss), self.preset, None)
        self.vectors = functional.layer_norm(self.words.merged(), table.vectors.shape[1:], eps=1e-12)

    @torch.no_grad()
    def logits(self, pairs: Sequence[tuple[str, str]]) -> Tensor:
        sides = (tokenize(self.table.tokenizer, [pair[side] for pair in pairs], marks=False) for side in (0, 1))
        return self.head(*(mean_vectors(self.vectors, tokens) for tokens in sides)).cpu()

    def _batch(self, step: int) -> list[np.ndarray]:
        size, rng = self.preset.batch_size, random.Random(f"{self.preset.seed} {step}")
        ends, labels = (rows[step * size : (step + 1) * size] for rows in (self.examples.ends, self.examples.labels))
        sequences = [self._varied(self.tokens[term], rng) for term in ends.T.flatten().tolist()]
        for row in np.flatnonzero(labels == NONE).tolist():
            if rng.random() < UNREADABLE:
                sequences[row] = sequences[size + row] = [self.table.numbers[UNKNOWN]]
        return [pack(sequences, ROWS_MULTIPLE[best_device().type]), labels]

    def _varied(self, tokens: list[int], rng: random.Random) -> list[int]:
        chance = self.preset.splitting
        return [each for token in tokens for each in (self.as_if_unknown(token) if rng.random() < chance else [token])]

    def _loss(self, packed: Tensor, labels: Tensor) -> Tensor:
        tokens, _, owners = packed.flatten(1)
        is_changed = (torch.rand(len(labels) + 1, 1, device=tokens.device) > UNCHANGED)[owners % len(labels)]
        words = self.words.table[tokens] + is_changed * self.words.change(tokens)
        vectors = mean_by_owner(functional.layer_norm(words, words.shape[1:]), owners, 2 * len(labels))
        vectors = vectors + self.preset.noise * torch.randn_like(vectors)
        return functional.cross_entropy(self.head(*vectors.chunk(2)), labels)
