"""Reading a store back, to find damage before a run does."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from anlam.errors import AnlamError
from anlam.llm import ledger
from anlam.llm.ledger import JOBS, Job, WriteOff, job_folder
from anlam.llm.runners import runner_for, settings_of
from anlam.llm.runners.batch import BatchRunner
from anlam.readers.files import is_system_file
from anlam.run import Run
from anlam.storage import models, releases
from anlam.storage.base import Damaged, Store
from anlam.storage.journal import Journal, Step
from anlam.storage.output import TRANSFERS, find_output

BACKUP = "Restore it from a backup"
OUTPUT = re.compile(r"((?:work|models)/\w+/[0-9a-f]{20})/manifest\.json")
INPUT = re.compile(r"inputs/([0-9a-f]{64})/.+")


class Fault(NamedTuple):
    key: str
    advice: str


def faults_in_answers(run: Run) -> Iterator[Fault]:
    store, stamps = run.store, dict.fromkeys(run.store.keys(JOBS), "")  # no stamp, so no cache
    for number in range(1, ledger.last_job_number(stamps) + 1):
        if f"{job_folder(number)}/write-off.json" in stamps:
            continue
        write_off = (
            f"As a last resort, `{run.settings.command('doctor', '--write-off', str(number))}` has it paid for again"
        )
        for key in _damaged_keys_of(store, number, stamps):
            repair = f", or fetch it from the staging bucket with `{run.settings.command('doctor', '--repair')}`"
            yield Fault(key, f"It belongs to job {number}. {BACKUP}{repair * ('/rows/' in key)}. {write_off}")


def _damaged_keys_of(store: Store, number: int, stamps: dict[str, str]) -> list[str]:
    try:
        job = ledger.read_job(store, number, stamps)
    except Damaged as error:
        return [error.key]
    assert job
    entries = (key for key in stamps if key.startswith(job.folder) and ledger.ENTRY.fullmatch(key))
    altered = [key for key in entries if not ledger.has_right_checksum(store.read(key) or b"{}")]
    return altered or _mismatches(store, job.files)


def _mismatches(store: Store, files: dict[str, str]) -> list[str]:
    with ThreadPoolExecutor(TRANSFERS) as pool:
        return [key for key, found in zip(files, pool.map(store.sha256, files), strict=True) if found != files[key]]


def faults_in_releases(run: Run, *, only_current: bool = False) -> Iterator[Fault]:
    pointer = releases.read_pointer(run.store)
    for ref in pointer.published:
        if ref == pointer.current:
            way_out = f"or `{run.settings.command('rollback')}`; or run the month again, which publishes a new revision"
            yield from (Fault(key, f"{BACKUP}; {way_out}") for key in _damaged_output(run.store, ref, passed=True))
        elif not only_current:
            advice = f"{BACKUP}. Until then it cannot be rolled back to; nothing else needs it"
            yield from (Fault(key, advice) for key in _damaged_output(run.store, ref, passed=True))


def faults_elsewhere(run: Run) -> Iterator[Fault]:
    store, keys = run.store, run.store.keys("")
    pointer, promoted = models.read_pointer(store), {}
    for name, ref in pointer.promoted.items():
        other = f"make another current with `{run.settings.command('rollback', models.kind_of(name))}`"
        is_current = ref in pointer.evaluations.values()
        advice = (
            f"It belongs to {name}. {BACKUP}"
            + is_current * f"; or {other}; or delete its folder and {models.POINTER}, and train again"
        )
        promoted[ref] = advice
        with suppress(Damaged):
            promoted |= {output.manifest.input_refs["model"]: advice} if (output := find_output(store, ref)) else {}
    for ref in sorted({*promoted, *(found[1] for found in map(OUTPUT.fullmatch, keys) if found)}):
        advice = promoted.get(ref, f"Delete the folder {ref}: a run makes it again")
        yield from (Fault(key, advice) for key in _damaged_output(store, ref, passed=ref in promoted))
    copies = {key: found[1] for key in keys if (found := INPUT.fullmatch(key)) and not is_system_file(key)}
    yield from (Fault(key, "Delete it: a run copies the input again") for key in _mismatches(store, copies))
    for folder, record in (("runs", Step), ("months", Journal)):
        for key in store.keys(folder, ".json"):
            try:
                store.load(key, record)
            except Damaged:
                yield Fault(key, "Delete it: it only tells of a past run")


def _damaged_output(store: Store, ref: str, *, passed: bool) -> list[str]:
    try:
        if (output := find_output(store, ref)) is None:
            return [f"{ref}/manifest.json"]
        files = {f"{output.manifest.folder}/{name}": sha256 for name, sha256 in output.manifest.files.items()}
        return _mismatches(store, files) + [f"{ref}/verdict.json"] * (not output.passed and passed)
    except Damaged as error:
        return [error.key]


def refetch_rows(run: Run) -> Iterator[Job]:
    """The jobs whose damaged answers were whole in the staging bucket. They are stored under their SHA-256."""
    for job in ledger.Ledger(run.store).jobs:
        is_damaged = job.receipt and any("/rows/" in key for key in _mismatches(run.store, job.files))
        runner = is_damaged and (settings := settings_of(run, job)) and runner_for(run, settings)
        if job.receipt and isinstance(runner, BatchRunner) and runner.fetch_rows(job.intent.output) == job.receipt.rows:
            yield job


def write_off(store: Store, number: int, person: str) -> None:
    stamps = dict.fromkeys(store.keys(JOBS), "")
    if not 1 <= number <= ledger.last_job_number(stamps):
        raise AnlamError(f"there is no job {number}")
    key = f"{job_folder(number)}/write-off.json"
    if key not in stamps and not _damaged_keys_of(store, number, stamps):
        raise AnlamError(f"job {number} is not damaged, so its answers stay in use")
    ledger.add_entry(store, key, WriteOff(by=person, at=datetime.now(UTC)))
