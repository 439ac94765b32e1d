"""How good a model's answers are."""

import numpy as np
from sklearn.utils.extmath import safe_sparse_dot

from anlam.training.pairs import LABELS, SYNONYM, Pairs

CONFIDENCE_BINS = 10
QUERIES_AT_ONCE = 512


def macro_f1(labels: np.ndarray, answers: np.ndarray) -> float:
    """Over the labels that occur. Any other answer is simply wrong."""
    right, given, wanted = (
        np.bincount(each, minlength=len(LABELS)) for each in (labels[labels == answers], answers, labels)
    )
    return float((2 * right[wanted > 0] / (given + wanted)[wanted > 0]).mean()) if len(labels) else 0.0


def calibration_error(labels: np.ndarray, probabilities: np.ndarray) -> float:
    """How far confidence is from accuracy, on average over pairs of like confidence."""
    confidence = probabilities.max(1)
    gaps = np.bincount((confidence * CONFIDENCE_BINS).astype(int), confidence - (probabilities.argmax(1) == labels))
    return float(np.abs(gaps).sum() / len(labels))


def synonym_ranks(pairs: Pairs, vectors: np.ndarray) -> dict[int, int]:
    """For each term with a synonym, the place of the nearest one among all other terms. A tie counts against it."""
    asked = np.unique(pairs.of(SYNONYM))
    ranks: list[int] = []
    for start in range(0, len(asked), QUERIES_AT_ONCE):
        some = asked[start : start + QUERIES_AT_ONCE]
        scores, is_synonym = (
            safe_sparse_dot(vectors[some], vectors.T, dense_output=True),
            pairs.links[SYNONYM][some].toarray(),
        )
        scores[np.arange(len(some)), some] = -np.inf
        best = scores.max(1, where=is_synonym, initial=-np.inf, keepdims=True)
        ranks += (1 + (~(scores < best) & ~is_synonym).sum(1)).tolist()
    return dict(zip(asked.tolist(), ranks, strict=True))


def top(places: int, ranks: dict[int, int]) -> float:
    return sum(rank <= places for rank in ranks.values()) / max(len(ranks), 1)
