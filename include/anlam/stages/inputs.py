"""Copying a run's inputs into the store, so that a task cleared weeks later sees the same ones."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
from pydantic import RootModel

from anlam.errors import AnlamError
from anlam.handoffs.lexicon import INPUTS, input_key
from anlam.local_files import version_of
from anlam.readers.sources import Source, list_sources
from anlam.run import Run
from anlam.storage.base import REQUESTS
from anlam.storage.digests import digest_of, file_digest
from anlam.storage.output import Output, find_output

SEEN = "inputs/seen.json"
Digests = RootModel[dict[str, str]]


def copy_inputs(run: Run) -> Output:
    sources = list_sources(run)
    if sum(source.role == "vectors" for source in sources) > 1:
        raise AnlamError("vectors.model must name one .bin file, not a folder")
    seen = (run.store.load(SEEN, Digests) or Digests({})).root
    files = _copy_all(run, sources, seen, set(run.store.keys("inputs")))
    recipe = INPUTS.recipe(run.store, 1, files=digest_of(files))
    if done := recipe.find():
        return done
    if find_output(run.store, recipe.ref):  # its gate failed, so a stored copy may be damaged
        _copy_all(run, sources, {}, set())
    return recipe.write({"files": pl.DataFrame(files, schema=INPUTS.tables["files"], orient="row")})


def _copy_all(run: Run, sources: list[Source], seen: dict[str, str], stored: set[str]) -> list[tuple[str, str, str]]:
    def copy(source: Source) -> str:
        known = seen.get(digest_of(source.stamp))
        return known if known and input_key(source.name, known) in stored else _copy_one(run, source, stored)

    with ThreadPoolExecutor(REQUESTS) as pool:
        copies = list(zip(sources, pool.map(copy, sources), strict=True))
    run.store.save(SEEN, Digests({digest_of(source.stamp): sha256 for source, sha256 in copies if source.stamp}))
    return list(dict.fromkeys((source.role, source.name, sha256) for source, sha256 in copies))


def _copy_one(run: Run, source: Source, stored: set[str]) -> str:
    with TemporaryDirectory() as scratch:
        path = source.fetch(Path(scratch))
        if source.role == "vectors":  # one from S3 can be checked no sooner
            from anlam.clustering.word_vectors import check_model

            check_model(path)
        version, sha256 = version_of(path), file_digest(path)
        if (key := input_key(source.name, sha256)) not in stored:
            run.store.upload(key, path)
            if version_of(path) != version:
                run.store.delete(key)
                raise OSError(f"{source.name} changed while it was being copied")
    return sha256
