"""Finds `Long Form (LF)`."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from unicodedata import normalize

from anlam.language.rules import Definition, RuleLanguage

_BRACKETED = re.compile(r"""\(\s?"?([^\W\d_][\w.&/-]{1,11})"?\s?\)""")
_ROMAN = re.compile(r"[IVX]+(?:[-/.].*)?")
_RUN_OF_WORDS = re.compile(r"(?:[^\W\d_]|['\s,-])*")
_MAX_WORDS = 12


def is_abbreviation(word: str) -> bool:
    capitals = sum(map(str.isupper, word))
    return capitals >= 2 and 2 * capitals >= len(word.replace(".", "")) and not _ROMAN.fullmatch(word)


def bracketed_abbreviations(text: str, language: RuleLanguage) -> Iterator[Definition]:
    for match in _BRACKETED.finditer(text):
        if is_abbreviation(match[1]):
            backwards = text[max(0, match.start() - 200) : match.start()][::-1]
            words = _RUN_OF_WORDS.findall(backwards)[0][::-1].split()[-_MAX_WORDS:]
            if expansion := expansion_of(match[1], words, language):
                yield Definition(match[1], expansion)


def expansion_of(short: str, words: list[str], language: RuleLanguage) -> str | None:
    """The last of these words that the abbreviation stands for."""
    starts = [place for place, word in enumerate(words) if language.lower(word) not in language.words["minor_words"]]
    if not starts or starts[-1] != len(words) - 1 or words[-1].endswith(","):
        return None
    letters = "".join(filter(str.isalpha, _plain(short, language)))
    initials = "".join(_plain(words[start][0], language) for start in starts)
    if len(letters) < 3 or letters in language.words["units"]:  # these follow any column heading: `Amount (USD)`
        size = len(letters) if initials.endswith(letters) else 0
    else:
        endings = [_plain(" ".join(words[start:]), language) for start in starts]
        size = _size_by_letters(letters, initials, endings) or _size_by_capitals(letters, initials, words, starts)
    expansion = " ".join(words[starts[-size] :]) if size else ""
    return expansion if len(expansion) > len(short) + 2 else None


def _plain(text: str, language: RuleLanguage) -> str:
    """Abbreviations often drop their words' accents."""
    return "".join(normalize("NFD", language.upper(letter))[0] for letter in text).lower()


def _size_by_letters(letters: str, initials: str, endings: list[str]) -> int:
    """How many words it spells. Those whose initials it holds count for an expansion, and the others against it."""

    def fit(size: int) -> int:
        rest = iter(endings[-size])
        if initials[-size] != letters[0] or not all(letter in rest for letter in letters):
            return 0
        shared = sum(block.size for block in SequenceMatcher(None, letters, initials[-size:]).get_matching_blocks())
        return 2 * shared - size if shared > 1 or len(letters) < 5 else 0

    best = max(range(1, len(initials) + 1), key=fit)
    return best if fit(best) > 0 else 0


def _size_by_capitals(letters: str, initials: str, words: list[str], starts: list[int]) -> int:
    """A borrowed abbreviation shares no letters with its expansion, but has about one for each capitalised word."""
    size = 0
    while size < len(starts) and (word := words[starts[-size - 1]]).istitle() and not word.endswith(","):
        size += 1
    if size == len(letters) + 1 and starts[1 - size] - starts[-size] > 1 and initials[-size] != letters[0]:
        return size - 1  # the first word is only joined to the name by a conjunction
    return size if size > 2 and abs(size - len(letters)) <= 1 else 0
