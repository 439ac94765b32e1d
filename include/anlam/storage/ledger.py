"""Every batch job ever ordered, and what it cost. Entries are only ever added.

Job n can be entered only by someone who has read jobs 1 to n-1, because entering it is a write to a key that must be
free. That one write claims the job's items and reserves its money, across all shards and runs.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime

from anlam.settings.labeller import Price
from anlam.storage.manifest import Format, Stored
from anlam.storage.plans import RESERVE, Estimate
from anlam.storage.store import REQUESTS, Document, Store, as_json

JOBS = "answers/jobs"


class Intent(Stored):
    format: Format = 1
    name: str
    """The job's display name on Vertex: how a job whose id was never recorded is found."""
    topic: str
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
    price: Price
    questions: str
    """The SHA-256 of the table of what each request asks."""
    estimate: Estimate
    at: datetime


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


@dataclass(frozen=True)
class Job:
    number: int
    intent: Intent
    submission: Submission | None = None
    receipt: Receipt | None = None

    @property
    def folder(self) -> str:
        return f"{JOBS}/{self.number:06}"

    def is_for(self, subject: str, shard: str) -> bool:
        return self.intent.topic.startswith(subject) and self.intent.shard == shard

    @property
    def usd(self) -> float:
        """What it cost or, until it has ended, what is reserved for it."""
        return self.receipt.usd if self.receipt else self.intent.estimate.usd * RESERVE


class Ledger:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._stamps = store.versions(JOBS)
        last = max((int(key.split("/")[2]) for key in self._stamps), default=0)
        with ThreadPoolExecutor(REQUESTS) as pool:
            self.jobs = list(pool.map(self._read, range(1, last + 1)))

    def _read(self, number: int) -> Job:
        def load(name: str, model: type[Document]) -> Document | None:
            """Every shard reads the whole ledger, and no entry changes. One that is not listed may be there by now."""
            key = f"{JOBS}/{number:06}/{name}.json"
            return self.store.load(key, model, self._stamps.get(key, ""))

        if (intent := load("intent", Intent)) is None:
            raise FileNotFoundError(
                f"{self.store.address(JOBS)}/{number:06}/intent.json is gone: restore it from a backup"
            )
        return Job(number, intent, load("submission", Submission), load("receipt", Receipt))

    def committed(self, month: str) -> float:
        return sum(job.usd for job in self.jobs if job.intent.month == month)

    def jobs_of(self, run_id: str, subject: str, shard: str) -> list[Job]:
        return [job for job in self.jobs if job.intent.run_id == run_id and job.is_for(subject, shard)]

    def enter(self, intent: Intent) -> bool:
        """False if someone else entered a job since this ledger was read."""
        return self.store.create(f"{Job(len(self.jobs) + 1, intent).folder}/intent.json", as_json(intent))
