from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

from anlam.language import spelling
from anlam.language.base import Found, Language, Occurrence
from anlam.language.casing import Casing, WordType
from anlam.language.matching import find_terms
from anlam.language.tr import folding, letters, phrases
from anlam.language.tr.morphology import NAMES, analyse
from anlam.language.tr.words import WORDS


def _word_type(word: str) -> WordType:
    roots = analyse(word).roots
    if roots - NAMES:
        return "common"
    return "abbreviation" if "Abbrv" in analyse(word).kinds else "name" if "Prop" in roots else "unknown"


_CASING = Casing(letters.lower, letters.upper, _word_type, WORDS)


class Turkish(Language):
    code = "tr"
    name = "Turkish"

    def lower(self, text: str) -> str:
        return letters.lower(text)

    def upper(self, text: str) -> str:
        return letters.upper(text)

    def tidy(self, raw: str) -> str:
        return spelling.tidy(raw.replace("i\u0307", "i"), letters.CHARACTERS)

    def fault(self, key: str) -> str | None:
        return spelling.fault(key, WORDS["conjunctions"])

    def natural_spelling(self, spellings: Sequence[str]) -> str:
        return _CASING.natural_spelling(spellings)

    @cached_property
    def headwords(self) -> frozenset[str]:
        """True terms, however inflected they look."""
        from anlam.language.headwords import wordnet_headwords

        return wordnet_headwords("turkish_wordnet.xml", self.key)

    def fold(self, keys: Collection[str]) -> dict[str, str]:
        return {key: entry for key in keys if (entry := folding.entry(key, self.headwords)) != key}

    def extract(self, documents: Iterable[str]) -> list[Found]:
        from anlam.language.extraction import Patterns, extract
        from anlam.language.phrases import PhraseGrammar
        from anlam.language.tr.definitions import definitions

        grammar = PhraseGrammar(
            self.lower, phrases.tag, phrases.MODIFIERS, phrases.HEADS, phrases.BINDERS, phrases.SHAPE
        )
        patterns = Patterns(
            letters.CHARACTERS,
            definitions,
            grammar,
            WORDS["minor_words"],
            folding.without_case,
            lambda key: folding.entry(key, self.headwords),
        )
        return extract(documents, self, patterns)

    def occurrences(self, text: str, keys: Collection[str]) -> Iterator[Occurrence]:
        return find_terms(text, keys, self.key, folding.head_forms)


LANGUAGE = Turkish()
