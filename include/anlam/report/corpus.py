"""What the pages read from a release's tables: its changes, and the pairs of a term."""

from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from anlam.columns import tally
from anlam.language.base import Language
from anlam.storage.output import Output, scan_table

EXAMPLES = 6
MATCHES = 12
MOST_PAIRS = 500


class Change(NamedTuple):
    kind: str
    relations: dict[str, int]
    examples: list[dict[str, str]]


def changes_in(output: Output) -> list[Change]:
    return _changes(output.path("changes.parquet"))


@lru_cache(maxsize=16)
def _changes(path: Path) -> list[Change]:
    rows = scan_table(path).with_columns(counted=pl.coalesce(pl.col("relation").replace("", None), "was"))
    return [_change(kind, rows.filter(change=kind)) for kind in ("added", "removed", "relabelled")]


def _change(kind: str, rows: pl.LazyFrame) -> Change:
    counts = tally(rows, pl.col("counted"))
    spread = rows.gather_every(max(sum(counts.values()) // EXAMPLES, 1)).head(EXAMPLES)
    return Change(kind, counts, spread.collect().to_dicts())


def search(release: Output, language: Language, query: str) -> dict[str, Any]:
    """The terms that contain the query, best first, and the pairs of the first."""
    key = language.key(query)
    typed = _plain(pl.Series([key])).item()
    found = terms_of(release).filter(pl.col("plain").str.contains(typed, literal=True) & bool(typed))
    nearness = (pl.col("key") == key, pl.col("plain") == typed, pl.col("plain").str.starts_with(typed))
    order = [*(~test for test in nearness), -pl.col("pairs"), pl.col("key")]
    best = found.bottom_k(MATCHES, by=order).sort(order)
    return {
        "matches": len(found),
        "terms": best.select("term", "pairs").to_dicts(),
        "pairs": _pairs_of(release, best["key"][0]).to_dicts() if len(best) else [],
    }


def terms_of(release: Output) -> pl.DataFrame:
    return _terms(release.path("corpus.parquet"))


@lru_cache(maxsize=2)
def _terms(path: Path) -> pl.DataFrame:
    sides = pl.concat(scan_table(path).select(key=f"key{side}", term=f"term{side}") for side in "12")
    terms = sides.group_by("key").agg(pl.first("term"), pairs=pl.len().cast(pl.Int64)).collect()
    return terms.with_columns(plain=_plain(terms["key"]))


def _plain(keys: pl.Series) -> pl.Series:
    """As typed on a keyboard without the language's letters."""
    return keys.str.normalize("NFD").str.replace_all(r"\p{M}", "").str.replace_all("ı", "i", literal=True)


def _pairs_of(release: Output, key: str) -> pl.DataFrame:
    is_first = pl.col("key1") == key
    pairs = release.scan("corpus").filter(is_first | (pl.col("key2") == key))
    other = pl.when(is_first).then("term2").otherwise("term1")
    shown = pl.int_range(pl.len()).over("relation") < MOST_PAIRS
    return pairs.select(other.alias("term"), "relation", "source", "domain").filter(shown).collect()
