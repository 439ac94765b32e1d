"""Gathers the terms that documents define, abbreviate and repeat."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple
from unicodedata import normalize

import polars as pl

from anlam.extraction.phrases import PhraseCounter
from anlam.language.abbreviations import bracketed_abbreviations, is_abbreviation
from anlam.language.rules import Definition, RuleLanguage

_BATCH_CHARACTERS = 2_000_000
_MARKDOWN = {"*": "", "__": ""}


class Found(NamedTuple):
    """A term found in documents. An abbreviation carries its expansion, which is itself found as a term."""

    term: str
    origin: Literal["definition", "abbreviation", "expansion", "phrase"]
    expansion: str = ""


def extract_terms(documents: Iterable[str], language: RuleLanguage) -> list[Found]:
    definitions, phrases = set[Definition](), PhraseCounter(language)
    for batch in _batches(documents):
        texts = _cleaned(batch, language)
        definitions.update(language.definitions(texts), *(bracketed_abbreviations(text, language) for text in texts))
        phrases.add(texts)
    found = _introduced(definitions, language)
    covered = {language.entry(language.key(each.term)) for each in found}
    recurring = dict(phrases.recurring())
    known = covered | recurring.keys()
    for entry, typed in recurring.items():
        if entry not in covered and known.isdisjoint(_barer_forms(entry, language)) and language.fault(entry) is None:
            found.add(Found(language.entry_spelling(entry, [typed]), "phrase"))
    return sorted(found, key=lambda each: (language.key(each.term), each))


def _barer_forms(key: str, language: RuleLanguage) -> set[str]:
    """Folding keeps an ending that may be part of the term. Beside the term without it, it is not."""
    modifiers, _, head = key.rpartition(" ")
    return {f"{modifiers} {form}" for form in language.head_forms(head, in_phrase=True)} - {key}


def _batches(documents: Iterable[str]) -> Iterator[list[str]]:
    batch, size = [], 0
    for document in (part for whole in documents for part in _parts(whole)):
        batch.append(normalize("NFC", document).encode(errors="replace").decode())  # a PDF can yield half a character
        size += len(document)
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _parts(document: str) -> Iterator[str]:
    """Counting takes twenty times a text's size in memory. A long one is cut between paragraphs, or else words."""
    start = 0
    while (end := start + _BATCH_CHARACTERS) < len(document):
        cuts = (document.rfind(gap, start + _BATCH_CHARACTERS // 2, end) for gap in ("\n\n", "\n", " "))
        end = next((cut for cut in cuts if cut > 0), end)
        yield document[start:end]
        start = end
    yield document[start:]


def _cleaned(documents: list[str], language: RuleLanguage) -> pl.Series:
    repairs = {chr(code): text for code, text in language.characters.items()}
    texts = pl.Series(documents, dtype=pl.String).str.replace_many(repairs | _MARKDOWN)
    texts = texts.str.replace_all(r"(\p{Lu}\p{L}+)' (\p{Ll}{1,4} \()", "$1'$2")  # Tarifesi' ne (NÜT)
    return texts.str.replace_all(r"(\p{Ll}{2})-\r?\n(\p{Ll})", "$1$2")  # hyphenated at the end of a line


def _introduced(definitions: set[Definition], language: RuleLanguage) -> set[Found]:
    """Defined terms and expansions keep their number, since that is how the law names them."""
    spellings = defaultdict(list)

    def enter(typed: str) -> str:
        key = language.without_case(language.key(typed))
        spellings[key].append(language.tidy(typed))
        return key

    defined = {enter(term) for term, expansion in definitions if not expansion}
    pairs = {(language.tidy(short), enter(expansion)) for short, expansion in definitions if expansion}
    shown = {key: _shown(key, typed, language) for key, typed in spellings.items() if language.fault(key) is None}
    found = {Found(shown[key], "definition") for key in defined & shown.keys()}
    for short, key in pairs:
        if key in shown and language.fault(language.key(short)) is None:
            found |= {Found(short, "abbreviation", shown[key]), Found(shown[key], "expansion")}
    return found


def _shown(key: str, spellings: list[str], language: RuleLanguage) -> str:
    """A short term that is defined in capitals is an abbreviation, even where it spells a word."""
    is_short = len(key) <= 6 and all(is_abbreviation(each) and language.lower(each) == key for each in spellings)
    return min(spellings) if is_short else language.entry_spelling(key, spellings)
