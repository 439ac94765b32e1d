"""The corpus's terms that lie nearest to a new one."""

import logging
from functools import lru_cache

import numpy as np
import polars as pl

from anlam.local_files import atomic_path, latest_in_cache
from anlam.storage.digests import digest_of
from anlam.storage.models import Evaluated
from anlam.storage.output import Output
from anlam.training.embedder import Embedder

log = logging.getLogger(__name__)

NEIGHBOURS = 10
QUERIES_AT_ONCE = 128

load_embedder = lru_cache(maxsize=2)(Embedder)


def nearest_terms(terms: list[str], keys: pl.Series, embedder: Evaluated, release: Output) -> list[list[int]]:
    """By their places in `keys`, which are all the release's, in order."""
    vectors, count = _vectors(keys, embedder, release), min(NEIGHBOURS, len(keys))
    queries = load_embedder(embedder.folder()).embed(terms)
    nearest = []
    for start in range(0, len(terms), QUERIES_AT_ONCE):
        for scores in queries[start : start + QUERIES_AT_ONCE] @ vectors.T:
            best = np.argpartition(-scores, count - 1)[:count]
            nearest.append(best[np.argsort(-scores[best])].tolist())
    return nearest


def _vectors(keys: pl.Series, embedder: Evaluated, release: Output) -> np.ndarray:
    stamp = digest_of([release.digest, embedder.model.digest])[:16]
    path = latest_in_cache(f"term-vectors/{digest_of(release.store.location)[:16]}", stamp) / "vectors.npy"
    if not path.exists():
        log.info("embedding the release's %s terms, once; --no-models does without", f"{len(keys):,}")
        with atomic_path(path) as draft:
            np.save(draft, load_embedder(embedder.folder()).embed(keys.to_list()))
    return np.load(path, mmap_mode="r")
