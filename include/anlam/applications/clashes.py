"""The words in which two statements are opposed: antonyms, a negation, or different amounts."""

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import Literal, NamedTuple

from anlam.applications.guesses import Basis, guess_antonyms
from anlam.applications.statements import Statement, Word
from anlam.applications.thesaurus import Thesaurus
from anlam.language import knowledge_of
from anlam.language.matching import Occurrence

Kind = Literal["antonym", "negation", "amount"]
SCALE = 4
"""Periods further apart than this are for different things."""


class Clash(NamedTuple):
    kind: Kind
    first: Occurrence
    second: Occurrence
    basis: Basis = "corpus"


class ClashFinder:
    def __init__(self, text: str, thesaurus: Thesaurus, *, ask_model: bool) -> None:
        self.text, self.thesaurus, self.ask_model = text, thesaurus, ask_model
        self._grammar = knowledge_of(thesaurus.language.code).grammar
        self._beginnings = [pair.split() for pair in sorted(thesaurus.language.words.get("opposed_beginnings", ()))]
        self._begun = cache(self._beginnings_of)
        self._terms, self._opposites = cache(self._terms_of), cache(self._opposites_of)

    def between(self, first: Statement, second: Statement) -> Iterator[Clash]:
        yield from self._antonyms(first, second)
        yield from self._negation(first, second)
        yield from self._amounts(first, second)
        if self.ask_model:
            yield from self._guessed_antonyms(first, second)

    def _antonyms(self, first: Statement, second: Statement) -> Iterator[Clash]:
        """A statement that has both sides only tells them apart. A denial turns one side into the other."""
        ones, others = self._terms(first), self._terms(second)
        for key, one in ones.items():
            for other in (others[each] for each in sorted(self._opposites(key) & others.keys())):
                if key not in others and other.key not in ones and first.is_denied(one) == second.is_denied(other):
                    yield Clash("antonym", one, other)

    def _negation(self, first: Statement, second: Statement) -> Iterator[Clash]:
        denied, affirmed = (first, second) if first.denial else (second, first)
        if denied.denial and not affirmed.denial:
            predicate = denied.words[-1]
            for word in affirmed.words[-2:]:
                if word.stem == predicate.stem and not self._opposites(self._base(word)) & {self._base(predicate)}:
                    sides = (
                        self._as_written(predicate.start, max(predicate.end, denied.denial.end)),
                        _of(word, word.key),
                    )
                    yield Clash("negation", *(sides if denied is first else sides[::-1]))

    def _amounts(self, first: Statement, second: Statement) -> Iterator[Clash]:
        ones, others = ({each[:2] for each in statement.quantities} for statement in (first, second))
        for one, other in product(first.quantities, second.quantities):
            is_comparable = one.unit != "day" or max(one.value, other.value) <= SCALE * min(one.value, other.value)
            if one.unit == other.unit and is_comparable and one[:2] not in others and other[:2] not in ones:
                yield Clash("amount", self._as_written(one.start, one.end), self._as_written(other.start, other.end))

    def _guessed_antonyms(self, first: Statement, second: Statement) -> Iterator[Clash]:
        """Only of statements that differ in nothing but their last words."""
        (*before1, one), (*before2, other) = first.words, second.words
        has_one_subject = before1 and {word.stem for word in before1} == {word.stem for word in before2}
        if has_one_subject and one.stem != other.stem and bool(first.denial) == bool(second.denial):
            for key1, key2 in guess_antonyms([(self._base(one), self._base(other))], self.thesaurus):
                yield Clash("antonym", _of(one, key1), _of(other, key2), "model")

    def _terms_of(self, statement: Statement) -> dict[str, Occurrence]:
        """The terms that have an antonym, and each word by itself: belirsiz süreli, belirsiz."""
        found = self.thesaurus.opposed_terms.in_text(self.text[statement.start : statement.end])
        terms = [Occurrence(key, statement.start + start, statement.start + end) for key, start, end in found]
        words = [_of(word, key) for word in reversed(statement.words) for key in (word.key, self._base(word))]
        said = [*statement.words, *filter(None, [statement.denial, statement.condition])]  # yasaktır, dışında
        begun = [_of(word, each) for word in said for each in self._begun(word.key)]
        return {term.key: term for term in begun + words + terms}

    def _beginnings_of(self, key: str) -> list[str]:
        return [each for pair in self._beginnings for each in pair if key.startswith(each)]

    def _base(self, word: Word) -> str:
        return next(iter(self.thesaurus.language.head_forms(word.key, False)), word.key)

    def _opposites_of(self, key: str) -> set[str]:
        by_affix = {other for other, _ in self._grammar.negations(key)} if " " not in key else set()
        return (
            set(self.thesaurus.contraries[key])
            | by_affix
            | {other for pair in self._beginnings if key in pair for other in pair if other != key}
        )

    def _as_written(self, start: int, end: int) -> Occurrence:
        return Occurrence(self.thesaurus.language.lower(" ".join(self.text[start:end].split())), start, end)


def _of(word: Word, key: str) -> Occurrence:
    return Occurrence(key, word.start, word.end)
