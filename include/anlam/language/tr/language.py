import re
from collections.abc import Iterable
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, Literal
from unicodedata import normalize

from anlam.language import spelling
from anlam.language.rules import STEM_LETTERS, Definition, RuleLanguage, VerbRole, WordType
from anlam.language.tr import declension, folding, guessing, phrases
from anlam.language.tr.morphology import NAMES, analyse
from anlam.language.tr.words import WORDS, kenet_terms

if TYPE_CHECKING:
    import polars as pl

_PERSONAL = re.compile("(?:[aeıiuü]r|m[ae]z|[dt][ıiuü]|m[ıiuü]ş|[mn][ıiuü]z|s[ıiuü]n|[ıiuü]m|yor|[dt][ae]n?)$")
_LONGEST_UNKNOWN_WORD = 19
_WORD = re.compile(r"[^\W\d_]{4,}")  # a shorter one may be an abbreviation: IMF
_MOST_DOTS = 6


class Turkish(RuleLanguage):
    code = "tr"
    name = "Turkish"
    foreign_spelling = "[qwxäéè]|tion\\b|\\b(?:of|the|and|et|des|und)\\b"
    words = WORDS
    shapes = phrases.SHAPES
    # Turkish letters as they come out of a PDF's private font, or of Windows-1254 read as Western European.
    characters = spelling.translation(dict(zip("ĐÝýÞþÐðȘșĠġĢ", "İİıŞşĞğŞşİŞş", strict=True)))

    @cached_property
    def headwords(self) -> frozenset[str]:
        """True terms, however inflected they look."""
        return frozenset(map(self.key, kenet_terms()))

    def lower(self, text: str) -> str:
        dotted = normalize("NFC", text).replace("I", "ı").replace("İ", "i")
        return normalize("NFC", dotted.lower().replace("i\u0307", "i"))

    def upper(self, text: str) -> str:
        return text.replace("i", "İ").upper()

    def tidy(self, raw: str) -> str:
        tidy = super().tidy(raw.replace("i\u0307", "i"))  # İ, lowercased by software that knows no Turkish
        return _WORD.sub(lambda word: self._dotted(word[0]), tidy) if "I" in tidy and "İ" not in tidy else tidy

    def _dotted(self, word: str) -> str:
        """Such software, and such keyboards, also have I for İ: `Ipotek`. It is put right if only one word fits."""
        if not 0 < word.count("I") <= _MOST_DOTS or self.word_type(self.lower(word)) != "unknown":
            return word
        spellings = map("".join, product(*("Iİ" if letter == "I" else letter for letter in word)))
        fitting = [each for each in spellings if self.word_type(self.lower(each)) in ("common", "name")]
        return fitting[0] if len(fitting) == 1 else word

    def word_type(self, word: str) -> WordType:
        if word in WORDS["names"]:
            return "name"
        if word in WORDS["abbreviations"]:
            return "abbreviation"
        analysis = analyse(word)
        if analysis.kinds - NAMES or any(reading.kind != "Prop" for reading in analysis.readings):
            return "common"
        if analysis.kinds or analysis.readings:
            return "abbreviation" if "Abbrv" in analysis.kinds else "name"
        return "common" if analysis.has_common_root else "unknown"

    def tag(self, word: str) -> str:
        return phrases.tag(word)

    def entry(self, key: str) -> str:
        return folding.entry(key, self.headwords)

    def without_case(self, key: str) -> str:
        return key if key in self.headwords else folding.without_case(key)

    def word_classes(self, key: str) -> set[Literal["verb", "other"]]:
        last = key.rpartition(" ")[2]
        word = analyse(last)
        if last.endswith(("mak", "mek")):
            return {"verb", "other"} if "Noun" in word.kinds else {"verb"}  # emek, ekmek
        is_conjugated = word.has_common_root and not word.kinds and not word.readings and _PERSONAL.search(last)
        is_run_together = len(last) > _LONGEST_UNKNOWN_WORD and last.isalpha() and not word.has_common_root
        if key in self.headwords:
            return set() if is_conjugated and key.count(" ") > 2 else {"other"}  # a proverb
        return set() if is_conjugated or is_run_together or self.without_case(key) != key else {"other"}

    def head_forms(self, word: str, in_phrase: bool) -> Iterable[str]:
        return folding.head_forms(word, in_phrase)

    def guessed_forms(self, word: str, in_phrase: bool, is_query: bool) -> Iterable[str]:
        return guessing.guessed_forms(word, in_phrase, is_query)

    def inflect_like(self, written: str, key: str, term: str) -> str | None:
        return declension.inflect_like(written, key, term)

    def stem(self, word: str) -> str:
        return spelling.without_circumflex(guessing.root(word))[:STEM_LETTERS]

    def verb(self, word: str) -> VerbRole | None:
        return guessing.verb(word)

    def definitions(self, documents: "pl.Series") -> Iterable[Definition]:
        from anlam.language.tr.definitions import definitions  # imports polars

        return definitions(documents, self)


LANGUAGE = Turkish()
