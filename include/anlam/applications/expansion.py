"""A query with the wording that the documents use, in Lucene syntax."""

import re
from collections.abc import Iterator
from itertools import groupby

from anlam.applications.current import Config, open_thesaurus
from anlam.applications.guesses import can_guess_synonyms, guess_synonyms
from anlam.applications.thesaurus import Thesaurus
from anlam.errors import AnlamError
from anlam.language.matching import Occurrence
from anlam.language.spelling import plain

OPERATORS = {"AND", "OR", "NOT", "TO"}
WORD = re.compile(r"\S+")
WEIGHT = 0.8
"""Of what is added for a term, against what was typed. Several additions share it."""
MOST_ADDED = 3
KEYWORDS = 4
"""A query with more words says enough by itself, so what is added weighs less."""


def expand(query: str, config: Config = None, *, models: bool = True, release: str | None = None) -> str:
    return Query(query, open_thesaurus(config, release), models=models).expanded()


class Query:
    """It is text: nothing in it is taken for an operator."""

    def __init__(self, text: str, thesaurus: Thesaurus, *, models: bool) -> None:
        if not any(map(str.isalnum, text)):
            raise AnlamError("the query has no words")
        self.text, self.thesaurus, self.known = text, thesaurus, _known_terms(text, thesaurus)
        may_guess = models and can_guess_synonyms(thesaurus)
        self.unknown = list(_unknown_terms(text, self.known, thesaurus)) if may_guess else []
        """What the models will be asked about."""

    def expanded(self) -> str:
        query, thesaurus = self.text, self.thesaurus
        guessed = guess_synonyms({term.key for term in self.unknown}, thesaurus)
        barred = {key for term in self.known for key in (term.key, *thesaurus.opposites[term.key])}
        weight, clauses, position = WEIGHT * min(1, KEYWORDS / len(query.split())), [], 0
        for key, start, end in sorted(self.known + self.unknown, key=lambda term: term.start):
            offered = guessed.get(key) or dict(line.split("\t") for line in thesaurus.expansions[key])
            added = [term for other, term in offered.items() if other not in barred and _is_safe(key, other, thesaurus)]
            best = list(filter(_words, added))[:MOST_ADDED]
            weighted = [clause for term in best for clause in _weighted(term, weight / len(best) ** 0.5)]
            typed = _respelled(query[start:end], key, thesaurus)
            if weighted or typed != _words(query[start:end]):
                clauses += _words(query[position:start])
                clauses += [f"({' OR '.join([_group(typed), *weighted])})"] if weighted else typed
                position = end
        return " ".join([*clauses, *_words(query[position:])])


def _known_terms(query: str, thesaurus: Thesaurus) -> list[Occurrence]:
    """The longest term wins, and stays whole. But a glossary speaks for a part of one that is not the law's."""
    terms = [term for term in thesaurus.terms.in_query(query) if term.key not in thesaurus.stop_words]
    for listed in thesaurus.listed_wordings.in_query(query):
        touched = [term for term in terms if term.start < listed.end and listed.start < term.end]
        # Old statutes have whole phrases in former words, and tables have them with abbreviations.
        (kind,) = thesaurus.listed[listed.key]
        whole = thesaurus.statutory if kind == "alias" else thesaurus.preferred if kind != "abbreviation" else ()
        wider = (term for term in touched if term.end - term.start >= listed.end - listed.start and term != listed)
        if not any(term.key in thesaurus.expansions or term.key in whole for term in wider):
            terms = [term for term in terms if term not in touched] + [listed]
    return terms


def _unknown_terms(query: str, known: list[Occurrence], thesaurus: Thesaurus) -> Iterator[Occurrence]:
    """Each run of words between known terms, stop words and numbers."""
    language = thesaurus.language
    covered = {position for term in known for position in range(term.start, term.end)}

    def is_unknown(word: re.Match[str]) -> bool:
        key = language.key(word[0])
        return covered.isdisjoint(range(*word.span())) and key not in thesaurus.stop_words and not language.fault(key)

    for unknown, run in groupby(WORD.finditer(query), is_unknown):
        words = list(run)
        start, end = words[0].start(), words[-1].end()
        if unknown and not language.fault(key := language.key(query[start:end])):
            yield Occurrence(key, start, end)


def _is_safe(key: str, other: str, thesaurus: Thesaurus) -> bool:
    """Not if it is a synonym of the term's antonym as well."""
    return not any(other in thesaurus.synonyms_of_opposed[each] for each in thesaurus.opposites[key])


def _respelled(typed: str, key: str, thesaurus: Thesaurus) -> list[str]:
    """A word typed without accents that the law writes is asked for both ways, or an index would not find it."""
    if typed.isupper() or len(typed.split()) != len(key.split()):
        return _words(typed)
    clauses = []
    for word, right in zip(typed.split(), ([word, *thesaurus.accented[word]][-1] for word in key.split()), strict=True):
        letters = () if word == right else zip(thesaurus.language.lower(word), right, strict=False)
        lacks_accents = any(own != letter and plain(own) == own == plain(letter) for own, letter in letters)
        clauses += [f"({_as_text(word)} OR {_as_text(right)})"] if lacks_accents else _words(word)
    return clauses


def _weighted(term: str, weight: float) -> list[str]:
    """A statute may have a term's words apart. Where it has them side by side, that counts for more."""
    words = _words(term)
    return [f"{_group(words)}^{weight:.2g}", *[f"{_as_text(term)}^{weight / 2:.2g}"] * (len(words) > 1)]


def _group(words: list[str]) -> str:
    return words[0] if len(words) == 1 else f"({' '.join(words)})"


def _words(text: str) -> list[str]:
    return [_as_text(word) for word in text.split() if any(map(str.isalnum, word))]


def _as_text(word: str) -> str:
    if word.isalnum() and word.upper() not in OPERATORS:
        return word
    return '"' + re.sub(r'["\\]', r"\\\g<0>", word) + '"'
