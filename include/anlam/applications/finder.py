"""Finding terms in what people type: inflected, without circumflexes, or without the language's letters at all."""

from collections.abc import Callable
from functools import cache, lru_cache

import polars as pl

from anlam.applications.lookups import Lookup
from anlam.language import matching
from anlam.language.matching import Occurrence
from anlam.language.rules import RuleLanguage
from anlam.language.spelling import plain, without_circumflex
from anlam.tables.columns import plain_letters, without_circumflexes

Fold = Callable[[str], str]
Keep = Callable[[str, Callable[[], pl.DataFrame]], Lookup]
"""Gives the look-up of this name, and calls for its rows only if it must."""
FOLDS: dict[Fold, Callable[[str], pl.Expr]] = {plain: plain_letters, without_circumflex: without_circumflexes}
WORDS_KEPT = 50_000


class TermFinder:
    def __init__(
        self,
        language: RuleLanguage,
        keys: Callable[[], pl.Series],
        keep: Keep = lambda _name, rows: Lookup.of(rows()),
        *,
        any_word_inflects: bool = False,
    ) -> None:
        """Of keys that differ only in their accents, the one typed is found, or else the first."""
        self.language, self.keep, self.any_word_inflects = language, keep, any_word_inflects
        self._keys, self._folded = keys, cache(self._index)

    def __contains__(self, key: str) -> bool:
        return key in self._folded(without_circumflex)[0][without_circumflex(key)]

    def lookups(self) -> list[Lookup]:
        return [lookup for fold in FOLDS for lookup in self._folded(fold)[:2]]

    def in_text(self, text: str) -> list[Occurrence]:
        return self._find(text, without_circumflex, is_query=False)

    def in_query(self, query: str) -> list[Occurrence]:
        """Whoever types one of the language's letters has them all."""
        return self._find(query, plain if query.isascii() else without_circumflex, is_query=True)

    def _find(self, text: str, fold: Fold, *, is_query: bool) -> list[Occurrence]:
        language, (keys, starts, beginnings) = self.language, self._folded(fold)

        def closest(found: Occurrence) -> Occurrence:
            alike = keys[found.key]
            typed = language.key(text[found.start : found.end]) if len(alike) > 1 else ""
            return Occurrence(next(filter(typed.startswith, alike), alike[0]), found.start, found.end)

        forms = _forms(language, fold, is_query)
        return list(map(closest, matching.occurrences(text, keys, language.key, forms, beginnings, starts)))

    def _index(self, fold: Fold) -> tuple[Lookup, Lookup, set[str]]:
        """From each folded key to its keys; their starts; and the first words of terms that inflect anywhere."""

        @cache
        def rows() -> pl.DataFrame:
            distinct = self._keys().unique(maintain_order=True).to_frame("key")
            return distinct.select(FOLDS[fold]("key").alias("folded"), "key")

        keys = self.keep(fold.__name__, rows)
        starts = self.keep(
            f"{fold.__name__}-starts", lambda: rows().select(pl.first().str.head(matching.START).unique())
        )
        spaced = keys if self.any_word_inflects else ()
        return keys, starts, {key[:at] for key in spaced for at, letter in enumerate(key) if letter == " "}


@cache
def _forms(language: RuleLanguage, fold: Fold, is_query: bool) -> matching.Forms:
    """Analysing a word is most of the work, so every finder and every call share it."""

    @lru_cache(maxsize=WORDS_KEPT)
    def forms(typed: str, in_phrase: bool) -> tuple[str, ...]:
        word = language.key(typed)
        guesses = language.guessed_forms(word, in_phrase, is_query)
        return tuple(dict.fromkeys(map(fold, dict.fromkeys((word, *language.head_forms(word, in_phrase), *guesses)))))

    return forms
