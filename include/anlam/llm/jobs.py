"""Taking a job from its entry in the ledger to its receipt. Anyone may take any step, at any time, again."""

import logging
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from anlam.errors import AnlamError
from anlam.llm.archive import keep_rows, replies_of
from anlam.llm.ledger import Job, Receipt, Submission, add_entry
from anlam.llm.providers.base import JobStatus, Provider, Refused, Unavailable
from anlam.run import Waiting
from anlam.storage.base import Store

log = logging.getLogger(__name__)


class JobRunner:
    def __init__(self, store: Store, provider: Provider) -> None:
        self.store, self.provider, self.settings = store, provider, provider.settings

    def advance(self, job: Job) -> Waiting | None:
        """None once the job has its receipt."""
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
        if status.is_unknown and self._lease(job)[1]:
            return self._shortly(f"{self.provider.name} does not know the new job {job.number} yet")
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
                self._close(job, "NEVER_CREATED", f"{self.provider.name} did not take job {job.number} in time")
                return None
            if taken or not self.store.create(lease, _now().isoformat().encode()):
                return self._shortly(f"job {job.number} may have been created, but is not listed yet")
            try:
                name = self.provider.create(job.intent)
            except Refused as refusal:
                self._close(job, "REFUSED", str(refusal))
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
        return Waiting(reason, _now() + timedelta(seconds=self.settings.poll_seconds))

    def _collect(self, job: Job, status: JobStatus) -> None:
        """A job in any end state may have finished rows, and those are billed."""
        rows = self.fetch_rows(status.output or job.intent.output)
        lost = not rows and status.has_run
        problem = (
            status.problem or lost * f"ran, but {job.intent.output} holds no output: {self.provider.output_advice}"
        )
        self._close(job, status.state, problem and f"job {job.number} {problem}", rows, lost)

    def _close(self, job: Job, state: str, problem: str, rows: str | None = None, lost: bool = False) -> None:
        rows = rows or keep_rows(self.store, [])
        billed = [reply for reply in replies_of(self.store, job, rows)[0].values() if reply.is_billed]
        input_tokens = sum(reply.input_tokens or 0 for reply in billed)
        output_tokens = sum(reply.output_tokens for reply in billed)
        # Rows that ran without saying what they used count at their estimate, never at nothing.
        estimate = job.intent.estimate
        unmetered = estimate.requests if lost else sum(reply.input_tokens is None for reply in billed)
        receipt = Receipt(
            state=state,
            problem=problem,
            rows=rows,
            billed_rows=len(billed),
            input_tokens=input_tokens,
            output_tokens=output_tokens,
            usd=job.intent.price.of(input_tokens, output_tokens) + estimate.usd * unmetered / estimate.requests,
        )
        add_entry(self.store, f"{job.folder}/receipt.json", receipt)
        log.info("Job %s ended as %s: %s rows for $%.2f", job.number, state, f"{len(billed):,}", receipt.usd)


def _now() -> datetime:
    return datetime.now(UTC)
