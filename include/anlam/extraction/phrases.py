"""Counts noun phrases by the shape of their words' tags, a column at a time."""

import math

import polars as pl

from anlam.language.rules import RuleLanguage

MAX_WORDS = 4
MIN_USES = 3
# A fragment mostly follows one and the same word, as `added tax` does, or nearly always follows some modifier.
_MAX_SHARE_AFTER_ONE_WORD = 0.6
_MAX_SHARE_AFTER_ANY_WORD = 0.9
_TOKEN = r"[\p{L}\p{N}]+(?:['-][\p{L}\p{N}]+)*|\S|\n[^\S\n]*\n"
_VOCABULARY = pl.Schema({"typed": pl.String, "key": pl.String, "tag": pl.String, "capital": pl.Boolean})


class PhraseCounter:
    def __init__(self, language: RuleLanguage) -> None:
        self._language = language
        self._vocabulary = pl.DataFrame(schema=_VOCABULARY)
        self._counts = pl.DataFrame(schema={"typed": pl.String, "key": pl.String, "left": pl.String, "uses": pl.UInt32})
        self._tokens, self._distinct = 0, 300_000

    def add(self, documents: pl.Series) -> None:
        tokens = self._tagged((documents + " .").str.extract_all(_TOKEN).explode().to_frame("typed"))
        self._tokens += len(tokens)
        uses = pl.concat(_uses(tokens, length, self._language) for length in range(2, MAX_WORDS + 1))
        self._counts.vstack(uses.group_by("typed", "key", "left").len("uses"), in_place=True)
        if len(self._counts) > 2 * self._distinct:
            self._counts = self._counts.group_by("typed", "key", "left").sum()
            self._distinct = max(self._distinct, len(self._counts))

    def recurring(self) -> list[tuple[str, str]]:
        """Each recurring phrase's entry, and its commonest form as typed."""
        uses = pl.col("uses").sum()
        # In a large collection, chance alone repeats a phrase a few times.
        enough = MIN_USES + int(2 * math.log10(max(1, self._tokens / 50_000)))
        # The forms of a phrase agree up to the last word's first letter, which spares most of the analysis.
        counts = self._counts.filter(uses.over(pl.col("key").str.extract("^(.* .)")) >= enough)
        entries = {key: self._language.entry(key) for key in counts["key"].unique()}
        bound = pl.col("uses") * pl.col("left").is_not_null()
        phrases = (
            counts.with_columns(entry=pl.col("key").replace(entries))
            .with_columns(after_one=bound.sum().over("entry", "left"))
            .sort(uses.over("typed"), "typed", descending=True)
            .group_by("entry")
            .agg(uses, pl.col("after_one").max(), pl.col("typed").first(), after_any=bound.sum())
            .filter(
                pl.col("uses") >= enough,
                pl.col("after_one") < _MAX_SHARE_AFTER_ONE_WORD * pl.col("uses"),
                pl.col("after_any") < _MAX_SHARE_AFTER_ANY_WORD * pl.col("uses"),
            )
        )
        return phrases.select("entry", "typed").rows()

    def _tagged(self, tokens: pl.DataFrame) -> pl.DataFrame:
        rows = []
        for typed in tokens.unique().join(self._vocabulary, on="typed", how="anti")["typed"]:
            key = self._language.lower(typed)
            rows.append((typed, key, "x" if typed.isupper() else self._language.tag(key), typed[0].isupper()))
        self._vocabulary.vstack(pl.DataFrame(rows, _VOCABULARY, orient="row"), in_place=True)
        return tokens.join(self._vocabulary, on="typed", how="left", maintain_order="left").rechunk()


def _uses(tokens: pl.DataFrame, length: int, language: RuleLanguage) -> pl.DataFrame:
    def at(column: str, place: int) -> pl.Expr:
        return pl.lit(tokens[column]).gather((pl.col("start") + place) % len(tokens))

    def joined(column: str, separator: str) -> pl.Expr:
        return pl.concat_str([at(column, place) for place in range(length)], separator=separator)

    shapes, last = language.shapes, length - 1
    modifies, ends = (tokens["tag"].is_in(list(tags)) for tags in (shapes.modifiers, shapes.heads))
    fits = pl.all_horizontal(*(modifies.shift(-place) for place in range(last)), ends.shift(-last))
    # A capital after a small letter is a line running into a heading; two capitals in a row are one name.
    rises = pl.any_horizontal(at("capital", place + 1) & ~at("capital", place) for place in range(last))
    goes_on = at("capital", last) & at("capital", length) & at("tag", length).is_in([*shapes.modifiers, *shapes.heads])
    is_bound = at("tag", -1).is_in(list(shapes.binders)) | (at("capital", -1) & at("capital", 0))
    left = pl.when(at("tag", -1) == "&").then(pl.lit("&")).when(is_bound).then(at("key", -1))
    return (
        pl.select(start=pl.arg_where(fits).cast(pl.Int64))
        .filter((joined("tag", "") + "|" + at("tag", length)).str.contains(f"^(?:{shapes.pattern})$"))
        .filter(~rises, ~goes_on)
        .select(typed=joined("typed", " "), key=joined("key", " "), left=left)
    )
