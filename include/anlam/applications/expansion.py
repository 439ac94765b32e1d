"""A query with its synonyms, in Lucene syntax."""

import re
from collections.abc import Iterator
from itertools import groupby

from anlam.applications.guesses import guess_synonyms
from anlam.applications.thesaurus import Config, Thesaurus, open_thesaurus
from anlam.errors import AnlamError
from anlam.language.rules import Occurrence

OPERATORS = {"AND", "OR", "NOT", "TO"}
WORD = re.compile(r"\S+")


def expand(query: str, config: Config = None, *, models: bool = True, release: str | None = None) -> str:
    """The query is text: nothing in it is taken for an operator."""
    if not any(map(str.isalnum, query)):
        raise AnlamError("the query has no words")
    thesaurus = open_thesaurus(config, release)
    known = _known_terms(query, thesaurus)
    unknown = list(_unknown_terms(query, known, thesaurus)) if models else []
    synonyms = _safe_synonyms({term.key for term in known}, {term.key for term in unknown}, thesaurus)
    clauses, position = [], 0
    for key, start, end in sorted(known + unknown, key=lambda term: term.start):
        if synonyms.get(key):
            typed = " ".join(query[start:end].split())
            entry = [] if thesaurus.language.key(typed) == key else [key]
            alternatives = " OR ".join(map(_as_text, [typed, *entry, *synonyms[key]]))
            clauses += [*_plain_words(query[position:start]), f"({alternatives})"]
            position = end
    return " ".join([*clauses, *_plain_words(query[position:])])


def _known_terms(query: str, thesaurus: Thesaurus) -> list[Occurrence]:
    whole = thesaurus.language.key(query)
    if whole in thesaurus.keys:
        return [Occurrence(whole, 0, len(query))]
    return thesaurus.occurrences(query, thesaurus.keys)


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


def _safe_synonyms(known: set[str], unknown: set[str], thesaurus: Thesaurus) -> dict[str, list[str]]:
    """Never an antonym of any term in the query, nor a word that the corpus also gives for the term's antonym."""
    antonyms = thesaurus.related(known, "antonym")
    opposites = {other for others in antonyms.values() for other in others}
    synonyms = thesaurus.related(known | opposites, "synonym") | guess_synonyms(unknown, thesaurus)
    safe = {}
    for key in known | unknown:
        barred = opposites.union(*(synonyms[opposite] for opposite in antonyms.get(key, ())))
        safe[key] = [term for other, term in synonyms.get(key, {}).items() if other not in barred]
    return safe


def _plain_words(text: str) -> list[str]:
    return [_as_text(word) for word in text.split() if any(map(str.isalnum, word))]


def _as_text(term: str) -> str:
    if term.isalnum() and term.upper() not in OPERATORS:
        return term
    return '"' + re.sub(r'["\\]', r"\\\g<0>", term) + '"'
