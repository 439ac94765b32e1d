"""The paper's dictionary filter: a dictionary is trusted only on words that have one narrow sense."""

from collections import defaultdict

import polars as pl

from anlam.language.base import Language
from anlam.records import RELATIONS

MAX_CANDIDATES = 2
PAIR = ("key1", "key2")


def filter_dictionary(entries: pl.DataFrame, language: Language) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each row of headword, candidate and relation becomes one pair, or one reject with the first reason to apply."""
    rows = _keyed(entries, language)
    rows = _reject(rows, ~pl.col("relation").is_in(RELATIONS), "unknown relation")
    rows = _reject(rows, pl.col("key1") == pl.col("key2"), "lists itself")
    rows = _reject_broad(rows)
    rows = _reject_inflected(rows, language)
    relations = pl.col("relation").n_unique().over("reason", *PAIR)
    rows = _reject(rows, relations > 1, "listed with two relations")
    rows = _reject(rows, ~pl.struct("reason", *PAIR).is_first_distinct(), "duplicate")
    item = pl.concat_str("headword", "candidate", separator=" | ")
    return _pairs(rows, language), rows.drop_nulls("reason").select(item=item, reason="reason")


def _keyed(entries: pl.DataFrame, language: Language) -> pl.DataFrame:
    words = pl.concat([entries["headword"], entries["candidate"]]).unique().to_list()
    keys = [language.key(word) for word in words]
    faults = [language.fault(key) for key in keys]

    def looked_up(column: str, values: list[str] | list[str | None]) -> pl.Expr:
        return pl.col(column).replace_strict(pl.Series(words, dtype=pl.String), pl.Series(values, dtype=pl.String))

    return entries.with_columns(
        head=looked_up("headword", keys),
        tail=looked_up("candidate", keys),
        reason=pl.coalesce(
            pl.when(pl.col(column) == "").then(pl.lit(f"no {column}")).otherwise(looked_up(column, faults))
            for column in ("headword", "candidate")
        ),
    ).with_columns(key1=pl.min_horizontal("head", "tail"), key2=pl.max_horizontal("head", "tail"))


def _reject(rows: pl.DataFrame, condition: pl.Expr, reason: str) -> pl.DataFrame:
    return rows.with_columns(reason=pl.coalesce("reason", pl.when(condition).then(pl.lit(reason))))


def _reject_broad(rows: pl.DataFrame) -> pl.DataFrame:
    """A word tied to many others, whichever way round, has many senses, and a pair holds in one of them at best."""
    links = rows.filter(pl.col("reason").is_null()).select("head", "tail", "relation").unique()
    both_ways = pl.concat([links, links.select(head="tail", tail="head", relation="relation")]).unique()
    for relation in ("synonym", "antonym"):  # co-hyponyms are many by nature
        here = pl.col("relation") == relation
        crowded, ambiguous = _many(links.filter(here)), _many(both_ways.filter(here))
        rows = _reject(rows, here & pl.col("head").is_in(crowded), f"more than {MAX_CANDIDATES} candidates")
        rows = _reject(rows, here & (pl.col("head").is_in(ambiguous) | pl.col("tail").is_in(ambiguous)), "ambiguous")
    return rows


def _many(links: pl.DataFrame) -> pl.Series:
    return links.group_by("head").len().filter(pl.col("len") > MAX_CANDIDATES)["head"].implode()


def _reject_inflected(rows: pl.DataFrame, language: Language) -> pl.DataFrame:
    standing = rows.filter(pl.col("reason").is_null())
    entries = language.fold({*standing["key1"], *standing["key2"]})
    return _reject(rows, pl.col("key1").replace(entries) == pl.col("key2").replace(entries), "forms of one term")


def _pairs(rows: pl.DataFrame, language: Language) -> pl.DataFrame:
    kept = rows.filter(pl.col("reason").is_null())
    spellings = defaultdict(list)
    for word, key in dict(kept.select("headword", "head").rows() + kept.select("candidate", "tail").rows()).items():
        spellings[key].append(language.tidy(word))
    terms = {key: language.natural_spelling(seen) for key, seen in spellings.items()}
    return kept.sort(PAIR).select(
        *PAIR, term1=pl.col("key1").replace(terms), term2=pl.col("key2").replace(terms), relation="relation"
    )
