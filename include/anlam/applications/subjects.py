"""Whether two statements are about the same thing, by the rare words that they share."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from anlam.applications.clashes import Clash
from anlam.applications.statements import Statement

WEIGHTS = {
    "cosine": 2.9,
    "share of the shorter": 3.0,
    "shared weight": 3.1,
    "nearest": 1.6,
    "shared phrase": 1.5,
    "one condition": -0.8,
    "other parties": -2.7,
    "amount": -0.6,
}
"""A logistic regression's, on the contracts in tests/benchmarks/use_cases/contracts/dev."""
LEAST_SCORE, USUAL_STATEMENTS, PER_DOUBLING, MOST_DOUBLINGS = 6.5, 80, 0.8, 6
"""The more statements a document has, the more are alike by chance, and the more alike two must be."""
NEIGHBOURS, LEAST_COSINE, COMMON = 4, 0.3, 200
AMPLE_WEIGHT, ROWS_AT_ONCE = 15, 2048


class Subjects:
    def __init__(self, statements: list[Statement]) -> None:
        self.statements = statements
        counts = Counter(stem for each in statements for stem in sorted(each.stems))
        self._weights = {stem: math.log(1 + (len(statements) + 20) / count) for stem, count in counts.items()}
        doublings = math.log2(max(len(statements) / USUAL_STATEMENTS, 1))
        self._least = LEAST_SCORE + PER_DOUBLING * min(doublings, MOST_DOUBLINGS)
        cases = Counter((word.stem, word.is_name) for each in statements for word in each.words[1:])
        self._names = {stem for stem in counts if cases[stem, True] > cases[stem, False]}
        self._nearest: dict[Statement, Statement] = {}
        self._pairs = sorted(set(self._close_pairs()))

    def alike(self) -> Iterator[tuple[Statement, Statement]]:
        """The pairs of statements, of different sentences, that share enough to be looked at."""
        return ((self.statements[first], self.statements[second]) for first, second in self._pairs)

    def are_same(self, first: Statement, second: Statement, clash: Clash) -> bool:
        signs = self.signs(first, second, clash)
        return sum(WEIGHTS[name] * value for name, value in signs.items()) >= self._least

    def signs(self, first: Statement, second: Statement, clash: Clash) -> dict[str, float]:
        """Leaving aside the words in which they are opposed."""
        around = first.stems_around(clash.first), second.stems_around(clash.second)
        ones, others = ({*before, *after} for before, after in around)
        if not ones & others:
            return {}
        shared, *totals = (sum(self._weights[stem] for stem in each) for each in (ones & others, ones, others))
        phrases1, phrases2 = ({*pairwise(before), *pairwise(after)} for before, after in around)
        parties = {each.opening for each in (first, second) if each.opening and each.words[0].stem in self._names}
        return {
            "cosine": shared / math.sqrt(math.prod(totals)),
            "share of the shorter": shared / min(totals),
            "shared weight": min(shared / AMPLE_WEIGHT, 1),
            "nearest": (self._nearest.get(first) is second) + (self._nearest.get(second) is first),
            "shared phrase": bool(phrases1 & phrases2),
            "one condition": first.is_conditional(clash.first) != second.is_conditional(clash.second),
            "other parties": len(parties) > 1,
            "amount": clash.kind == "amount",
        }

    def _close_pairs(self) -> Iterator[tuple[int, int]]:
        """It notes each statement's nearest, which counts as close however little they share."""
        vectors, sentences = self._vectors(), np.array([each.sentence for each in self.statements])
        transposed = vectors.T.tocsr()
        for start in range(0, len(sentences), ROWS_AT_ONCE):
            block = vectors[start : start + ROWS_AT_ONCE] @ transposed
            for row, (low, high) in enumerate(pairwise(block.indptr), start):
                others = block.indices[low:high]
                cosines = block.data[low:high] * (sentences[others] != sentences[row])
                for rank, at in enumerate(np.lexsort((others, -cosines))[:NEIGHBOURS]):
                    if cosines[at] > (LEAST_COSINE if rank else 0):
                        self._nearest.setdefault(self.statements[row], self.statements[others[at]])
                        yield min(row, int(others[at])), max(row, int(others[at]))

    def _vectors(self) -> csr_array:
        """Without the commonest words of a long document, through which every statement would meet every other."""
        columns = {stem: number for number, stem in enumerate(self._weights)}
        cells = [(row, columns[stem]) for row, each in enumerate(self.statements) for stem in sorted(each.stems)]
        rows, stems = np.array(cells, int).reshape(-1, 2).T
        weights = np.fromiter(self._weights.values(), float)[stems]
        values, is_rare = np.sqrt(weights / np.bincount(rows, weights)[rows]), np.bincount(stems)[stems] <= COMMON
        return csr_array((values[is_rare], (rows[is_rare], stems[is_rare])), shape=(len(self.statements), len(columns)))
