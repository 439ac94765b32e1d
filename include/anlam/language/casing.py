"""Chooses how the corpus shows a term that was typed in several ways. Lists capitalise anything, so words decide."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Protocol
from unicodedata import normalize

_WORD = re.compile(r"\w+")
_STEM = re.compile(r"(?<!')\b[^\W\d_]{2,}")
_VOWEL = re.compile("[AEIOUY]")
_LONGEST_ACRONYM = 7


class Letters(Protocol):
    words: Mapping[str, frozenset[str]]

    def lower(self, text: str) -> str: ...
    def upper(self, text: str) -> str: ...
    def key(self, raw: str) -> str: ...
    def word_type(self, word: str) -> str: ...


def natural_spelling(spellings: Sequence[str], language: Letters) -> str:
    key, seen = language.lower(spellings[0]), set(spellings)
    if seen == {key}:
        return key
    is_name = _is_name(key, seen, language)
    aligned = [spelling for spelling in seen if len(spelling) == len(key)]

    def spell(match: re.Match[str]) -> str:
        word, (start, end) = match[0], match.span()
        variants = {spelling[start:end] for spelling in aligned}
        is_suffix = key.endswith("'", 0, start) or (key.endswith("-", 0, start) and len(word) == 1 and end < len(key))
        if variants <= {word} or is_suffix or (start > 0 and word in language.words["minor_words"]):
            return word
        return _spell(word, variants, is_name, language)

    natural = _WORD.sub(spell, key)
    # Tidying would change `eSIM ihlali`, whose I has no İ left beside it.
    return natural if natural != key and language.lower(natural) == key == language.key(natural) else key


def _is_name(key: str, seen: Collection[str], language: Letters) -> bool:
    words = key.split(" ")
    if not any(spelling.rpartition(" ")[2][:1].isupper() for spelling in seen):
        return False
    if len(words) > 1 and words[-1] in language.words["name_heads"]:
        return True
    if key in seen:
        return False
    if len(words) > 1 and words[-1] in language.words["likely_name_heads"]:
        return True
    types = [language.word_type(word) for word in _STEM.findall(key)]
    is_foreign = 2 * types.count("common") < len(types)
    return is_foreign or types[-1:] == ["name"] or (len(types) > 2 and types[0] == "name")


def _spell(word: str, variants: set[str], in_name: bool, language: Letters) -> str:
    kind = language.word_type(word)
    if mixed := [each for each in variants if not each.isupper() and each[1:] != word[1:]]:  # kWh, YKr
        return min(mixed)
    if len(word) > 1 and word.isalpha() and not _VOWEL.search(normalize("NFD", language.upper(word))):  # Kdv
        return language.upper(word)
    is_short = len(word) <= _LONGEST_ACRONYM
    is_acronym = kind == "abbreviation" or (kind == "unknown" and is_short) or (len(word) == 1 and word not in variants)
    if is_acronym and any(map(str.isupper, variants)):
        return language.upper(word)
    return language.upper(word[0]) + word[1:] if in_name or kind == "name" else word
