"""A corpus made small enough to travel inside the saved report, so that its search needs no server."""

import base64
import gzip
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl

from anlam.records import DOMAINS, RELATIONS, SOURCES
from anlam.storage.output import Output

VOCABULARIES = {"relation": RELATIONS, "source": SOURCES, "domain": DOMAINS}


def pack(release: Output) -> dict[str, object]:
    """The terms, one a line, and each column as numbers. packed.js reads it."""
    coded = release.scan("corpus").select(
        pl.col("term1", "term2").cast(pl.Categorical(pl.Categories.random())),
        *(pl.col(name).cast(pl.Enum(words)).to_physical().cast(pl.UInt8) for name, words in VOCABULARIES.items()),
    )
    pairs = coded.collect()
    # The codes depend on how threads raced, so each is replaced by its term's place in the list.
    terms = pl.concat([pairs["term1"], pairs["term2"]]).unique(maintain_order=True)
    codes = terms.to_physical().to_numpy()
    places = np.zeros(codes.max(initial=0) + 1, np.uint32)
    places[codes] = np.arange(len(codes))
    parts = {name: pairs[name].to_numpy().tobytes() for name in VOCABULARIES}
    parts |= {side: places[pairs[side].to_physical().to_numpy()].tobytes() for side in ("term1", "term2")}
    parts["terms"] = terms.cast(pl.String).str.join("\n").item().encode()
    with ThreadPoolExecutor() as pool:
        return {
            "vocabularies": VOCABULARIES,
            "parts": dict(zip(parts, pool.map(_squeeze, parts.values()), strict=True)),
        }


def _squeeze(data: bytes) -> str:
    return base64.b64encode(gzip.compress(data, compresslevel=1, mtime=0)).decode()
