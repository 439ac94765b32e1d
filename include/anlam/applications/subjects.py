"""Whether two statements are about the same thing, by the rare words that they share."""

import math
from collections import Counter
from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array, triu

from anlam.applications.statements import Statement
from anlam.language.matching import Occurrence

LEAST_LIKENESS, USUAL_STATEMENTS, PER_DOUBLING = 0.47, 80, 0.06
"""The more statements a document has, the more are alike by chance, and the more alike two must be."""
SAME_NEIGHBOURS, ONE_CONDITION, OTHER_ACTS = 0.25, 0.2, 0.17
"""Added if the same words stand beside the opposed ones. Taken off for a one-sided condition, and for other verbs."""
ROWS_AT_ONCE = 512


class Subjects:
    def __init__(self, statements: list[Statement]) -> None:
        self.statements = statements
        counts = Counter(stem for each in statements for stem in each.stems)
        self._weights = {stem: math.log(1 + (len(statements) + 20) / count) for stem, count in counts.items()}
        self._least = LEAST_LIKENESS + PER_DOUBLING * math.log2(max(len(statements) / USUAL_STATEMENTS, 1))
        cases = Counter((word.stem, word.is_name) for each in statements for word in each.words[1:])
        self._names = {stem for stem in counts if cases[stem, True] > cases[stem, False]}

    def alike(self) -> Iterator[tuple[Statement, Statement]]:
        """The pairs of statements, of different sentences, that share enough to be looked at."""
        columns = {stem: number for number, stem in enumerate(self._weights)}
        cells = [(row, columns[stem]) for row, each in enumerate(self.statements) for stem in each.stems]
        rows, stems = np.array(cells, int).reshape(-1, 2).T
        roots = np.sqrt(np.fromiter(self._weights.values(), float))[stems]
        matrix = csr_array((roots, (rows, stems)), shape=(len(self.statements), len(columns)))
        totals = (matrix * matrix).sum(axis=1)
        for start in range(0, len(totals), ROWS_AT_ONCE):
            shared = triu(matrix[start : start + ROWS_AT_ONCE] @ matrix.T, start + 1).tocoo()
            first, second = shared.row + start, shared.col
            is_close = shared.data >= (self._least - SAME_NEIGHBOURS) * np.sqrt(totals[first] * totals[second]) * 0.8
            for one, other in sorted(zip(first[is_close].tolist(), second[is_close].tolist(), strict=True)):
                if self.statements[one].sentence != self.statements[other].sentence:
                    yield self.statements[one], self.statements[other]

    def are_same(self, first: Statement, one: Occurrence, second: Statement, other: Occurrence) -> bool:
        """Leaving aside `one` and `other`, the words in which they are opposed."""
        around = first.stems_around(one), second.stems_around(other)
        ones, others = ({*before, *after} for before, after in around)
        if not ones & others or len({self._party(first), self._party(second)} - {""}) > 1:
            return False
        shared, total1, total2 = (sum(self._weights[stem] for stem in each) for each in (ones & others, ones, others))
        likeness = shared / math.sqrt(total1 * total2)
        likeness += SAME_NEIGHBOURS * (not _neighbours(*around[0]).isdisjoint(_neighbours(*around[1])))
        likeness -= ONE_CONDITION * (first.is_conditional(one) != second.is_conditional(other))
        # Two periods for two acts are no contradiction. A statement that ends in its amount names no act.
        acts = [after[-1] for _, after in around if after]
        likeness -= OTHER_ACTS * (len(acts) == 2 and ones.isdisjoint(acts[1:]) and others.isdisjoint(acts[:1]))
        return likeness >= self._least

    def _party(self, statement: Statement) -> str:
        return statement.opening if statement.words[0].stem in self._names else ""


def _neighbours(before: list[str], after: list[str]) -> set[tuple[str, ...]]:
    """The two words on either side, and the next one alone unless it is the verb: it names what is counted."""
    pairs = {tuple(words) for words in (before[-2:], after[:2]) if len(words) == 2}
    return pairs | ({(after[0],)} if len(after) > 1 else set())
