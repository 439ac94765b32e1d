"""Drawing what a model is shown. The same pairs and seed give the same examples, which is how training resumes."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from anlam.training.pairs import ANTONYM, CO_HYPONYM, NO_PAIRS, NONE, SYNONYM, Pairs
from anlam.training.presets import Preset

SAME_TERM = 0.03  # of the synonyms: no corpus says that a term means what it means
NEIGHBOURS, MOST_ANCHORS, ANCHORS_AT_ONCE = 8, 20_000, 512


def draw(ends: np.ndarray, count: int, rng: Generator) -> np.ndarray:
    """Each pair once before any comes again, and either way round."""
    rounds = [rng.permutation(len(ends)) for _ in range(count // len(ends) + 1)]
    return rng.permuted(ends[np.concatenate(rounds)[:count]], axis=1)


def hard_negatives(pairs: Pairs, anchors: np.ndarray, preset: Preset, rng: Generator) -> np.ndarray:
    """As many for every batch, taken first for the anchors that have one."""
    found = [anchors[:0]]
    for label, share in zip((ANTONYM, CO_HYPONYM, NONE), preset.negatives, strict=True):
        if share and pairs.links[label].nnz:
            order = np.argsort(rng.random(len(anchors)) - (pairs.degrees(label, anchors) > 0))
            found.append(pairs.neighbours(label, anchors[order[: round(share * len(anchors) / 2)]], rng))
    return np.concatenate(found)


def false_negatives(pairs: Pairs, anchors: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """Which candidates are each anchor itself, or a known synonym of it."""
    return pairs.links[SYNONYM][anchors][:, candidates].toarray() | (anchors[:, None] == candidates)


def labelled_examples(
    pairs: Pairs,
    count: int,
    preset: Preset,
    negate: Callable[[str], str | None],
    rng: Generator,
    near: np.ndarray = NO_PAIRS.ends,
) -> Pairs:
    """The classifier's examples, in order. Their terms are those of `pairs`, followed by any that were made up."""
    terms, opposites = _negations(pairs, negate)
    pools = [pairs.of(label) for label in range(NONE)]
    pools.append(pairs.with_random_negatives(round(count * preset.unrelated) + 100, rng).of(NONE))
    shares = pairs.mix(preset.balance, preset.unrelated) * [len(pool) > 0 for pool in pools]
    labels = rng.choice(len(pools), count, p=shares / shares.sum())
    ends = np.zeros((count, 2), np.int32)
    for label in np.unique(labels):
        drawn = draw(pools[label], (labels == label).sum(), rng)
        drawn = _mix(drawn, _implied(pairs, label, len(drawn), rng), preset.implied[label], rng)
        if label == SYNONYM:
            drawn = _mix(drawn, drawn[:, [0, 0]], SAME_TERM, rng)
        if label == CO_HYPONYM:
            drawn = _mix(drawn, near, preset.near, rng)
        if label == ANTONYM:
            drawn = _mix(drawn, opposites, min(preset.negated, len(opposites) / len(pools[label])), rng)
        ends[labels == label] = drawn
    return Pairs(terms, ends, labels)


def near_pairs(pairs: Pairs, vectors: np.ndarray, rng: Generator) -> np.ndarray:
    """Terms that lie close, with no label and no synonym in common. Most are kinds of one thing."""
    anchors, count = rng.permutation(len(vectors))[:MOST_ANCHORS], min(NEIGHBOURS + 1, len(vectors))
    found = [pairs.ends[:0]]
    for start in range(0, len(anchors), ANCHORS_AT_ONCE):
        some = anchors[start : start + ANCHORS_AT_ONCE]
        nearest = np.argpartition(-vectors[some] @ vectors.T, count - 1)[:, :count]
        found.append(np.column_stack([some.repeat(count), nearest.ravel()]))
    ends, synonyms = np.concatenate(found), pairs.links[SYNONYM]
    return ends[pairs.is_new(ends) & ((synonyms[ends[:, 0]] * synonyms[ends[:, 1]]).sum(1) == 0)]


def _mix(ends: np.ndarray, others: np.ndarray, share: float, rng: Generator) -> np.ndarray:
    if len(others):
        places = rng.random(len(ends)) < share
        ends[places] = draw(others, int(places.sum()), rng)
    return ends


def _implied(pairs: Pairs, label: int, count: int, rng: Generator) -> np.ndarray:
    """Unlabelled pairs that differ from one with this label by a synonym. Drawn, as all of them may be too many."""
    ends = np.concatenate([pairs.of(label), pairs.of(label)[:, ::-1]])
    weights = pairs.degrees(SYNONYM, ends[:, 0])
    if not weights.any():
        return ends[:0]
    drawn = rng.choice(ends, count, p=weights / weights.sum())
    drawn[:, 0] = pairs.neighbours(SYNONYM, drawn[:, 0], rng)
    return drawn[pairs.is_new(drawn)]


def _negations(pairs: Pairs, negate: Callable[[str], str | None]) -> tuple[list[str], np.ndarray]:
    """A term's negation opposes the term and its synonyms."""
    numbers = {term: number for number, term in enumerate(pairs.terms)}
    negations = np.full(len(numbers), -1)
    for term in np.unique(pairs.of(SYNONYM)):
        if opposite := negate(pairs.terms[term]):
            negations[term] = numbers.setdefault(opposite, len(numbers))
    ends = np.concatenate([pairs.of(SYNONYM)[:, sides] for sides in ([0, 1], [1, 0], [0, 0], [1, 1])])
    ends[:, 0] = negations[ends[:, 0]]
    ends = np.unique(ends[ends[:, 0] >= 0], axis=0)
    terms = list(numbers)
    return terms, ends[Pairs(terms, pairs.ends, pairs.labels).is_new(ends)]
