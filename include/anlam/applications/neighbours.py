"""The corpus's terms that lie nearest to a new one."""

import logging
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from anlam.local_files import atomic_path, cache_folder
from anlam.storage.digests import digest_of
from anlam.storage.models import Evaluated
from anlam.storage.output import Output
from anlam.training.embedder import Embedder

log = logging.getLogger(__name__)

NEIGHBOURS = 10
QUERIES_AT_ONCE = 128

load_embedder = lru_cache(maxsize=1)(Embedder)


def nearest_terms(terms: list[str], keys: Sequence[str], embedder: Evaluated, release: Output) -> list[list[str]]:
    """`keys` are all the release's, in order."""
    vectors, count = _vectors(keys, embedder, release), min(NEIGHBOURS, len(keys))
    queries = load_embedder(embedder.folder()).embed(terms)
    nearest = []
    for start in range(0, len(terms), QUERIES_AT_ONCE):
        for scores in queries[start : start + QUERIES_AT_ONCE] @ vectors.T:
            best = np.argpartition(-scores, count - 1)[:count]
            nearest.append([keys[place] for place in best[np.argsort(-scores[best])]])
    return nearest


def _vectors(keys: Sequence[str], embedder: Evaluated, release: Output) -> np.ndarray:
    """Kept on this machine until the store has another release or embedder."""
    folder = cache_folder() / "term-vectors" / digest_of(release.store.location)[:16]
    path = folder / f"{digest_of([release.digest, embedder.model.digest])[:16]}.npy"
    if not path.exists():
        log.info("embedding the release's %s terms, once; --no-models does without", f"{len(keys):,}")
        for outdated in set(folder.glob("[!.]*.npy")) - {path}:
            outdated.unlink(missing_ok=True)
        with atomic_path(path) as draft:
            np.save(draft, load_embedder(embedder.folder()).embed(keys))
    return np.load(path, mmap_mode="r")
