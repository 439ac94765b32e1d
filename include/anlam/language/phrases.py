"""Counts noun phrases by the shape of their words' tags, a column at a time."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

MAX_WORDS = 4
MIN_USES = 3
_MAX_BOUND_SHARE = 0.6
_TOKEN = r"[\p{L}\p{N}]+(?:['-][\p{L}\p{N}]+)*|\S|\n\s*\n"
_RISING_CASE = r"\b\p{Ll}\S* \p{Lu}"  # a line that runs into a heading or a table's next cell


class PhraseGrammar(NamedTuple):
    lower: Callable[[str], str]
    tag: Callable[[str], str]  # one letter for a word in lower case
    modifiers: str  # the tags that may stand before a phrase's last word
    heads: str  # the tags that may end a phrase
    binders: str  # the tags of a word that may continue a phrase leftwards
    shape: str  # a regex over the phrase's tags, `|`, and the next word's tag


@dataclass
class PhraseCounter:
    grammar: PhraseGrammar
    _tags: dict[str, tuple[str, str]] = field(default_factory=dict)
    _counts: list[pl.DataFrame] = field(default_factory=list)
    _words: int = 0

    def add(self, documents: pl.Series) -> None:
        words = (documents + " .").str.extract_all(_TOKEN).explode()
        self._words += len(words)
        tokens = self._tagged(words)
        uses = pl.concat(self._uses(tokens, length) for length in range(2, MAX_WORDS + 1))
        self._counts.append(uses.group_by("typed", "key", "left").len("uses"))

    def recurring(self, entry: Callable[[str], str]) -> list[tuple[str, str]]:
        """Each recurring phrase's entry, with the least capitalised way in which a form of it was typed."""
        if not self._counts:
            return []
        # In a large collection, chance alone repeats a phrase a few times.
        enough = MIN_USES + int(2 * math.log10(max(1, self._words / 50_000)))
        # Forms of one phrase differ only after the last word's first letter, so most need no analysis.
        family = pl.col("key").str.extract(r"^(.* .)")
        counts = pl.concat(self._counts).filter(pl.col("uses").sum().over(family) >= enough)
        entries = {key: entry(key) for key in counts["key"].unique()}
        counts = counts.with_columns(entry=pl.col("key").replace_strict(entries, return_dtype=pl.String))
        # What nearly always follows one word is a fragment: `değer vergisi`.
        bound = pl.when(pl.col("left") != "").then(pl.col("uses").sum().over("entry", "left")).otherwise(0)
        capitals = pl.col("typed").str.count_matches(r"\p{Lu}")
        phrases = (
            counts.with_columns(bound=bound)
            .sort(capitals, "typed")
            .group_by("entry")
            .agg(pl.col("uses").sum(), pl.col("bound").max(), pl.col("typed").first())
            .filter(pl.col("uses") >= enough, pl.col("bound") < _MAX_BOUND_SHARE * pl.col("uses"))
        )
        return sorted(phrases.select("entry", "typed").iter_rows())

    def _tagged(self, words: pl.Series) -> pl.DataFrame:
        distinct = words.unique().to_list()
        for word in distinct:
            if word not in self._tags:
                key = self.grammar.lower(word)
                self._tags[word] = key, "x" if word.isupper() else self.grammar.tag(key)
        rows = [(word, *self._tags[word]) for word in distinct]
        vocabulary = pl.DataFrame(rows, schema=dict.fromkeys(["typed", "key", "tag"], pl.String), orient="row")
        return words.to_frame("typed").join(vocabulary, on="typed", how="left", maintain_order="left")

    def _uses(self, tokens: pl.DataFrame, length: int) -> pl.DataFrame:
        def joined(column: str, separator: str) -> pl.Expr:
            return pl.concat_str([at(column, place) for place in range(length)], separator=separator)

        def at(column: str, place: int) -> pl.Expr:
            return pl.lit(tokens[column]).gather((pl.col("start") + place) % len(tokens))

        tag, grammar = pl.col("tag"), self.grammar
        modifies = tokens["tag"].is_in(list(grammar.modifiers))
        may_start = [pl.lit(modifies).shift(-place) for place in range(length - 1)]
        may_end = tag.is_in(list(grammar.heads)).shift(1 - length)
        starts = tokens.select(start=pl.arg_where(pl.all_horizontal(*may_start, may_end)).cast(pl.Int64))
        starts = starts.filter((joined("tag", "") + "|" + at("tag", length)).str.contains(f"^(?:{grammar.shape})$"))
        left = pl.when(at("tag", -1).is_in(list(grammar.binders))).then(at("key", -1)).otherwise(pl.lit(""))
        uses = starts.select(typed=joined("typed", " "), key=joined("key", " "), left=left)
        return uses.filter(~pl.col("typed").str.contains(_RISING_CASE))
