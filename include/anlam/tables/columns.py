"""RuleLanguage rules applied to columns, and the canonical form of a pair."""

from collections.abc import Callable, Mapping
from typing import TypeVar

import polars as pl

from anlam.knowledge.base import KnowledgeBase
from anlam.language.rules import RuleLanguage
from anlam.records import DOMAINS

# Ordered, so that the least of several domains is the most particular.
DOMAIN_RANK = pl.Enum(DOMAINS)

Frame = TypeVar("Frame", pl.DataFrame, pl.LazyFrame)


def each_distinct(values: pl.Series, rule: Callable[[str], str | None]) -> pl.Series:
    """Rules are Python, and terms repeat: call the rule once for each distinct value."""
    distinct = values.unique()
    return values.replace_strict(distinct, pl.Series(map(rule, distinct.to_list()), dtype=pl.String)).cast(pl.String)


def plain_letters(column: str) -> pl.Expr:
    """As `spelling.plain`."""
    return pl.col(column).str.normalize("NFD").str.replace_all("[\u0300-\u036f]", "").str.replace_all("ı", "i")


def without_circumflexes(column: str) -> pl.Expr:
    """As `spelling.without_circumflex`."""
    return pl.col(column).str.normalize("NFD").str.replace_all("\u0302", "", literal=True).str.normalize("NFC")


def tally(rows: pl.LazyFrame, values: pl.Expr) -> dict[str, int]:
    """How often each value occurs, the commonest first."""
    counts = rows.select(value=values).group_by("value").len()
    return dict(counts.sort("len", "value", descending=[True, False]).collect().rows())


def with_keys(pairs: pl.DataFrame, language: RuleLanguage) -> pl.DataFrame:
    """For terms as someone typed them."""
    return pairs.with_columns(
        each_distinct(pairs[f"term{side}"], rule).alias(name + side)
        for name, rule in (("term", language.tidy), ("key", language.key))
        for side in "12"
    )


def in_key_order(pairs: pl.DataFrame) -> pl.DataFrame:
    swap = pl.col("key1") > pl.col("key2")
    sides = {f"{name}{a}": f"{name}{b}" for name in ("key", "term") for a, b in ((1, 2), (2, 1))}
    return pairs.with_columns(pl.when(swap).then(other).otherwise(own).alias(own) for own, other in sides.items())


def with_domain(pairs: pl.DataFrame, knowledge: KnowledgeBase) -> pl.DataFrame:
    ranks = each_distinct(pl.concat([pairs["key1"], pairs["key2"]]), knowledge.domain).cast(DOMAIN_RANK).to_physical()
    least = pl.min_horizontal(ranks.head(len(pairs)), ranks.tail(len(pairs)).alias("other"))
    return pairs.with_columns(domain=least.replace_strict(dict(enumerate(DOMAINS)), return_dtype=pl.String))


def with_reasons(rows: Frame, reasons: Mapping[str, pl.Expr]) -> Frame:
    """Gives each row that has no `reason` yet the first one whose condition it meets. Each sees the ones before."""
    kind = rows.collect_schema()["reason"]
    for reason, condition in reasons.items():
        rows = rows.with_columns(reason=pl.coalesce("reason", pl.when(condition).then(pl.lit(reason, kind))))
    return rows


def as_rejects(pairs: pl.DataFrame) -> pl.DataFrame:
    item = pl.concat_str("term1", "term2", "relation", "source", separator=" | ")
    return pairs.select(item=item, reason="reason")
