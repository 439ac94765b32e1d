"""Pairs made small enough to travel inside a page, which then needs no server. packed.js reads them."""

import base64
import gzip
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import polars as pl

from anlam.language import knowledge_of
from anlam.records import DOMAINS, RELATIONS, SOURCES
from anlam.report.search import index_of
from anlam.storage.output import Output
from anlam.tables.changes import KINDS, gravest_first


def pack_corpus(release: Output, code: str) -> dict[str, Any]:
    index = index_of(release, code)
    vocabularies = {"relation": RELATIONS, "source": SOURCES, "domain": DOMAINS}
    stems = index.stems.select(pl.concat_str("word", "stem", separator=" ").str.join("\n")).item()
    packed = _pack(release.scan("corpus"), index.terms["term"].unique(maintain_order=True), vocabularies, stems=stems)
    return packed | {"language": code, "endings": sorted(knowledge_of(code).grammar.endings)}


def pack_changes(output: Output, table: str) -> dict[str, Any]:
    rows = gravest_first(output.scan(table)).collect()
    terms = pl.concat([rows["term1"], rows["term2"]]).unique().sort()
    return _pack(rows.lazy(), terms, {"change": KINDS, "relation": ("", *RELATIONS), "was": ("", *RELATIONS)})


def _pack(
    rows: pl.LazyFrame, terms: pl.Series, vocabularies: Mapping[str, Sequence[str]], **texts: str
) -> dict[str, Any]:
    """The terms, one a line, and each column as numbers."""
    numbers = rows.select(
        pl.col("term1", "term2").cast(pl.Enum(terms)).to_physical().cast(pl.UInt32),
        *(pl.col(name).cast(pl.Enum(words)).to_physical().cast(pl.UInt8) for name, words in vocabularies.items()),
    )
    parts = {name: text.encode() for name, text in {"terms": terms.str.join("\n").item(), **texts}.items()}
    parts |= {column.name: column.to_numpy().tobytes() for column in numbers.collect()}
    with ThreadPoolExecutor() as pool:
        return {
            "vocabularies": vocabularies,
            "parts": dict(zip(parts, pool.map(_compress, parts.values()), strict=True)),
        }


def _compress(data: bytes) -> str:
    return base64.b64encode(gzip.compress(data, compresslevel=1, mtime=0)).decode()
