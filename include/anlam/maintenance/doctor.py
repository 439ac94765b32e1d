"""Trying everything that a run will need, before the run does."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple
from uuid import uuid4

import polars as pl

from anlam.corpus.identity import check_store
from anlam.errors import AnlamError
from anlam.llm.providers import provider_for
from anlam.llm.shard import ShardWork
from anlam.llm.tasks.labelling import Labelling
from anlam.maintenance import verification
from anlam.readers.sources import list_sources
from anlam.run import Run, Waiting
from anlam.settings.labeller import Llm
from anlam.storage.base import Damaged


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
    if isinstance(run.settings.labeller, Llm):
        trials += provider_for(run.settings.llm, run.access).checks()
    if live:
        trials.append(("live job", partial(_live_job, run, run.settings.llm), "fix that, and try again"))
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


def _live_job(run: Run, settings: Llm) -> str:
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
