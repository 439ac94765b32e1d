"""A job whose requests are sent from here. Each is sent once, and its reply is stored as it arrives."""

import json
import logging
import random
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any

from anlam.llm.archive import INVALID, keep_rows
from anlam.llm.ledger import Job
from anlam.llm.providers.base import CUT_OFF, Busy, ChatProvider, Placement, Refused, Reply
from anlam.llm.receipts import close_job, limits_of
from anlam.llm.requests import Request
from anlam.llm.tasks.base import Task, compact
from anlam.run import Waiting
from anlam.storage.base import REQUESTS, Store
from anlam.storage.lease import Lease, Taken

log = logging.getLogger(__name__)

STAGING = "staging"
TURN_SECONDS = 900  # then the task gives its worker back, so that no timeout of Airflow's ends a long job
REPORT_SECONDS = 30
TRIES = {Busy: 9, Refused: 3}  # of one request, while no other gets through
LONGEST_PAUSE = 60
FAILURES_IN_A_ROW = 12


class ChatRunner:
    def __init__(self, store: Store, provider: ChatProvider) -> None:
        self.store, self.provider, self.settings = store, provider, provider.settings

    def stage(self, name: str, task: Task, requests: Sequence[Request]) -> Placement:
        bodies = {request.id: self.provider.body(task, request) for request in requests}
        self.store.write(key := f"{STAGING}/{name}/requests.json", compact(bodies).encode())
        return {"parent": self.settings.base_url, "input": key, "output": f"{STAGING}/{name}/rows"}

    def advance(self, job: Job) -> Waiting | None:
        """One process at a time sends, so that `concurrency` holds over all shards."""
        try:
            with _lease(self.settings.timeout_seconds).held(self.store) as renew:
                if self.store.read(f"{job.folder}/receipt.json"):
                    return None
                turn = Turn(self.store, self.provider, job, renew)
                if not turn.run():
                    return Waiting(f"job {job.number} goes on in a moment", datetime.now(UTC))
                _collect(self.store, job, "STOPPED" if turn.stopped.is_set() else "SUCCEEDED", turn.problem)
                return None
        except Taken:
            return Waiting.briefly(f"another shard is using {self.provider.name}", self.settings.poll_seconds)


def stop_job(store: Store, job: Job) -> Waiting | None:
    """For a job of a model that the settings no longer name. The replies that it has are kept."""
    try:
        with _lease(600).held(store):
            _collect(store, job, "CANCELLED", "")
    except Taken:
        return Waiting.briefly(f"job {job.number} is still being sent", 10)
    return None


def _lease(timeout_seconds: float) -> Lease:
    """It outlasts any request that was sent under it."""
    return Lease(f"{STAGING}/lease.json", "job", timedelta(seconds=1.2 * timeout_seconds + 2 * LONGEST_PAUSE))


def _collect(store: Store, job: Job, state: str, problem: str) -> None:
    with TemporaryDirectory() as scratch, ThreadPoolExecutor(REQUESTS) as pool:
        rows = filter(None, pool.map(store.read, store.keys(job.intent.output, ".json")))
        (path := Path(scratch, "rows")).write_bytes(b"\n".join(rows))
        close_job(store, job, state, problem and f"job {job.number} {problem}", keep_rows(store, [path]))
    store.delete_folder(f"{STAGING}/{job.intent.name}")


class Turn:
    """Sends what a job has not sent yet, until that is done, the time is up or the replies show it to be no use."""

    def __init__(self, store: Store, provider: ChatProvider, job: Job, renew: Callable[[], None]) -> None:
        self.store, self.provider, self.job, self.renew = store, provider, job, renew
        self.limits = limits_of(store, job)
        self.stopped, self.problem = Event(), ""
        self.started = self.reported = time.monotonic()
        self.replies = self.failures = 0
        self.sent = {Path(key).stem for key in store.keys(job.intent.output, ".json")}

    def run(self) -> bool:
        """Whether the job is over. With no requests left in the store, it is."""
        bodies = json.loads(self.store.read(self.job.intent.input) or b"{}")
        with ThreadPoolExecutor(self.provider.settings.concurrency) as pool:
            try:
                asked = [pool.submit(self._ask, *each) for each in bodies.items() if each[0] not in self.sent]
                return sum(future.result() for future in asked) == len(asked) or self.stopped.is_set()
            except BaseException:
                self.stopped.set()  # the pool waits for those in flight, which are paid for
                raise

    def _ask(self, request: str, body: dict[str, Any]) -> bool:
        key, replies, tries = f"{self.job.intent.output}/{request}.json", self.replies, 0
        for attempt in count():
            if self.stopped.is_set() or time.monotonic() - self.started > TURN_SECONDS:
                return False
            try:
                self._send(key, request, body)
                break
            except (Busy, Refused) as error:
                replies, tries = self.replies, 1 + tries * (replies == self.replies)
                if tries >= TRIES[type(error)]:
                    self.stopped.set()
                    raise
                pause = min(self.provider.settings.poll_seconds, 0.5) * 2 ** min(attempt, 12) * random.uniform(0.5, 1)
                self._report(str(error))
                self.stopped.wait(min(max(pause, getattr(error, "retry_after", 0)), LONGEST_PAUSE))
            except BaseException:
                self.stopped.set()
                raise
        return True

    def _send(self, key: str, request: str, body: dict[str, Any]) -> None:
        """The row is written first, so that a request whose sender is killed is booked, and not sent again."""
        self.renew()
        if not self.store.create(key, self.provider.unanswered(request)):
            return
        try:
            row = self.provider.send(request, body)
        except (Busy, Refused):
            self.store.delete(key)
            raise
        self.store.write(key, row)
        self._watch(self.provider.parse(row), self.limits[request])

    def _watch(self, reply: Reply, limits: tuple[float, float]) -> None:
        failure = reply.failure or (None if reply.text.lstrip().startswith("{") else INVALID)
        is_about_its_terms = not failure or (failure != CUT_OFF and failure.startswith(("blocked", "cut off")))
        self.replies, self.failures = self.replies + 1, 0 if is_about_its_terms else self.failures + 1
        if (reply.input_tokens or 0) > limits[0] or (reply.output_tokens or 0) > limits[1]:
            if self.job.ceiling_usd:
                self.problem = "was stopped: the server billed more tokens than were allowed, so no budget can hold"
                self.stopped.set()
        elif self.failures >= FAILURES_IN_A_ROW:
            self.problem = (
                "" if failure in (CUT_OFF, INVALID) else f"was stopped, since request after request met: {failure}"
            )
            self.stopped.set()
        self._report(f"{len(self.sent) + self.replies:,} of {len(self.limits):,} requests are answered")

    def _report(self, news: str) -> None:
        if time.monotonic() - self.reported > REPORT_SECONDS:
            self.reported = time.monotonic()
            log.info("Job %s: %s", self.job.number, news)
