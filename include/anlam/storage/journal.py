"""What each task of each run did. It informs people and `anlam prune`; no stage depends on it."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from typing import Literal

from pydantic import Field

from anlam.records.base import Stored
from anlam.storage.base import REQUESTS, Store
from anlam.storage.digests import digest_of
from anlam.storage.manifest import Manifest, Verdict
from anlam.storage.processes import Process

State = Literal["running", "waiting", "done", "reused", "passed", "approved", "held", "failed"]


class Step(Stored):
    task: str
    map_index: int = -1
    shard: str = ""
    state: State = "running"
    ref: str = ""
    reason: str = ""
    started: datetime = Field(default_factory=lambda: datetime.now(UTC))
    seconds: float = 0
    # Copies, so that the record of a run outlasts later runs, other settings and pruning.
    manifest: Manifest | None = None
    verdict: Verdict | None = None
    budget_usd: float | None = None
    process: Process | None = None
    """Of an embedded run, which has no scheduler to notice its death."""


class Journal(Stored):
    dag: str
    run_id: str
    month: str

    @property
    def folder(self) -> str:
        return f"runs/{self.dag}/{re.sub(r'[^A-Za-z0-9_-]', '-', self.run_id)}-{digest_of(self.run_id)[:8]}"

    def record(self, store: Store, step: Step) -> None:
        store.save(f"{self.folder}/{step.task}.{step.map_index}.json", step)

    def mark_latest(self, store: Store) -> None:
        if store.load(key := f"months/{self.month}/{self.dag}.json", Journal) != self:
            store.save(key, self)

    def steps(self, store: Store) -> list[Step]:
        return steps_in(store, self.folder)


def steps_in(store: Store, folder: str) -> list[Step]:
    with ThreadPoolExecutor(REQUESTS) as pool:
        steps = pool.map(lambda key: store.load(key, Step), store.keys(folder, ".json"))
    return sorted(filter(None, steps), key=lambda step: step.started)


def latest_journals(store: Store) -> list[Journal]:
    """The run of each DAG that last worked on each month."""
    return [journal for key in store.keys("months", ".json") if (journal := store.load(key, Journal))]
