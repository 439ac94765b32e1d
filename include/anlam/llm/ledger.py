"""Every job ever ordered, and what it cost. Entries are only ever added.

Job n can be entered only by someone who has read jobs 1 to n-1, because entering it is a write to a key that must be
free. That one write claims the job's items and reserves its money, across all shards and runs.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import count

from pydantic import Field

from anlam.records.base import Stored
from anlam.records.plans import Estimate
from anlam.settings.labeller import Price
from anlam.storage.base import REQUESTS, Damaged, Document, Store
from anlam.storage.digests import digest_of
from anlam.storage.manifest import Format

JOBS = "answers/jobs"
ENTRY = re.compile(rf"{JOBS}/(\d{{6}})/(?:intent|submission|receipt|write-off)\.json")
PROBE = "probe"
"""The topic of a job by which `anlam doctor` tries a model."""
MARK = re.compile(rf"{JOBS}/(\d{{6}})/(lost|passed|failed-\w+)\.txt")
UNRECORDED_CEILING = 7  # times its estimate: what the caps of version 0.1 came to


class Intent(Stored):
    format: Format = 1
    provider: str = Field(default="vertex", exclude_if=lambda kind: kind == "vertex")
    name: str
    """The job's name with the provider: how a job whose id was never recorded is found."""
    topic: str
    """The task's name."""
    month: str
    shard: str
    run_id: str
    attempt: int
    parent: str
    input: str
    output: str
    model: str
    thinking: str
    prompt: int
    instruction: str = ""
    """The digest of the prompt's text. Version 0.1 recorded none."""
    price: Price
    questions: str
    """The SHA-256 of the table of what each request asks."""
    estimate: Estimate
    ceiling_usd: float | None = None
    """Its cost if every request used all that it may. Version 0.1 recorded none."""
    at: datetime
    approved_usd: float = 0
    """The month's limit, if a person had raised it."""


class Submission(Stored):
    job: str


class Receipt(Stored):
    state: str
    problem: str = ""
    """Why asking again would be no use until someone has looked."""
    rows: str
    """The SHA-256 of the output rows."""
    billed_rows: int
    input_tokens: int
    output_tokens: int
    usd: float
    """With each row that may have run, but did not say what it used, at the most that it can have cost."""


class WriteOff(Stored):
    """A person has given the job's damaged records up, so its items may be asked about again."""

    by: str
    at: datetime


@dataclass(frozen=True)
class Job:
    number: int
    intent: Intent
    submission: Submission | None = None
    receipt: Receipt | None = None
    written_off: bool = False
    marks: frozenset[str] = frozenset()
    """Whether its answers are `lost`, have ever `passed` their gate, or have `failed-` it under certain floors."""

    @property
    def folder(self) -> str:
        return job_folder(self.number)

    @property
    def files(self) -> dict[str, str]:
        """The key and SHA-256 of its questions and, once it has ended, of its answers."""
        rows = {rows_key(self.receipt.rows): self.receipt.rows} if self.receipt else {}
        return {questions_key(self.intent.questions): self.intent.questions, **rows}

    def is_for(self, subject: str, shard: str) -> bool:
        return self.subject == subject and self.intent.shard == shard

    @property
    def task(self) -> str:
        return self.intent.topic.partition("-")[0]

    @property
    def subject(self) -> str:
        """Whose shards order it."""
        return "labelling" if self.task == "checking" else self.task

    @property
    def is_lost(self) -> bool:
        """It stays open, so that its answers are taken if they turn up again."""
        return "lost" in self.marks and not self.receipt and not self.written_off

    @property
    def is_running(self) -> bool:
        return not (self.receipt or self.written_off or self.is_lost)

    @property
    def ceiling_usd(self) -> float:
        ceiling = self.intent.ceiling_usd
        return self.intent.estimate.usd * UNRECORDED_CEILING if ceiling is None else ceiling

    @property
    def usd(self) -> float:
        """What it cost or, until it has ended, what is reserved for it."""
        return self.receipt.usd if self.receipt else self.ceiling_usd


def job_folder(number: int) -> str:
    return f"{JOBS}/{number:06}"


def questions_key(sha256: str) -> str:
    return f"answers/questions/{sha256}.parquet"


def rows_key(sha256: str) -> str:
    return f"answers/rows/{sha256}.jsonl.gz"


def add_entry(store: Store, key: str, entry: Stored) -> bool:
    """With a checksum, since no manifest covers the ledger."""
    fields = entry.model_dump(mode="json")
    return store.create(key, json.dumps(fields | {"checksum": digest_of(fields)}, indent=1).encode())


def add_mark(store: Store, job: Job, mark: str) -> None:
    if mark not in job.marks:
        store.create(f"{job.folder}/{mark}.txt", datetime.now(UTC).isoformat().encode())


def has_right_checksum(entry: bytes) -> bool:
    """Version 0.1 wrote none."""
    fields = json.loads(entry)
    return fields.pop("checksum", None) in (None, digest_of(fields))


def first_intents(store: Store) -> Iterator[Intent]:
    """In order, and read only as far as they are needed."""
    with suppress(Damaged):
        for number in count(1):
            if not (intent := store.load(f"{job_folder(number)}/intent.json", Intent)):
                return
            yield intent


def last_job_number(keys: Iterable[str]) -> int:
    return max((int(found[1]) for found in map(ENTRY.fullmatch, keys) if found), default=0)


def read_job(store: Store, number: int, stamps: Mapping[str, str]) -> Job | None:
    """None if it is written off and its intent is unreadable. `stamps` are those of the ledger's keys."""
    written_off = f"{job_folder(number)}/write-off.json" in stamps

    def load(name: str, model: type[Document]) -> Document | None:
        """Every shard reads the whole ledger, and no entry changes. One that is not listed may be there by now."""
        key = f"{job_folder(number)}/{name}.json"
        with suppress(*[Damaged] * written_off):
            return store.load(key, model, stamps.get(key, ""))
        return None

    if intent := load("intent", Intent):
        return Job(number, intent, load("submission", Submission), load("receipt", Receipt), written_off)
    if written_off:
        return None
    raise Damaged(store, f"{job_folder(number)}/intent.json", "is gone")


class Ledger:
    def __init__(self, store: Store) -> None:
        self.store = store
        stamps = store.versions(JOBS)
        self.last_number = last_job_number(stamps)
        with ThreadPoolExecutor(REQUESTS) as pool:
            jobs = pool.map(lambda number: read_job(store, number, stamps), range(1, self.last_number + 1))
        marks = defaultdict(set)
        for found in filter(None, map(MARK.fullmatch, stamps)):
            marks[int(found[1])].add(found[2])
        self.jobs = [replace(job, marks=frozenset(marks[job.number])) for job in jobs if job]

    def committed(self, month: str) -> float:
        return sum(job.usd for job in self.jobs if job.intent.month == month)

    def jobs_of(self, run_id: str, subject: str, shard: str) -> list[Job]:
        return [job for job in self.jobs if job.intent.run_id == run_id and job.is_for(subject, shard)]

    def enter(self, intent: Intent) -> bool:
        """False if someone else entered a job since this ledger was read."""
        return add_entry(self.store, f"{job_folder(self.last_number + 1)}/intent.json", intent)
