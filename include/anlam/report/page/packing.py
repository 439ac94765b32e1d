"""A corpus made small enough to travel inside the saved report, so that its search needs no server."""

import base64
import gzip
from concurrent.futures import ThreadPoolExecutor

import polars as pl

from anlam.records import DOMAINS, RELATIONS, SOURCES
from anlam.storage.output import Output

VOCABULARIES = {"relation": RELATIONS, "source": SOURCES, "domain": DOMAINS}


def pack(release: Output) -> dict[str, object]:
    """The terms, one a line, and each column as numbers. packed.js reads it."""
    numbered = pl.Categorical(pl.Categories.random())  # as they are met, in one pass
    coded = release.scan("corpus").select(
        pl.col("term1", "term2").cast(numbered),
        *(pl.col(name).cast(pl.Enum(words)).to_physical().cast(pl.UInt8) for name, words in VOCABULARIES.items()),
    )
    pairs = coded.collect()
    last = pl.max_horizontal(pl.col("term1", "term2").to_physical().max())
    each = pl.int_range(last + 1, dtype=pl.UInt32).cat.to(numbered, strict=False)
    terms = pairs.select(each.cast(pl.String).fill_null("").str.join("\n"))
    parts = {"terms": terms.item().encode()} | {part.name: part.to_physical().to_numpy().tobytes() for part in pairs}
    with ThreadPoolExecutor() as pool:
        return {
            "vocabularies": VOCABULARIES,
            "parts": dict(zip(parts, pool.map(_squeeze, parts.values()), strict=True)),
        }


def _squeeze(data: bytes) -> str:
    return base64.b64encode(gzip.compress(data, compresslevel=1, mtime=0)).decode()
