"""Trying everything that a run will need, before the run does."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from uuid import uuid4

import polars as pl

from anlam.errors import AnlamError
from anlam.labelling.vertex.relations import Labelling
from anlam.labelling.vertex.shard import ShardWork
from anlam.maintenance import verification
from anlam.run import Run, Waiting
from anlam.settings.labeller import Vertex
from anlam.sources import list_sources
from anlam.storage.identity import check_store
from anlam.storage.store import Damaged


class Finding(NamedTuple):
    subject: str
    ok: bool
    detail: str


class Probe(Labelling):
    """The real prompt, a term a row, under a name of its own so that the corpus never uses its answers."""

    request_sizes = (1,)

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.name = f"probe-{uuid4().hex}"


def examine(run: Run, live: bool, verify: bool) -> Iterator[Finding]:
    trials: list[tuple[str, Callable[[], str], str]] = [
        ("inputs", partial(_inputs, run), "correct the path under [inputs] or [vectors]"),
        ("store", partial(_store, run), "correct `store`, or the rights to it"),
    ]
    if isinstance(settings := run.settings.labeller, Vertex):
        trials += [
            (
                "staging",
                partial(_staging, run, settings),
                "correct labeller.staging, or grant roles/storage.objectUser",
            ),
            ("vertex", partial(_vertex, run, settings), "correct labeller.project, or grant roles/aiplatform.user"),
        ]
        if live:
            trials.append(("live job", partial(_live_job, run, settings), "fix that, and try again"))
    elif live:
        raise AnlamError('--live needs labeller.kind = "vertex"')
    for subject, trial, advice in trials:
        try:
            yield Finding(subject, True, trial())
        except (AnlamError, OSError) as error:
            yield Finding(subject, False, f"{str(error).rstrip('.')}. What to do: {advice}")
    yield from _stored_data(run, verify)


def _stored_data(run: Run, verify: bool) -> Iterator[Finding]:
    searches = {
        "answers": verification.faults_in_answers(run),
        "releases" if verify else "current release": verification.faults_in_releases(run, only_current=not verify),
        **({"models, work and inputs": verification.faults_elsewhere(run)} if verify else {}),
    }
    for subject, search in searches.items():
        try:
            faults = [f"{run.store.address(key)} is missing or damaged. {advice}" for key, advice in search]
        except Damaged as error:
            faults = [f"{run.store.address(error.key)} is damaged. {verification.BACKUP}"]
        except (AnlamError, OSError) as error:
            faults = [str(error)]
        yield from [Finding(subject, False, fault) for fault in faults] or [
            Finding(subject, True, "nothing is damaged")
        ]


def _inputs(run: Run) -> str:
    return f"{len(list_sources(run)):,} files"


def _store(run: Run) -> str:
    check_store(run.store, run.settings)
    key = f"doctor/{uuid4().hex}"
    try:
        if not run.store.create(key, b"first") or run.store.create(key, b"second"):
            raise AnlamError(
                f"{run.store.location} ignores conditional writes, which keep a term from being paid twice"
            )
        run.store.update(key, lambda data: (data or b"") + b" and changed")
        if run.store.read(key) != b"first and changed":
            raise AnlamError(f"{run.store.location} does not give back what was written")
    finally:
        run.store.delete(key)
    return f"{run.store.location} takes conditional writes"


def _staging(run: Run, settings: Vertex) -> str:
    from anlam.labelling.vertex.client import Staging

    staging, folder = (
        Staging(settings.storage_endpoint, run.access.google_key),
        f"{settings.staging.rstrip('/')}/doctor",
    )
    with TemporaryDirectory() as scratch:
        path, uri = Path(scratch, "trial"), f"{folder}/{uuid4().hex}"
        path.write_text("trial")
        staging.upload(uri, path)
        staging.list(folder)
        staging.download(uri, path)
        staging.delete(uri)
    return f"{settings.staging} can be written, listed and read"


def _vertex(run: Run, settings: Vertex) -> str:
    from anlam.labelling.vertex.jobs import Courier

    Courier(run, settings).jobs_at(settings.parent).find(settings.parent, "anlam-doctor")
    return f"the batch jobs of {settings.parent} can be listed"


def _live_job(run: Run, settings: Vertex) -> str:
    probe = Probe(run)
    terms = [cluster[0] for cluster in probe.examples["question"]["ask"]]
    keys = [run.language.key(term) for term in terms]
    items = pl.DataFrame({"key": keys, "text": terms, "cluster": range(len(terms)), "ask": True})
    work = ShardWork(probe, settings.model_copy(update={"attempts": 1}), None, "doctor", items)
    while isinstance(output := work.proceed(), Waiting):
        time.sleep(settings.poll_seconds)
    if reasons := set(output.table("items")["reason"]) - {""}:
        raise AnlamError(f"a row got no answer: {reasons.pop()}")
    return f"{settings.model} answered {len(terms)} rows with {output.manifest.rows['findings']} pairs"
