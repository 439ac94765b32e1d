"""The paper's dictionary filter: a dictionary is trusted only on words that have one narrow sense."""

from collections import defaultdict

import polars as pl

from anlam.language.rules import RuleLanguage
from anlam.records import DEFINITION, PAIR, PLACEHOLDER, RELATIONS
from anlam.tables.columns import each_distinct, with_reasons

MAX_CANDIDATES = 2
ENTRIES = ("head_entry", "tail_entry")


def filter_dictionary(entries: pl.DataFrame, language: RuleLanguage) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each row of headword, candidate and relation becomes one pair, or one reject with the first reason to apply."""
    rows = _keyed(entries, language)
    rows = _reject(rows, ~pl.col("relation").is_in(RELATIONS), "unknown relation")
    rows = _reject(rows, pl.col("key1") == pl.col("key2"), "lists itself")
    rows = _reject(_folded(rows, language), pl.col("head_entry") == pl.col("tail_entry"), "forms of one term")
    rows = _reject_broad(rows)
    rows = _reject_unlike(rows, language)
    relations = pl.col("relation").n_unique().over("reason", *PAIR)
    rows = _reject(rows, relations > 1, "listed with two relations")
    rows = _reject(rows, ~pl.struct("reason", *PAIR).is_first_distinct(), "duplicate")
    item = pl.concat_str("headword", "candidate", separator=" | ")
    return _pairs(rows, language), rows.drop_nulls("reason").select(item=item, reason="reason")


def _keyed(entries: pl.DataFrame, language: RuleLanguage) -> pl.DataFrame:
    entries = entries if "mapped" in entries.columns else entries.with_columns(mapped=False)
    keys = each_distinct(pl.concat([entries["headword"], entries["candidate"]]), language.key)
    faults = each_distinct(keys, language.fault)
    count = len(entries)
    rows = entries.with_columns(head=keys.head(count), tail=keys.tail(count), reason=pl.lit(None, pl.String))
    rows = with_reasons(rows, {name: pl.col("relation") == name for name in (DEFINITION, PLACEHOLDER)})
    for column, fault in [("headword", faults.head(count)), ("candidate", faults.tail(count))]:
        rows = _reject(rows, pl.col(column) == "", f"no {column}")
        rows = rows.with_columns(reason=pl.coalesce("reason", fault))
    return rows.with_columns(key1=pl.min_horizontal("head", "tail"), key2=pl.max_horizontal("head", "tail"))


def _reject(rows: pl.DataFrame, condition: pl.Expr, reason: str) -> pl.DataFrame:
    return with_reasons(rows, {reason: condition})


def _folded(rows: pl.DataFrame, language: RuleLanguage) -> pl.DataFrame:
    """The merge will fold these words, so it is their entries that must be narrow."""
    standing = rows.filter(pl.col("reason").is_null())
    entries = language.fold({*standing["head"], *standing["tail"]})
    return rows.with_columns(head_entry=pl.col("head").replace(entries), tail_entry=pl.col("tail").replace(entries))


def _reject_broad(rows: pl.DataFrame) -> pl.DataFrame:
    """A word with many candidates, or that many headwords list, has many senses. A pair holds in one at best."""
    standing = rows.filter(pl.col("reason").is_null())
    for relation in ("synonym", "antonym"):  # co-hyponyms are many by nature
        here = (pl.col("relation") == relation) & ~pl.col("mapped")
        broad, listed = (
            standing.filter(here).group_by(own).agg(pl.n_unique(other)).filter(pl.col(other) > MAX_CANDIDATES)[own]
            for own, other in (ENTRIES, ENTRIES[::-1])
        )
        rows = _reject(
            rows, here & pl.col("head_entry").is_in(broad.implode()), f"more than {MAX_CANDIDATES} candidates"
        )
        is_ambiguous = pl.any_horizontal(pl.col(*ENTRIES).is_in(pl.concat([broad, listed]).implode()))
        rows = _reject(rows, here & is_ambiguous, "ambiguous")
    return rows


def _reject_unlike(rows: pl.DataFrame, language: RuleLanguage) -> pl.DataFrame:
    """Thesauri that were cut from definitions by a program hold scraps of those sentences."""
    standing = rows.filter(pl.col("reason").is_null())
    classes = {key: language.word_classes(key) for key in {*standing["key1"], *standing["key2"]}}

    def can_be(side: str, word_class: str) -> pl.Expr:
        keys = [key for key, found in classes.items() if word_class in found]
        return pl.col(side).is_in(pl.Series(keys, dtype=pl.String).implode())

    is_cut = ~pl.col("mapped")  # a rule that leads one way was written on purpose
    verb1, other1, verb2, other2 = (can_be(side, word_class) for side in PAIR for word_class in ("verb", "other"))
    rows = _reject(rows, is_cut & (~(verb1 | other1) | ~(verb2 | other2)), "a piece of a sentence")
    return _reject(rows, is_cut & ~(verb1 & verb2) & ~(other1 & other2), "a verb and a word that is none")


def _pairs(rows: pl.DataFrame, language: RuleLanguage) -> pl.DataFrame:
    kept = rows.filter(pl.col("reason").is_null())
    spellings = defaultdict(list)
    for word, key in dict(kept.select("headword", "head").rows() + kept.select("candidate", "tail").rows()).items():
        spellings[key].append(language.tidy(word))
    terms = {key: language.natural_spelling(seen) for key, seen in spellings.items()}
    return kept.sort(PAIR).select(
        *PAIR, term1=pl.col("key1").replace(terms), term2=pl.col("key2").replace(terms), relation="relation"
    )
