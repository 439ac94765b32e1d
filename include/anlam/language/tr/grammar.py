"""Turkish term formation. Endings are written with I and A for the vowels that follow harmony."""

import re
from collections.abc import Iterator
from itertools import product

from anlam.language.grammar import Grammar

VOWELS = "aâeıiîoöuûü"
HIGH = dict(zip(VOWELS, "ııiiiiuüuuü", strict=True))
LOW = dict(zip(VOWELS, "aaeaeeaeaae", strict=True))
SOFTENED = {"p": "b", "ç": "c", "t": "d", "k": "ğ"}
HARDENED = {soft: hard for hard, soft in SOFTENED.items()}

# Each ending, as it follows a consonant and as it follows a vowel.
ENDINGS = {
    "possessive": ("I", "sI"),
    "genitive": ("In", "nIn"),
    "dative": ("A", "yA"),
    "ablative": ("DAn", "dAn"),
    "locative": ("DA", "dA"),
    "plural": ("lAr", "lAr"),
    "plural possessive": ("lArI", "lArI"),
    "plural genitive": ("lArIn", "lArIn"),
    "possessive genitive": ("InIn", "sInIn"),
    "possessive dative": ("InA", "sInA"),
    "possessive ablative": ("IndAn", "sIndAn"),
    "possessive locative": ("IndA", "sIndA"),
}

WITH_OR_WITHOUT = re.compile(r"\b(\w{2,}?)(?:l([ıiuü])|s([ıiuü])z)(?=(?:l[ıiuü]k)?\b)")
NEGATIVE_PREFIXES = ("gayri", "gayri ", "gayrı", "gayrı ")
# These have left their stem's meaning, or only look as if they had one: milli is not "with a shaft".
NO_OPPOSITES = frozenset({"esaslı", "gönüllü", "hükümlü", "ilgili", "milli", "sayılı", "şüpheli", "yerli"})


def _harmonised(ending: str, vowel: str, last_letter: str) -> str:
    letters = []
    for letter in ending.replace("D", "t" if last_letter in "çfhkpsşt" else "d"):
        letters.append({"I": HIGH[vowel], "A": LOW[vowel]}.get(letter, letter))
        vowel = letters[-1] if letters[-1] in VOWELS else vowel
    return "".join(letters)


def _spellings() -> dict[str, list[str]]:
    """Every spelling of an ending, and the endings that it may be."""
    names: dict[str, list[str]] = {}
    for name, shapes in ENDINGS.items():
        for text in {_harmonised(shape, vowel, last) for shape in shapes for vowel in VOWELS for last in "kl"}:
            names.setdefault(text, []).append(name)
    return names


def _chains() -> frozenset[str]:
    """Plural, possessive, case and copula, each of which may be missing."""
    cases = ("", "I", "A", "DA", "DAn", "In", "lA", "yI", "yA", "nIn", "ylA", "DAki")
    after_possessive = ("", "nI", "nA", "ndA", "ndAn", "nIn", "ylA", "ncA", "ndAki")
    owned = map("".join, product(("", "I", "sI", "lArI"), after_possessive))
    shapes = map("".join, product([*map("".join, product(("", "lAr"), cases)), *owned], ("", "DIr", "dIr")))
    return frozenset(_harmonised(shape, vowel, last) for shape in shapes if shape for vowel in "aeoö" for last in "kl")


SPELLINGS = _spellings()
LONGEST_ENDING = max(map(len, SPELLINGS))


class TurkishGrammar(Grammar):
    head_endings = ("", "possessive")
    endings = _chains()

    def stems(self, word: str) -> set[str]:
        """A compound's head drops its possessive before the plural: iş sözleşme-leri."""
        bases = (stem for stem, ending in self.analyses(word) if ending == "possessive") if word[-1] in "ıiuü" else ()
        return {*_before_vowel(word), *bases}

    def analyses(self, word: str) -> Iterator[tuple[str, str]]:
        yield word, ""
        for cut in range(len(word) - 1, max(1, len(word) - LONGEST_ENDING - 1), -1):
            for ending in SPELLINGS.get(word[cut:], ()):
                yield from ((stem, ending) for stem in _stems(word[:cut]) if word in self.forms(stem, ending))

    def forms(self, stem: str, ending: str) -> Iterator[str]:
        vowels = [letter for letter in stem if letter in VOWELS]
        if not ending or not vowels:
            yield stem
            return
        shape = ENDINGS[ending][stem[-1] in VOWELS]
        # A loan may take front vowels after a back one: usulü, ihlali, menfaati.
        harmonies = [vowels[-1], {"a": "e", "â": "e", "o": "ö", "u": "ü"}.get(vowels[-1]) if stem[-1] in "lt" else None]
        for body in _before_vowel(stem) if shape[0] in "IA" else [stem]:
            yield from (body + _harmonised(shape, vowel, stem[-1]) for vowel in harmonies if vowel)

    def negations(self, key: str) -> Iterator[tuple[str, str]]:
        for match in WITH_OR_WITHOUT.finditer(key):
            stem, vowel = match[1], match[2] or match[3]
            if f"{stem}l{vowel}" not in NO_OPPOSITES:
                suffix = f"s{vowel}z" if match[2] else f"l{vowel}"
                yield key[: match.end(1)] + suffix + key[match.end() :], "with-without"
        for start in (match.start() for match in re.finditer(r"\S+", key)):
            for prefix in NEGATIVE_PREFIXES:
                yield key[:start] + prefix + key[start:], "negative-prefix"
                if key.startswith(prefix, start):
                    yield key[:start] + key[start + len(prefix) :], "negative-prefix"


def _before_vowel(stem: str) -> Iterator[str]:
    """kural-ı, borc-u, hakk-ı, hükm-ü, akd-i"""
    soft = SOFTENED.get(stem[-1], stem[-1])
    yield from dict.fromkeys([stem, stem[:-1] + soft])
    if len(stem) == 3:
        yield stem + stem[-1]
    if len(stem) > 3 and stem[-2] in "ıiuü" and stem[-1] not in VOWELS:
        yield stem[:-2] + soft


def _stems(body: str) -> Iterator[str]:
    """The reverse of `_before_vowel`."""
    hard = HARDENED.get(body[-1], body[-1])
    yield from dict.fromkeys([body, body[:-1] + hard])
    if body[-1] == body[-2]:
        yield body[:-1]
    elif body[-1] not in VOWELS and body[-2] not in VOWELS:
        yield from (body[:-1] + vowel + hard for vowel in "ıiuü")
