"""How good a model's answers are."""

from dataclasses import dataclass

import numpy as np

from anlam.training.pairs import LABELS, SYNONYM, Pairs

CONFIDENCE_BINS = 10
QUERIES_AT_ONCE = 512


@dataclass(frozen=True)
class Confusion:
    counts: np.ndarray
    """The true label by row, the answer by column."""

    @classmethod
    def of(cls, labels: np.ndarray, answers: np.ndarray) -> "Confusion":
        cells = np.bincount(labels * len(LABELS) + answers, minlength=len(LABELS) ** 2)
        return cls(cells.reshape(len(LABELS), -1))

    @property
    def precision(self) -> np.ndarray:
        return self.counts.diagonal() / self.counts.sum(0).clip(1)

    @property
    def recall(self) -> np.ndarray:
        return self.counts.diagonal() / self.counts.sum(1).clip(1)

    @property
    def f1(self) -> np.ndarray:
        return 2 * self.counts.diagonal() / (self.counts.sum(0) + self.counts.sum(1)).clip(1)

    @property
    def macro_f1(self) -> float:
        """Over the labels that occur. Any other answer is simply wrong."""
        return float(self.f1.sum() / max(self.counts.any(1).sum(), 1))


def calibration_error(labels: np.ndarray, chances: np.ndarray) -> float:
    """How far confidence is from accuracy, on average over pairs of like confidence."""
    confidence = chances.max(1)
    gaps = np.bincount((confidence * CONFIDENCE_BINS).astype(int), confidence - (chances.argmax(1) == labels))
    return float(np.abs(gaps).sum() / len(labels))


def synonym_ranks(pairs: Pairs, vectors: np.ndarray) -> dict[int, int]:
    """For each term with a synonym, the place of the nearest one among all other terms. A tie counts against it."""
    asked = np.unique(pairs.of(SYNONYM))
    ranks: list[int] = []
    for start in range(0, len(asked), QUERIES_AT_ONCE):
        some = asked[start : start + QUERIES_AT_ONCE]
        scores, is_synonym = vectors[some] @ vectors.T, pairs.links[SYNONYM][some].toarray()
        scores[np.arange(len(some)), some] = -np.inf
        best = scores.max(1, where=is_synonym, initial=-np.inf, keepdims=True)
        ranks += (1 + (~(scores < best) & ~is_synonym).sum(1)).tolist()
    return dict(zip(asked.tolist(), ranks, strict=True))


def top(places: int, ranks: dict[int, int]) -> float:
    return sum(rank <= places for rank in ranks.values()) / max(len(ranks), 1)
