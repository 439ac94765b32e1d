"""Deleting what no kept release, kept model or open run needs. Nothing under `answers/` is ever a candidate."""

import logging
import re
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import islice

from anlam.corpus.baseline import was_mixed_with_starter
from anlam.errors import AnlamError
from anlam.maintenance.runs import RunRecord, recorded_runs
from anlam.records.task_ids import TRAINING
from anlam.storage import models, releases
from anlam.storage.base import Store
from anlam.storage.lease import PRUNING
from anlam.storage.output import find_output, follow_ref
from anlam.storage.releases import REF_PATTERN, month_and_revision

log = logging.getLogger(__name__)

AREAS = ("releases", "models", "work", "inputs", "checkpoints", "runs")
FOLDER = re.compile(
    rf"({REF_PATTERN}|(?:work/\w+|models/\w+|checkpoints)/[0-9a-f]{{20}}|inputs/[0-9a-f]{{64}}|runs/\w+/[\w-]+)/"
)
"""Only what anlam itself has made."""
PATIENCE = timedelta(minutes=2)


@dataclass(frozen=True)
class Pruning:
    releases: list[str]
    models: list[str]
    folders: dict[str, int]
    """Every folder that goes, with its bytes."""
    kept_bytes: int

    @property
    def bytes_by_area(self) -> dict[str, int]:
        return {area: sum(size for name, size in self.folders.items() if name.startswith(area)) for area in AREAS}


def plan_pruning(store: Store, keep: int) -> Pruning:
    sizes: Counter[str] = Counter()
    for key, size in store.sizes("").items():
        sizes[found[1] if (found := FOLDER.match(key)) else ""] += size
    pointer, promoted, runs = releases.read_pointer(store), models.read_pointer(store), recorded_runs(store)
    kept_models = {name for kind in promoted.evaluations for name in promoted.versions(kind).kept(keep)}
    kept = {"", *_kept_releases(store, pointer, sizes, keep)}
    kept |= _with_inputs(store, _still_in_use(store, pointer.current, runs))
    for name, model in models.named_models(store).items():
        kept |= {model.evaluation.ref, model.evaluation.manifest.input_refs["model"]} if name in kept_models else set()
    kept |= {run.folder for run in runs if run.is_open or _tells_of(run, kept)}
    if any(run.is_open and run.dag == TRAINING for run in runs):
        kept |= {folder for folder in sizes if folder.startswith("checkpoints/")}
    return Pruning(
        releases=[ref for ref in pointer.published if ref not in kept],
        models=[name for name, ref in promoted.promoted.items() if name not in kept_models and ref not in kept],
        folders={folder: size for folder, size in sizes.items() if folder not in kept},
        kept_bytes=sum(sizes[folder] for folder in kept),
    )


def prune(store: Store, keep: int, person: str) -> Pruning:
    """Tasks that start meanwhile wait until it is over."""
    with PRUNING.held(store) as renew:
        _wait_for_tasks(store, renew)
        models.move_models_out_of_work(store)
        pruning = plan_pruning(store, keep)
        if pruning.releases:
            releases.unlist_releases(store, pruning.releases, person)
        if pruning.models:
            models.unlist_models(store, pruning.models, person)
        for folder in [*pruning.folders, ".scratch"]:
            renew()
            store.delete(f"{folder}/manifest.json")  # first, so that half an output never looks done
            store.delete_folder(folder)
    return pruning


def _wait_for_tasks(store: Store, renew: Callable[[], None]) -> None:
    """What a running task has read or written is not in its journal yet."""
    deadline, told = datetime.now(UTC) + PATIENCE, ""
    while busy := ", ".join(task for run in recorded_runs(store) for task in run.running_tasks):
        if datetime.now(UTC) > deadline:
            raise AnlamError(f"nothing was deleted, because {busy} is still at work: prune again when it has ended")
        if busy != told:
            log.info("Waiting for %s to end", told := busy)
        time.sleep(0.5)
        renew()


def _kept_releases(store: Store, pointer: releases.Pointer, folders: Iterable[str], keep: int) -> set[str]:
    kept = pointer.versions.kept(keep)
    if pointer.current:
        if (current := find_output(store, pointer.current)) and was_mixed_with_starter(current):
            kept |= set(pointer.published)  # the next run needs them all, to tell whose terms were withdrawn
        month = month_and_revision(pointer.current)[0]
        last_month = (ref for ref in pointer.versions.usable if month_and_revision(ref)[0] < month)
        kept |= set(islice(last_month, keep > 1))
    # Perhaps the pointer was lost, so a release that passed its gate goes only by way of the pointer.
    pruned = {event.version for event in pointer.history if event.action == "prune"}
    unlisted = {ref for ref in folders if ref.startswith("releases/")} - {*pointer.published, *pruned}
    return kept | {ref for ref in unlisted if (release := find_output(store, ref)) and release.passed}


def _still_in_use(store: Store, current: str | None, runs: list[RunRecord]) -> Iterator[str]:
    """What open runs have made; and what next month would reuse: the current release's work, and the vectors.

    The work for the current models too, or running their month again would train them anew.
    """
    evaluations = set(models.read_pointer(store).evaluations.values())
    for run in runs:
        refs = {step.ref for step in run.steps if step.ref}
        yield from refs if run.is_open or not refs.isdisjoint(evaluations) else ()
    if current and (release := find_output(store, current)):
        yield from release.manifest.input_refs.values()
    for key in store.keys("vectors", "/model.txt"):
        if fasttext := follow_ref(store, key):
            yield fasttext.ref


def _with_inputs(store: Store, refs: Iterable[str]) -> set[str]:
    found, pending = set(), list(refs)
    while pending:
        if (ref := pending.pop()) in found:
            continue
        found.add(ref)
        if not ref.startswith("releases/") and (output := find_output(store, ref)):  # a release stands alone
            pending += output.manifest.input_refs.values()
            if output.manifest.handoff == "inputs":
                found |= {f"inputs/{sha256}" for sha256 in output.table("files")["sha256"]}
    return found


def _tells_of(run: RunRecord, kept: set[str]) -> bool:
    """Whether it wrote a kept release or evaluation, or was the last to find it."""
    wrote = (step.ref for step in run.steps if step.state == "done" or run.is_latest)
    return any(ref.startswith(("releases/", "models/evaluation/")) and ref in kept for ref in wrote)
