"""Turkish term formation."""

import re
from collections.abc import Iterator
from itertools import product

from anlam.language.grammar import Grammar
from anlam.language.tr.inflection import ENDINGS, VOWELS, before_vowel, harmonised, inflect, stems_of

WITH_OR_WITHOUT = re.compile(r"\b(\w{2,}?)(?:l([ıiuü])|s([ıiuü])z)(?=(?:l[ıiuü]k)?\b)")
NEGATIVE_PREFIXES = ("gayri", "gayri ", "gayrı", "gayrı ")
# These have left their stem's meaning, or only look as if they had one: milli is not "with a shaft".
NO_OPPOSITES = frozenset({"esaslı", "gönüllü", "hükümlü", "ilgili", "milli", "sayılı", "şüpheli", "yerli"})


def _spellings() -> dict[str, list[str]]:
    """Every spelling of an ending, and the endings that it may be."""
    names: dict[str, list[str]] = {}
    for name, shapes in ENDINGS.items():
        for text in {harmonised(shape, vowel, last) for shape in shapes for vowel in VOWELS for last in "kl"}:
            names.setdefault(text, []).append(name)
    return names


def _chains() -> frozenset[str]:
    """Plural, possessive, case and copula, each of which may be missing."""
    cases = ("", "I", "A", "DA", "DAn", "In", "lA", "yI", "yA", "nIn", "ylA", "DAki", "CA")
    after_possessive = ("", "nI", "nA", "ndA", "ndAn", "nIn", "ylA", "ncA", "ndAki")
    owned = map("".join, product(("", "I", "sI", "lArI"), after_possessive))
    shapes = map("".join, product([*map("".join, product(("", "lAr"), cases)), *owned], ("", "DIr", "dIr")))
    return frozenset(harmonised(shape, vowel, last) for shape in shapes if shape for vowel in "aeoö" for last in "kl")


SPELLINGS = _spellings()
LONGEST_ENDING = max(map(len, SPELLINGS))


class TurkishGrammar(Grammar):
    head_endings = ("", "possessive")
    endings = _chains()
    forms = staticmethod(inflect)

    def stems(self, word: str) -> set[str]:
        """A compound's head drops its possessive before the plural: iş sözleşme-leri."""
        bases = (stem for stem, ending in self.analyses(word) if ending == "possessive") if word[-1] in "ıiuü" else ()
        shapes = (shape for shape in before_vowel(word) if len(shape) >= len(word) or shape[-2] not in VOWELS)
        return {*shapes, *bases}

    def analyses(self, word: str) -> Iterator[tuple[str, str]]:
        yield word, ""
        for cut in range(len(word) - 1, max(1, len(word) - LONGEST_ENDING - 1), -1):
            for ending in SPELLINGS.get(word[cut:], ()):
                yield from ((stem, ending) for stem in stems_of(word[:cut]) if word in self.forms(stem, ending))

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
