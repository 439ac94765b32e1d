"""Labelled pairs, as a graph over numbered terms."""

import logging
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy.sparse import csr_array

from anlam.errors import AnlamError
from anlam.records import RELATIONS, UNRELATED

log = logging.getLogger(__name__)

LABELS: tuple[str, ...] = (*RELATIONS, UNRELATED)
SYNONYM, ANTONYM, CO_HYPONYM, NONE = range(len(LABELS))
LABEL_NAMES = {"id2label": dict(enumerate(LABELS)), "label2id": {label: at for at, label in enumerate(LABELS)}}


@dataclass(frozen=True)
class Pairs:
    terms: list[str]
    ends: np.ndarray
    """The numbers of each pair's two terms."""
    labels: np.ndarray

    def __len__(self) -> int:
        return len(self.labels)

    def where(self, chosen: np.ndarray) -> "Pairs":
        return Pairs(self.terms, self.ends[chosen], self.labels[chosen])

    def among(self, terms: list[str]) -> "Pairs":
        """The pairs of these terms alone, numbered as they are."""
        numbers = {term: number for number, term in enumerate(terms)}
        ends = np.array([numbers.get(term, -1) for term in self.terms], np.int32)[self.ends]
        return Pairs(terms, ends, self.labels).where((ends >= 0).all(axis=1))

    def of(self, label: int) -> np.ndarray:
        return self.ends[self.labels == label]

    def mix(self, balance: float, unrelated: float) -> np.ndarray:
        """A share for each label. A relation's goes with its count to the power of `balance`, so rare ones gain."""
        counts = np.bincount(self.labels, minlength=len(LABELS))[:NONE]
        weights = (counts > 0) * counts.astype(float) ** balance
        return np.append(weights / weights.sum() * (1 - unrelated), unrelated)

    def spelt(self) -> list[tuple[str, str]]:
        return [(self.terms[first], self.terms[second]) for first, second in self.ends.tolist()]

    @cached_property
    def used(self) -> np.ndarray:
        return np.unique(self.ends)

    @cached_property
    def links(self) -> list[csr_array]:
        """For each label, who has it with whom."""
        both_ways = (np.concatenate([self.of(label), self.of(label)[:, ::-1]]).T for label in range(len(LABELS)))
        shape = (len(self.terms), len(self.terms))
        return [csr_array((np.ones(len(rows), bool), (rows, columns)), shape=shape) for rows, columns in both_ways]

    def degrees(self, label: int, terms: np.ndarray) -> np.ndarray:
        starts = self.links[label].indptr
        return starts[terms + 1] - starts[terms]

    def neighbours(self, label: int, terms: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """One for each term. A term that has none stands for itself."""
        links, degrees, found = self.links[label], self.degrees(label, terms), terms.copy()
        linked = degrees > 0
        found[linked] = links.indices[links.indptr[terms[linked]] + rng.integers(degrees[linked])]
        return found

    def is_new(self, ends: np.ndarray) -> np.ndarray:
        """Whether each pair is of two different terms, and has no label."""
        codes, known = (np.sort(rows).astype(np.int64) @ [len(self.terms), 1] for rows in (ends, self.ends))
        return (ends[:, 0] != ends[:, 1]) & ~np.isin(codes, known)

    def with_random_negatives(self, count: int, rng: np.random.Generator) -> "Pairs":
        """Adds up to `count` unrelated pairs: two terms drawn at random nearly always are."""
        drawn = rng.choice(self.used, (count, 2)) if len(self) else self.ends
        drawn = drawn[self.is_new(drawn)]
        return Pairs(self.terms, np.concatenate([self.ends, drawn]), np.append(self.labels, np.full(len(drawn), NONE)))

    def compact(self) -> "Pairs":
        return self.among([self.terms[term] for term in self.used])

    def hold_out(self, each: int, max_loss: float, rng: np.random.Generator) -> tuple["Pairs", "Pairs"]:
        """Pairs to train on, and up to `each` of every label whose terms they lack, at a cost that no label minds."""
        by_label = [rng.permutation(np.flatnonzero(self.labels == label)) for label in range(len(LABELS))]
        rate = max_loss / 2
        while True:
            chosen = np.concatenate([rows[: min(each, int(len(rows) * rate))] for rows in by_label])
            lost = np.logical_or(*np.isin(self.ends, self.ends[chosen]).T)
            if all(lost[rows].sum() <= max_loss * len(rows) for rows in by_label):
                return self.where(~lost).compact(), self.where(chosen).compact()
            rate *= 0.8


def number_records(records: Iterable[Mapping[str, str]], key: Callable[[str], str]) -> Pairs:
    key = cache(key)
    spell = cache(lambda relation: re.sub(r"^co[\W_]*", "co-", relation.strip().lower()))
    return number_pairs((key(row["term1"]), key(row["term2"]), spell(row["relation"])) for row in records)


def number_pairs(labelled: Iterable[tuple[str, str, str]]) -> Pairs:
    """From keys and relations. Neither the order of the pairs nor that of their terms makes a difference."""
    claims: dict[tuple[str, str], str | None] = {}
    for number, (first, second, relation) in enumerate(labelled, 1):
        if relation not in LABELS:
            raise AnlamError(f"pair {number} has the relation {relation!r}: use one of {', '.join(LABELS)}")
        pair = (first, second) if first < second else (second, first)
        is_sound = pair[0] and first != second and claims.get(pair, relation) == relation
        claims[pair] = relation if is_sound else None
    if unsound := [pair for pair, relation in claims.items() if relation is None]:
        log.warning("Left out %s pairs with two relations or without two terms, such as %s", len(unsound), unsound[0])
    terms = sorted({term for pair, relation in claims.items() if relation for term in pair})
    numbers = {term: number for number, term in enumerate(terms)}
    found = [(numbers[a], numbers[b], LABELS.index(relation)) for (a, b), relation in claims.items() if relation]
    rows = np.array(found, np.int32).reshape(-1, 3)
    rows = rows[np.lexsort(rows.T)]
    return Pairs(terms, rows[:, :2], rows[:, 2])


NO_PAIRS = number_pairs([])
