"""Gathers what documents define, abbreviate and repeat. A language supplies the patterns."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import NamedTuple
from unicodedata import normalize

import polars as pl

from anlam.language.abbreviations import bracketed_abbreviations, is_abbreviation
from anlam.language.base import Found, Language
from anlam.language.phrases import PhraseCounter, PhraseGrammar

_BATCH_CHARACTERS = 4_000_000


class Definition(NamedTuple):
    term: str
    expansion: str = ""  # when the term is an abbreviation, and the definition only spells it out


class Patterns(NamedTuple):
    characters: Mapping[int, str]  # repairs
    definitions: Callable[[pl.Series], Iterable[Definition]]
    grammar: PhraseGrammar
    minor_words: Collection[str]
    without_case: Callable[[str], str]  # a key as it would stand alone, its number kept
    entry: Callable[[str], str]


def extract(documents: Iterable[str], language: Language, patterns: Patterns) -> list[Found]:
    definitions, phrases = set[Definition](), PhraseCounter(patterns.grammar)
    for batch in _batches(documents):
        texts = _cleaned(batch, patterns.characters)
        definitions.update(patterns.definitions(texts))
        for text in texts:
            definitions.update(
                map(Definition._make, bracketed_abbreviations(text, language.lower, patterns.minor_words))
            )
        phrases.add(texts)
    found = _introduced(definitions, language, patterns)
    covered = {patterns.entry(language.key(each.term)) for each in found}
    for entry, typed in phrases.recurring(patterns.entry):
        if entry not in covered and language.fault(entry) is None:
            found.add(Found(language.entry_spelling(entry, [typed]), "phrase"))
    return sorted(found, key=lambda each: (language.key(each.term), each))


def _batches(documents: Iterable[str]) -> Iterator[list[str]]:
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        size += len(document)
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _cleaned(documents: list[str], characters: Mapping[int, str]) -> pl.Series:
    texts = pl.Series([normalize("NFC", document) for document in documents], dtype=pl.String)
    texts = texts.str.replace_many({**{chr(code): text for code, text in characters.items()}, "*": "", "__": ""})
    return texts.str.replace_all(r"(\p{Ll}{2})-\r?\n(\p{Ll})", "$1$2")  # hyphenated at the line's end


def _introduced(definitions: set[Definition], language: Language, patterns: Patterns) -> set[Found]:
    """Defined terms and expansions keep their number, since that is how the law names them."""
    spellings = defaultdict(list)

    def entered(typed: str) -> str:
        key = patterns.without_case(language.key(typed))
        spellings[key].append(language.tidy(typed))
        return key

    defined = {entered(term) for term, expansion in definitions if not expansion}
    pairs = {(language.tidy(short), entered(expansion)) for short, expansion in definitions if expansion}
    shown = {key: _shown(key, typed, language) for key, typed in spellings.items() if language.fault(key) is None}
    found = {Found(shown[key], "definition") for key in defined if key in shown}
    for short, key in pairs:
        if key in shown and language.fault(language.key(short)) is None:
            found |= {Found(short, "abbreviation", shown[key]), Found(shown[key], "expansion")}
    return found


def _shown(key: str, spellings: list[str], language: Language) -> str:
    """What a document defines in capitals alone is an abbreviation, even where it spells a word: `TİM`."""
    is_short = len(key) <= 6 and all(is_abbreviation(each) and language.lower(each) == key for each in spellings)
    return min(spellings) if is_short else language.entry_spelling(key, spellings)
