"""Finding a term's pairs in a release. lookup.js does the same in the saved report, from the same data."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from anlam.language import knowledge_of, load_language
from anlam.language.spelling import plain, without_circumflex
from anlam.storage.output import Output, scan_table
from anlam.tables.columns import plain_letters

MOST = 500  # matches, and pairs of each relation
EDGES = re.compile(r"^[\W_]+|[\W_]+$")


class Index(NamedTuple):
    terms: pl.DataFrame
    """Each term of the lexicon or the corpus: `key`, `term`, `pairs` and `plain`."""
    stems: pl.DataFrame
    """Each last `word` of a term, with each other shape, `stem`, that it takes before an ending."""


def search(release: Output, code: str, query: str) -> dict[str, Any]:
    """`term` is the term that was meant, if any; `terms` has it first, and then the others that contain the query."""
    index, key = index_of(release, code), load_language(code).key(query)
    bare, fold = EDGES.sub("", key), plain if query.isascii() else without_circumflex
    meant = next((term for typed in (key, bare) if typed for term in _meant(index, code, typed, fold)), None)
    others = index.terms.filter(
        pl.col("plain").str.contains(plain(bare), literal=True) & bool(bare), pl.col("pairs") > 0
    )
    others = others.filter(pl.col("key") != meant["key"]) if meant else others
    order = [pl.col("plain") != plain(bare), ~pl.col("plain").str.starts_with(plain(bare)), -pl.col("pairs"), "key"]
    first = [{"term": meant["term"], "pairs": meant["pairs"]}] if meant and meant["pairs"] else []
    return {
        "term": meant and meant["term"],
        "is_as_typed": meant is not None and meant["key"] in (key, bare),
        "matches": len(first) + len(others),
        "terms": first + others.sort(order).head(MOST).select("term", "pairs").to_dicts(),
        "pairs": _pairs_of(release, meant["key"]).to_dicts() if meant and first else [],
    }


def _meant(index: Index, code: str, typed: str, fold: Callable[[str], str]) -> Iterator[dict[str, Any]]:
    """As typed; then with other accents; then without an ending, the shortest first."""
    for keys in _readings(index, code, fold(typed), fold):
        found = index.terms.filter(pl.col("plain").is_in([plain(key) for key in keys])).to_dicts()
        fitting = (term for term in found if fold(term["key"]) in keys)
        yield from sorted(fitting, key=lambda term: (term["key"] != typed, -term["pairs"], term["key"]))


def _readings(index: Index, code: str, typed: str, fold: Callable[[str], str]) -> Iterator[list[str]]:
    yield [typed]
    start, endings = typed.rfind(" ") + 1, _endings(code, fold)
    for cut in range(len(typed) - 1, start + 1, -1):
        if typed[cut:].removeprefix("'") in endings:
            stem = typed[start:cut]
            shapes = index.stems.filter(plain=plain(stem)).select("stem", "word").iter_rows()
            yield [typed[:cut], *(typed[:start] + fold(word) for shape, word in shapes if fold(shape) == stem)]


@lru_cache
def _endings(code: str, fold: Callable[[str], str]) -> frozenset[str]:
    return frozenset(map(fold, knowledge_of(code).grammar.endings))


def index_of(release: Output, code: str) -> Index:
    return _index(release.path("corpus.parquet"), release.path("lexicon.parquet"), code)


@lru_cache(maxsize=2)
def _index(corpus: Path, lexicon: Path, code: str) -> Index:
    sides = [scan_table(corpus).select(key=f"key{side}", term=f"term{side}", pairs=pl.lit(1)) for side in "12"]
    named = pl.concat([*sides, scan_table(lexicon).select("key", "term", pairs=pl.lit(0))])
    terms = named.group_by("key").agg(pl.first("term"), pl.sum("pairs").cast(pl.Int64)).sort("key").collect()
    words, grammar = terms["key"].str.extract(r"(\S+)$").drop_nulls().unique().sort(), knowledge_of(code).grammar
    rows = [(word, stem) for word in words for stem in sorted(grammar.stems(word) - {word})]
    stems = pl.DataFrame(rows, {"word": pl.String, "stem": pl.String}, orient="row")
    return Index(terms.with_columns(plain=plain_letters("key")), stems.with_columns(plain=plain_letters("stem")))


def _pairs_of(release: Output, key: str) -> pl.DataFrame:
    is_first = pl.col("key1") == key
    pairs = release.scan("corpus").filter(is_first | (pl.col("key2") == key))
    other = pl.when(is_first).then("term2").otherwise("term1")
    shown = pl.int_range(pl.len()).over("relation") < MOST
    return pairs.select(other.alias("term"), "relation", "source", "domain").filter(shown).collect()
