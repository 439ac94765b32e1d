"""Taking a job from its entry in the ledger to its receipt. Anyone may take any step, at any time, again."""

import logging
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from anlam.errors import AnlamError
from anlam.labelling.vertex.archive import keep_rows, replies_of
from anlam.labelling.vertex.client import Jobs, Refused, Staging, Status, Unavailable, endpoint_of
from anlam.run import Run, Waiting
from anlam.settings.labeller import Vertex
from anlam.storage.ledger import Job, Receipt, Submission, add_entry

log = logging.getLogger(__name__)

INTERNAL_ERROR, OUTPUT_NOT_WRITABLE = 13, 7
BUCKET_ADVICE = "check labeller.staging, and that Vertex's service agent may read and write it"
ADVICE = {3: "Vertex could not import the requests", OUTPUT_NOT_WRITABLE: BUCKET_ADVICE, 9: BUCKET_ADVICE}


class Courier:
    def __init__(self, run: Run, settings: Vertex) -> None:
        self.store, self.settings, self.key = run.store, settings, run.access.google_key
        self.staging = Staging(settings.storage_endpoint, self.key)

    def jobs_at(self, parent: str) -> Jobs:
        return Jobs(self.settings.endpoint or endpoint_of(parent.rpartition("/")[2]), self.key)

    def advance(self, job: Job) -> Waiting | None:
        """None once the job has its receipt."""
        deadline = job.intent.at + timedelta(hours=self.settings.max_wait_hours)
        try:
            return self._advance(job, self.jobs_at(job.intent.parent), deadline)
        except Unavailable as error:
            if _now() > deadline:
                raise
            return self._shortly(str(error))

    def _advance(self, job: Job, jobs: Jobs, deadline: datetime) -> Waiting | None:
        name = job.submission.job if job.submission else self._submit(job, jobs, deadline)
        if not isinstance(name, str):
            return name
        status = jobs.status(name)
        if status.state == "DELETED" and self._lease(job)[1]:
            return self._shortly(f"Vertex does not know the new job {job.number} yet")
        if status.ended:
            self._collect(job, status)
            return None
        if _now() < deadline:
            return Waiting(f"job {job.number} is {status.state} on Vertex", deadline, name, jobs.endpoint)
        jobs.cancel(name)
        raise AnlamError(
            f"{name} did not end in {self.settings.max_wait_hours:g} hours (labeller.max_wait_hours), so it was "
            "cancelled. Its finished rows will be kept"
        )

    def _submit(self, job: Job, jobs: Jobs, deadline: datetime) -> str | Waiting | None:
        """Create has no idempotency key. So only the holder of a lease calls it, once; and a new lease is given only
        when the last is so old that its job, if there were one, would show in Vertex's list."""
        lease, taken = self._lease(job)
        name = jobs.find(job.intent.parent, job.intent.name)
        if name is None:
            if not taken and _now() > deadline:
                self._close(job, "NEVER_CREATED", f"Vertex did not take job {job.number} in time")
                return None
            if taken or not self.store.create(lease, _now().isoformat().encode()):
                return self._shortly(f"job {job.number} may have been created, and Vertex does not list it yet")
            try:
                name = jobs.create(job.intent)
            except Refused as refusal:
                self._close(job, "REFUSED", f"{refusal}. Check labeller.model, project and location")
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

    def fetch_rows(self, output: str) -> str | None:
        """Stores the rows that a job left in the staging bucket, if there are any, and returns their SHA-256."""
        found = [uri for uri in self.staging.list(output) if uri.endswith(".jsonl")]
        final = [uri for uri in found if "/incremental_predictions/" not in uri]
        with TemporaryDirectory() as scratch:
            paths = {uri: Path(scratch, str(number)) for number, uri in enumerate(final or found)}
            for uri, path in paths.items():
                self.staging.download(uri, path)
            return keep_rows(self.store, paths.values()) if found else None

    def _collect(self, job: Job, status: Status) -> None:
        """A job in any end state may have finished rows, and those are billed."""
        rows = self.fetch_rows(status.output or job.intent.output)
        lost = not rows and (status.code == OUTPUT_NOT_WRITABLE or status.state in ("SUCCEEDED", "DELETED"))
        self._close(job, status.state, _problem(job, status, lost), rows, lost)

    def _close(self, job: Job, state: str, problem: str, rows: str | None = None, lost: bool = False) -> None:
        rows = rows or keep_rows(self.store, [])
        replies = replies_of(self.store, job, rows)[0].values()
        usages = [reply.usage for reply in replies if reply.candidate or reply.usage.prompt_token_count]
        input_tokens = sum(usage.prompt_token_count or 0 for usage in usages)
        output_tokens = sum((use.candidates_token_count or 0) + (use.thoughts_token_count or 0) for use in usages)
        # Rows that ran without saying what they used count at their estimate, never at nothing.
        estimate = job.intent.estimate
        unmetered = estimate.requests if lost else sum(usage.prompt_token_count is None for usage in usages)
        receipt = Receipt(
            state=state,
            problem=problem,
            rows=rows,
            billed_rows=len(usages),
            input_tokens=input_tokens,
            output_tokens=output_tokens,
            usd=job.intent.price.of(input_tokens, output_tokens) + estimate.usd * unmetered / estimate.requests,
        )
        add_entry(self.store, f"{job.folder}/receipt.json", receipt)
        log.info("Job %s ended as %s: %s rows for $%.2f", job.number, state, f"{len(usages):,}", receipt.usd)


def _problem(job: Job, status: Status, lost: bool) -> str:
    if status.state == "CANCELLED":
        return f"job {job.number} was cancelled on Vertex. Its finished rows are kept"
    if status.state == "FAILED" and status.code != INTERNAL_ERROR:
        advice = ADVICE.get(status.code, "see the job in the Vertex AI console")
        return f"job {job.number} failed with code {status.code} ({status.message}): {advice}"
    return f"job {job.number} ran, but {job.intent.output} holds no output: {BUCKET_ADVICE}" if lost else ""


def _now() -> datetime:
    return datetime.now(UTC)
