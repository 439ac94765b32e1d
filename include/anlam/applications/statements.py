"""A document as clauses, each reduced to what it is about and what it says of that."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from anlam.applications.quantities import Quantity, QuantityReader
from anlam.language import stop_words
from anlam.language.matching import Occurrence
from anlam.language.rules import RuleLanguage
from anlam.readers.documents import unwrapped

SENTENCE = re.compile(r"(?:[^.:!?\n]|[.:](?=\S)|(?<=\b\w)\.|(?<=\d)\.(?= [^\W\dA-ZÇĞİÖŞÜ]))+")
WORD = re.compile(r"([^\W\d_]+)(?:['’][^\W\d_]+)?")
ASIDE = re.compile(r"\([^()\n]*\)|^[^\w\n]*(?:\w+ )?\d[\d.]* ?[-–—)](?!\d)|^\d\d?\.\d\d?\b", re.MULTILINE)
"""What stands in brackets, and an article's number."""
NEXT = re.compile(r"[\s\d]*([,;]|\w+|$)")


class Word(NamedTuple):
    key: str
    stem: str
    start: int
    end: int
    is_name: bool
    """Capitalised within a sentence, as the parties and defined terms of a contract are."""


@dataclass(eq=False)
class Statement:
    sentence: int
    opening: str
    """The capitalised words with which its sentence begins, if they have no case ending: perhaps a party."""
    start: int
    end: int = 0
    words: list[Word] = field(default_factory=list)
    """Those that carry meaning."""
    quantities: list[Quantity] = field(default_factory=list)
    denial: Word | None = None
    condition: Word | None = None
    """The first word of its sentence that makes it hold only in some case."""

    @property
    def stems(self) -> set[str]:
        return {word.stem for word in self.words}

    def stems_around(self, term: Occurrence) -> tuple[list[str], list[str]]:
        before = [word.stem for word in self.words if word.end <= term.start]
        return before, [word.stem for word in self.words if word.start >= term.end]

    def is_conditional(self, term: Occurrence) -> bool:
        return self.condition is not None and self.condition.end <= term.start

    def is_denied(self, term: Occurrence) -> bool:
        """A denial falls on the last word."""
        return self.denial is not None and term.start < self.words[-1].end <= term.end


class StatementReader:
    def __init__(self, language: RuleLanguage) -> None:
        self.language, self._quantities = language, QuantityReader(language.words)
        self._lower, self._stem, self._verb = cache(language.lower), cache(language.stem), cache(language.verb)
        names = ("denials", "conditions", "clause_ends", "light_stems", "conjunctions")
        lists = (language.words.get(name, frozenset()) for name in names)
        self._denials, self._conditions, self._ends, self._light, self._conjunctions = lists
        self._fillers = stop_words(language.code) | self._denials | self._conditions | self._ends

    def read(self, text: str) -> list[Statement]:
        """Headings state nothing."""
        flowing = ASIDE.sub(lambda aside: " " * len(aside[0]), unwrapped(text))  # of the same length
        sentences = (each for each in SENTENCE.finditer(flowing) if not (each[0].istitle() or each[0].isupper()))
        return [each for number, found in enumerate(sentences) for each in self._clauses(number, found) if each.words]

    def _clauses(self, number: int, sentence: re.Match[str]) -> Iterator[Statement]:
        lower = self.language.lower(sentence[0])
        quantities = list(self._quantities.read(lower, sentence.start())) if len(lower) == len(sentence[0]) else []
        counted = {place for each in quantities for place in range(each.start, each.end)}
        found = list(WORD.finditer(sentence.string, *sentence.span()))
        statement = Statement(number, self._opening(found), sentence.start())
        for typed in found:
            key = self._lower(typed[1])
            word = Word(key, self._stem(key), *typed.span(), typed is not found[0] and typed[1].istitle())
            role, following = self._verb(key), NEXT.match(sentence.string, word.end, sentence.end())
            joint = following[1] if following else None
            is_verb_before_joint = role in ("affirms", "denies") and (joint == "," or joint in self._conjunctions)
            closes = typed is found[-1] or joint == ";" or is_verb_before_joint or key in self._ends
            if key in self._denials or role == "refrains" or (role == "denies" and closes):
                statement.denial = None if statement.denial else word
            if role == "supposes" or key in self._conditions:
                statement.condition = statement.condition or word
            if not (key in self._fillers or word.start in counted or word.stem in self._light):
                statement.words.append(word)
            if closes:
                statement.end = sentence.end() if typed is found[-1] else word.end
                statement.quantities = [each for each in quantities if statement.start <= each.start < statement.end]
                yield statement
                condition = None if joint == ";" else statement.condition
                statement = Statement(number, statement.opening, statement.end + 1, condition=condition)

    def _opening(self, words: list[re.Match[str]]) -> str:
        """A comma ends it: Banka, Borçludan."""
        run = list(takewhile(lambda word: word[0].istitle(), words))
        key = self.language.lower(run[0].string[run[0].start() : run[-1].end()].partition(",")[0]) if run else ""
        return key if key and self.language.without_case(key) == key else ""
