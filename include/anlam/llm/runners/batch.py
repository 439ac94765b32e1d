"""A job that the provider runs: created once, watched, and fetched."""

import logging
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from anlam.errors import AnlamError
from anlam.llm.archive import keep_rows, replies_of
from anlam.llm.ledger import Job, Submission, add_entry, add_mark
from anlam.llm.providers.base import BatchProvider, JobStatus, Placement, Refused, Unavailable
from anlam.llm.receipts import close_job
from anlam.llm.requests import Request
from anlam.llm.tasks.base import Task
from anlam.run import Waiting
from anlam.storage.base import Store

log = logging.getLogger(__name__)


class Lost(AnlamError):
    """A job may have been billed for answers that are not there."""

    def __init__(self, message: str, rows: str | None, rows_run: int | None) -> None:
        super().__init__(message)
        self.rows, self.rows_run = rows, rows_run


class BatchRunner:
    def __init__(self, store: Store, provider: BatchProvider) -> None:
        self.store, self.provider, self.settings = store, provider, provider.settings

    def stage(self, name: str, task: Task, requests: Sequence[Request]) -> Placement:
        return self.provider.stage(name, task, requests)

    def advance(self, job: Job) -> Waiting | None:
        deadline = job.intent.at + timedelta(hours=self.settings.max_wait_hours)
        try:
            return self._advance(job, deadline)
        except Unavailable as error:
            if _now() > deadline:
                raise
            return self._shortly(str(error))

    def fetch_rows(self, output: str) -> str | None:
        """Stores the rows that a job left with the provider, if there are any, and returns their SHA-256."""
        with TemporaryDirectory() as scratch:
            return keep_rows(self.store, paths) if (paths := self.provider.fetch(output, Path(scratch))) else None

    def _advance(self, job: Job, deadline: datetime) -> Waiting | None:
        name = job.submission.job if job.submission else self._submit(job, deadline)
        if not isinstance(name, str):
            return name
        status = self.provider.status(name)
        if status.is_unknown:  # one 404 proves nothing
            is_listed = self._lease(job)[1] or self.provider.find(job.intent.parent, job.intent.name)
            if (status := self.provider.status(name)).is_unknown and is_listed:
                raise Unavailable(f"{self.provider.name} does not show job {job.number} for now")
        if status.ended:
            self._collect(job, status)
            return None
        if _now() < deadline:
            return Waiting(f"job {job.number} is {status.state} on {self.provider.name}", deadline, name)
        self.provider.cancel(name)
        raise AnlamError(
            f"{name} did not end in {self.settings.max_wait_hours:g} hours (labeller.max_wait_hours), so it was "
            "cancelled. Its finished rows will be kept"
        )

    def _submit(self, job: Job, deadline: datetime) -> str | Waiting | None:
        """Create has no idempotency key. So only the holder of a lease calls it, once; and a new lease is given only
        when the last is so old that its job, if there were one, would show in the provider's list."""
        lease, taken = self._lease(job)
        name = self.provider.find(job.intent.parent, job.intent.name)
        if name is None:
            if not taken and _now() > deadline:
                close_job(
                    self.store, job, "NEVER_CREATED", f"{self.provider.name} did not take job {job.number} in time"
                )
                return None
            if taken or not self.store.create(lease, _now().isoformat().encode()):
                return self._shortly(f"job {job.number} may have been created, but is not listed yet")
            try:
                name = self.provider.create(job.intent)
            except Refused as refusal:
                close_job(self.store, job, "REFUSED", str(refusal))
                return None
            log.info("Created %s with %s requests", name, f"{job.intent.estimate.requests:,}")
        add_entry(self.store, f"{job.folder}/submission.json", Submission(job=name))
        return name

    def _lease(self, job: Job) -> tuple[str, bool]:
        """The key of the first lease that has not lapsed, and whether it is taken."""
        lapsed = _now() - timedelta(seconds=self.settings.settle_seconds)
        for number in count(1):
            taken = self.store.read(key := f"{job.folder}/lease-{number}.txt")
            if not taken or datetime.fromisoformat(taken.decode()) > lapsed:
                break
        return key, bool(taken)

    def _shortly(self, reason: str) -> Waiting:
        return Waiting.briefly(reason, self.settings.poll_seconds)

    def _collect(self, job: Job, status: JobStatus) -> None:
        """A job in any end state may have finished rows, and those are billed."""
        rows = self.fetch_rows(status.output or job.intent.output)
        found = len(replies_of(self.store, job, rows)[0]) if rows else 0
        # A job that cannot be found may still be writing its rows.
        is_short = found < job.intent.estimate.requests if status.is_unknown else not found and status.rows_run != 0
        if is_short and not status.is_transient:
            add_mark(self.store, job, "lost")
            problem = (
                status.problem or f"has run, but {job.intent.output} lacks its answers: {self.provider.output_advice}"
            )
            raise Lost(f"job {job.number} {problem}", rows, status.rows_run)
        close_job(
            self.store,
            job,
            status.state,
            status.problem and f"job {job.number} {status.problem}",
            rows,
            status.rows_run,
        )


def _now() -> datetime:
    return datetime.now(UTC)
