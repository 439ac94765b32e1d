"""A corpus made small enough to travel inside the saved report, so that its search needs no server."""

import base64
import gzip
from concurrent.futures import ThreadPoolExecutor

import polars as pl

from anlam.records import DOMAINS, RELATIONS, SOURCES
from anlam.report.corpus import distinct_terms
from anlam.storage.output import Output

VOCABULARIES = {"relation": RELATIONS, "source": SOURCES, "domain": DOMAINS}


def pack(release: Output) -> dict[str, object]:
    """The terms, one a line, and each column as numbers. packed.js reads it."""
    pairs = release.table("corpus", ["key1", "key2", "term1", "term2", *VOCABULARIES])
    terms = distinct_terms(pairs.lazy()).sort("key")
    numbers = pairs.select(
        pl.col("key1", "key2").cast(pl.Enum(terms["key"])).to_physical().cast(pl.UInt32),
        *(pl.col(name).cast(pl.Enum(words)).to_physical().cast(pl.UInt8) for name, words in VOCABULARIES.items()),
    )
    parts = {column.name: column.to_numpy().tobytes() for column in numbers}
    parts["terms"] = terms["term"].str.join("\n").item().encode()
    with ThreadPoolExecutor() as pool:
        return {
            "vocabularies": VOCABULARIES,
            "parts": dict(zip(parts, pool.map(_squeeze, parts.values()), strict=True)),
        }


def _squeeze(data: bytes) -> str:
    return base64.b64encode(gzip.compress(data, compresslevel=1, mtime=0)).decode()
