"""Finding terms in what people type: inflected, without circumflexes, or without the language's letters at all."""

from collections.abc import Callable
from functools import cache, lru_cache

import polars as pl

from anlam.language import matching
from anlam.language.matching import Occurrence
from anlam.language.rules import RuleLanguage
from anlam.language.spelling import plain, without_circumflex
from anlam.tables.columns import plain_letters, without_circumflexes

Fold = Callable[[str], str]
WORDS_KEPT = 50_000


class TermFinder:
    def __init__(self, language: RuleLanguage, keys: pl.Series, *, any_word_inflects: bool = False) -> None:
        """Of keys that differ only in their accents, the one typed is found, or else the first."""
        self.language, self.any_word_inflects = language, any_word_inflects
        self._keys, self._folded = keys.unique(maintain_order=True).to_frame("key"), cache(self._index)

    def __contains__(self, key: str) -> bool:
        return key in self._folded(without_circumflex)[0].get(without_circumflex(key), "").split("\n")

    def build_indexes(self) -> None:
        for fold in (plain, without_circumflex):
            self._folded(fold)

    def in_text(self, text: str) -> list[Occurrence]:
        return self._find(text, without_circumflex, is_query=False)

    def in_query(self, query: str) -> list[Occurrence]:
        """Whoever types one of the language's letters has them all."""
        return self._find(query, plain if query.isascii() else without_circumflex, is_query=True)

    def _find(self, text: str, fold: Fold, *, is_query: bool) -> list[Occurrence]:
        language, (keys, beginnings, starts) = self.language, self._folded(fold)

        def closest(found: Occurrence) -> Occurrence:
            alike = keys[found.key].split("\n")
            typed = language.key(text[found.start : found.end]) if len(alike) > 1 else ""
            return found._replace(key=next((key for key in alike if typed.startswith(key)), alike[0]))

        forms = _forms(language, fold, is_query)
        return list(map(closest, matching.occurrences(text, keys, language.key, forms, beginnings, starts)))

    def _index(self, fold: Fold) -> tuple[dict[str, str], set[str], set[str]]:
        """From each folded key to its keys, a line each; the first words of terms that inflect anywhere; and starts."""
        folded = (plain_letters if fold is plain else without_circumflexes)("key").alias("folded")
        rows = self._keys.group_by(folded, maintain_order=True).agg(pl.col("key").str.join("\n"))
        keys = dict(zip(rows["folded"].to_list(), rows["key"].to_list(), strict=True))
        spaced = keys if self.any_word_inflects else ()
        beginnings = {key[:at] for key in spaced for at, letter in enumerate(key) if letter == " "}
        return keys, beginnings, set(rows["folded"].str.head(matching.START).unique().to_list())


@cache
def _forms(language: RuleLanguage, fold: Fold, is_query: bool) -> matching.Forms:
    """Analysing a word is most of the work, so every finder and every call share it."""

    @lru_cache(maxsize=WORDS_KEPT)
    def forms(typed: str, in_phrase: bool) -> tuple[str, ...]:
        word = language.key(typed)
        guesses = language.guessed_forms(word, in_phrase, is_query)
        return tuple(dict.fromkeys(map(fold, dict.fromkeys((word, *language.head_forms(word, in_phrase), *guesses)))))

    return forms
