"""Trying everything that a run will need, before the run does."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple
from uuid import uuid4

import polars as pl

from anlam.corpus.identity import check_store
from anlam.errors import AnlamError
from anlam.handoffs.quality import is_good_enough
from anlam.llm.ledger import PROBE
from anlam.llm.providers import provider_for
from anlam.llm.shard import ShardWork
from anlam.llm.tasks import TASKS, task_for
from anlam.maintenance import verification
from anlam.readers.sources import list_sources
from anlam.run import Run, Waiting
from anlam.settings.labeller import Llm
from anlam.storage.base import Damaged


class Finding(NamedTuple):
    subject: str
    ok: bool
    detail: str


def examine(run: Run, live: bool, verify: bool) -> Iterator[Finding]:
    trials: list[tuple[str, Callable[[], str], str]] = [
        ("inputs", partial(_inputs, run), "correct the path under [inputs] or [vectors]"),
        ("store", partial(_store, run), "correct `store`, or the rights to it"),
    ]
    if isinstance(labeller := run.settings.labeller, Llm):
        trials += provider_for(labeller, run.access).checks()
        if labeller.checker:
            trials += [
                (f"checker's {name}", trial, advice)
                for name, trial, advice in provider_for(labeller.checker, run.access).checks()
            ]
    if live:
        probes = {
            subject: _probe(run, subject) for subject in TASKS if subject != "extraction" or run.settings.llm.extract
        }
        trials += [
            (f"live {subject}", partial(_live_job, probe, probes.values()), "fix that, and try again")
            for subject, probe in probes.items()
        ]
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


def _probe(run: Run, subject: str) -> ShardWork:
    """The real prompt, on the terms of its own example."""
    task, settings = task_for(run, subject, f"{PROBE}-{uuid4().hex}"), run.settings.llm
    reader = settings.second_reader if subject == "checking" else settings
    items = pl.DataFrame(task.example_items(), orient="row").with_columns(cluster=pl.int_range(pl.len()), ask=True)
    return ShardWork(task, reader.model_copy(update={"attempts": 1}), None, "doctor", items)


def _live_job(probe: ShardWork, all_probes: Iterable[ShardWork]) -> str:
    while isinstance(stored := probe.proceed(), Waiting):
        for other in all_probes:  # a batch job may take hours, so they wait side by side
            with suppress(AnlamError, OSError):
                other.proceed()
        time.sleep(probe.settings.poll_seconds)
    output = stored.gather()
    if reasons := set(output.table("items")["reason"]) - {""}:
        raise AnlamError(f"an item got no answer: {reasons.pop()}")
    for *_, measure, hits, trials in output.table("quality").filter(~is_good_enough(probe.run.settings.gates)).rows():
        raise AnlamError(f"{probe.settings.model} scores {hits} of {trials} on {measure}")
    return f"{probe.settings.model} answered {len(probe.items)} items, with {output.manifest.rows['findings']} findings"
