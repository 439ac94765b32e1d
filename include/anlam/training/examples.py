"""Drawing what a model is shown. The same pairs and seed give the same examples, which is how training resumes."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from anlam.training.pairs import ANTONYM, CO_HYPONYM, NONE, SYNONYM, Pairs
from anlam.training.presets import Preset

SAME_TERM = 0.03  # of the synonyms: no corpus says that a term means what it means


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
    pairs: Pairs, count: int, preset: Preset, negate: Callable[[str], str | None], rng: Generator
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
            drawn = _mix(drawn, _same_head(pairs, len(drawn), rng), preset.same_head, rng)
        if label == ANTONYM:
            drawn = _mix(drawn, opposites, min(preset.negated, len(opposites) / len(pools[label])), rng)
        ends[labels == label] = drawn
    return Pairs(terms, ends, labels)


def _same_head(pairs: Pairs, count: int, rng: Generator) -> np.ndarray:
    """Unlabelled phrases that end in the same word mostly name kinds of one thing, unless very many do."""
    phrases = np.array([number for number, term in enumerate(pairs.terms) if " " in term], np.int32)
    heads = [pairs.terms[phrase].rpartition(" ")[2] for phrase in phrases]
    _, families, sizes = np.unique(heads, return_inverse=True, return_counts=True)
    if not (weights := np.sqrt(sizes - 1)).any():
        return pairs.ends[:0]
    drawn = rng.choice(len(sizes), (count, 1), p=weights / weights.sum())
    places = (sizes.cumsum() - sizes)[drawn] + rng.integers(sizes[drawn], size=(count, 2))
    ends = phrases[np.argsort(families, kind="stable")][places]
    return ends[pairs.is_new(ends)]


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
