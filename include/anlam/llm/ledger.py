"""Every batch job ever ordered, and what it cost. Entries are only ever added.

Job n can be entered only by someone who has read jobs 1 to n-1, because entering it is a write to a key that must be
free. That one write claims the job's items and reserves its money, across all shards and runs.
"""

import json
import re
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from pydantic import Field

from anlam.records.base import Stored
from anlam.records.plans import RESERVE, Estimate
from anlam.settings.labeller import Price
from anlam.storage.base import REQUESTS, Damaged, Document, Store
from anlam.storage.digests import digest_of
from anlam.storage.manifest import Format

JOBS = "answers/jobs"
ENTRY = re.compile(rf"{JOBS}/(\d{{6}})/(?:intent|submission|receipt|write-off)\.json")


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

    @property
    def folder(self) -> str:
        return job_folder(self.number)

    @property
    def files(self) -> dict[str, str]:
        """The key and SHA-256 of its questions and, once it has ended, of its answers."""
        rows = {rows_key(self.receipt.rows): self.receipt.rows} if self.receipt else {}
        return {questions_key(self.intent.questions): self.intent.questions, **rows}

    def is_for(self, subject: str, shard: str) -> bool:
        return self.intent.topic.startswith(subject) and self.intent.shard == shard

    @property
    def usd(self) -> float:
        """What it cost or, until it has ended, what is reserved for it."""
        return self.receipt.usd if self.receipt else self.intent.estimate.usd * RESERVE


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


def has_right_checksum(entry: bytes) -> bool:
    """Version 0.1 wrote none."""
    fields = json.loads(entry)
    return fields.pop("checksum", None) in (None, digest_of(fields))


def first_intent(store: Store) -> Intent | None:
    with suppress(Damaged):
        return store.load(f"{job_folder(1)}/intent.json", Intent)
    return None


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
        self.jobs = list(filter(None, jobs))

    def committed(self, month: str) -> float:
        return sum(job.usd for job in self.jobs if job.intent.month == month)

    def jobs_of(self, run_id: str, subject: str, shard: str) -> list[Job]:
        return [job for job in self.jobs if job.intent.run_id == run_id and job.is_for(subject, shard)]

    def enter(self, intent: Intent) -> bool:
        """False if someone else entered a job since this ledger was read."""
        return add_entry(self.store, f"{job_folder(self.last_number + 1)}/intent.json", intent)
