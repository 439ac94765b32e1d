"""Acting on an LLM's word that a string is no term, or is misspelt. Only where nothing else speaks for the string."""

from difflib import SequenceMatcher

import polars as pl

from anlam.language.likeness import skeleton
from anlam.llm.tasks.signs import is_attested
from anlam.records import PAIR
from anlam.run import Run
from anlam.tables.columns import each_distinct

LIKENESS = 0.8  # of a misspelling and its correction, at least

correction = pl.col("correction")


def cleaned_terms(run: Run, flags: pl.DataFrame, claims: pl.LazyFrame) -> pl.DataFrame:
    """A scrap stays if any source pairs it. A misspelling stays if a source other than an LLM does."""
    rows = flags.rename({"asked": "key"}).with_columns(right_key=each_distinct(flags["correction"], run.language.key))
    if rows.is_empty():
        return rows
    paired = pl.concat(claims.select("source", key=key) for key in PAIR).join(rows.lazy(), "key")
    rows = rows.join(paired.filter((correction == "") | (pl.col("source") != "llm")).collect(), "key", "anti")
    rows = rows.filter(~pl.col("right_key").is_in(flags["asked"].implode()))
    is_believed = (_is_believed(run, *keys) for keys in rows.select("key", "right_key").iter_rows())
    return rows.filter(pl.Series(is_believed, dtype=pl.Boolean)).sort("key")


def _is_believed(run: Run, key: str, right_key: str) -> bool:
    """One real phrase is never taken for a misspelling of another: yasama hakkı, yaşama hakkı."""
    if key in run.knowledge.senses or not right_key:
        return key not in run.knowledge.senses
    if skeleton(key) == skeleton(right_key):
        return True
    is_alike = SequenceMatcher(None, key, right_key).ratio() >= LIKENESS
    return is_alike and is_attested(run, right_key, set()) and not is_attested(run, key, set())


def corrected(claims: pl.LazyFrame, cleaned: pl.DataFrame) -> pl.LazyFrame:
    """A misspelling's pairs go to the term that was meant."""
    typos = cleaned.filter(correction != "")
    for side in "12" if len(typos) else "":
        term = pl.col(f"key{side}").replace_strict(typos["key"], typos["correction"], default=pl.col(f"term{side}"))
        claims = claims.with_columns(
            pl.col(f"key{side}").replace(typos["key"], typos["right_key"]), term.alias(f"term{side}")
        )
    return claims


def without_cleaned(lexicon: pl.DataFrame, cleaned: pl.DataFrame) -> pl.DataFrame:
    """A misspelling becomes a form of its term, so that a search for it still finds that."""
    typos = cleaned.filter(correction != "").group_by("right_key").agg(typos="key").rename({"right_key": "key"})
    kept = lexicon.join(cleaned, "key", "anti", maintain_order="left").join(typos, "key", "left", maintain_order="left")
    return kept.with_columns(forms=pl.concat_list("forms", pl.col("typos").fill_null([]))).drop("typos")
