"""Finds `Long Form (LF)`."""

import re
from collections.abc import Callable, Collection, Iterator
from difflib import SequenceMatcher
from unicodedata import normalize

_BRACKETED = re.compile(r"""\(\s?"?([^\W\d_][\w.&/-]{1,11})"?\s?\)""")
_ROMAN = re.compile(r"[IVXİ]+(?:[-/.].*)?")
_RUN_OF_WORDS = re.compile(r"(?:[^\W\d_]|['\s,-])*")
_MAX_WORDS = 12


def is_abbreviation(word: str) -> bool:
    capitals = sum(map(str.isupper, word))
    return capitals >= 2 and 2 * capitals > len(word.replace(".", "")) - 1 and not _ROMAN.fullmatch(word)


def bracketed_abbreviations(
    text: str, lower: Callable[[str], str], minor_words: Collection[str]
) -> Iterator[tuple[str, str]]:
    for match in _BRACKETED.finditer(text):
        if is_abbreviation(match[1]):
            backwards = text[max(0, match.start() - 200) : match.start()][::-1]
            words = _RUN_OF_WORDS.findall(backwards)[0][::-1].split()[-_MAX_WORDS:]
            if expansion := expansion_of(match[1], words, lower, minor_words):
                yield match[1], expansion


def expansion_of(short: str, words: list[str], lower: Callable[[str], str], minor_words: Collection[str]) -> str | None:
    """The last of these words that the abbreviation stands for."""
    if not words or words[-1].endswith(",") or lower(words[-1]) in minor_words:
        return None
    letters = _comparable("".join(filter(str.isalpha, lower(short))))
    endings = [words[start:] for start in reversed(range(len(words))) if lower(words[start]) not in minor_words]
    spelt = [ending for ending in endings if _spells(letters, [_comparable(lower(word)) for word in ending])]
    if spelt:
        best = max(spelt, key=lambda ending: _fit(letters, ending, lower, minor_words))
        return " ".join(best) if len(" ".join(best)) > len(short) + 2 else None
    return _foreign_name(letters, words, minor_words)


def _comparable(text: str) -> str:
    """Abbreviations often drop their words' accents."""
    return "".join(normalize("NFD", letter)[0] for letter in text.replace("ı", "i"))


def _spells(letters: str, words: list[str]) -> bool:
    rest = iter(" ".join(words)[1:])
    return words[0][:1] == letters[:1] and len(words) <= len(letters) + 4 and all(each in rest for each in letters[1:])


def _fit(letters: str, words: list[str], lower: Callable[[str], str], minor_words: Collection[str]) -> float:
    """Words whose initials are in the abbreviation count for an expansion, and the others against it."""
    initials = [_comparable(lower(word))[0] for word in words if lower(word) not in minor_words]
    shared = sum(block.size for block in SequenceMatcher(None, letters, "".join(initials)).get_matching_blocks())
    return 2 * shared - len(initials)


def _foreign_name(letters: str, words: list[str], minor_words: Collection[str]) -> str | None:
    """A borrowed abbreviation shares no letters with its expansion, but has about one for each capitalised word."""
    name: list[str] = []
    for word in reversed(words):
        if not (word.istitle() or word in minor_words) or word.endswith(","):
            break
        name.insert(0, word)
    while name and name[0] in minor_words:
        del name[0]
    capitalised = sum(map(str.istitle, name))
    return " ".join(name) if capitalised > 1 and len(letters) > 2 and abs(capitalised - len(letters)) <= 1 else None
