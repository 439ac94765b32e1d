"""Gemini batch jobs on Vertex AI."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from typing import Any
from uuid import uuid4

from anlam.llm.ledger import Intent
from anlam.llm.providers.base import BatchProvider, JobStatus, Placement
from anlam.llm.providers.vertex.client import calling, job_client, storage_client
from anlam.llm.providers.vertex.rows import batch_row, parse_row
from anlam.llm.requests import Request
from anlam.llm.tasks.base import Task, compact
from anlam.run import Access
from anlam.settings.labeller import Vertex

TIMEOUT = 60
ENDED = ("SUCCEEDED", "PARTIALLY_SUCCEEDED", "FAILED", "CANCELLED", "EXPIRED")
INTERNAL_ERROR, OUTPUT_NOT_WRITABLE = 13, 7
BUCKET_ADVICE = "check labeller.staging, and that Vertex's service agent may read and write it"
ADVICE = {3: "Vertex could not import the requests", OUTPUT_NOT_WRITABLE: BUCKET_ADVICE, 9: BUCKET_ADVICE}


class VertexProvider(BatchProvider):
    name, output_advice = "Vertex", BUCKET_ADVICE
    settings: Vertex
    parse = staticmethod(parse_row)

    def __init__(self, settings: Vertex, access: Access) -> None:
        super().__init__(settings, access)
        self._jobs_in = cache(partial(job_client, settings.endpoint, access.google_key))
        self._storage = cache(partial(storage_client, settings.storage_endpoint, access.google_key))

    def stage(self, name: str, task: Task, requests: Sequence[Request]) -> Placement:
        folder = f"{self.settings.staging.rstrip('/')}/{name}"
        uri = f"{folder}/requests.jsonl"
        with NamedTemporaryFile("w", encoding="utf-8") as rows, calling(f"write {uri}"):
            rows.writelines(f"{compact(batch_row(task, self.settings, request))}\n" for request in requests)
            rows.flush()
            self._blob(uri).upload_from_filename(rows.name, content_type="application/jsonl", timeout=TIMEOUT)
        return {"parent": self.settings.parent, "input": uri, "output": f"{folder}/output"}

    def create(self, intent: Intent) -> str:
        job = {
            "display_name": intent.name,
            "model": f"publishers/google/models/{intent.model}",
            "labels": {"app": "anlam", "month": intent.month},
            "input_config": {"instances_format": "jsonl", "gcs_source": {"uris": [intent.input]}},
            "output_config": {"predictions_format": "jsonl", "gcs_destination": {"output_uri_prefix": intent.output}},
        }
        with calling(f"create a batch job of {intent.model}", ". Check labeller.model, project and location"):
            request = {"parent": intent.parent, "batch_prediction_job": job}
            return self._jobs(intent.parent).create_batch_prediction_job(request, timeout=TIMEOUT).name

    def find(self, parent: str, name: str) -> str | None:
        with calling(f"list the batch jobs of {parent}"):
            request = {"parent": parent, "filter": f'display_name="{name}"'}
            jobs = self._jobs(parent).list_batch_prediction_jobs(request, timeout=TIMEOUT)
            return next((job.name for job in jobs if job.display_name == name), None)

    def status(self, job: str) -> JobStatus:
        from google.api_core.exceptions import NotFound

        with calling(f"look up {job}"):
            try:
                found = self._jobs(job).get_batch_prediction_job(name=job, timeout=TIMEOUT)
            except NotFound:
                return JobStatus("DELETED", ended=True, is_unknown=True, rows_run=None)
        state, code = getattr(found.state, "name", "UNKNOWN").removeprefix("JOB_STATE_"), found.error.code
        problem = "was cancelled on Vertex. Its finished rows are kept" if state == "CANCELLED" else ""
        if state == "FAILED" and code != INTERNAL_ERROR:
            advice = ADVICE.get(code, "see the job in the Vertex AI console")
            problem = f"failed with code {code} ({found.error.message}): {advice}"
        may_have_run = code in (OUTPUT_NOT_WRITABLE, INTERNAL_ERROR) or state.endswith("SUCCEEDED")
        return JobStatus(
            state,
            ended=state in ENDED,
            rows_run=found.completion_stats.successful_count
            if "completion_stats" in found
            else None
            if may_have_run
            else 0,
            is_transient=code == INTERNAL_ERROR,
            problem=problem,
            output=found.output_info.gcs_output_directory,
        )

    def cancel(self, job: str) -> None:
        with calling(f"cancel {job}"):
            self._jobs(job).cancel_batch_prediction_job(name=job, timeout=TIMEOUT)

    def fetch(self, output: str, folder: Path) -> list[Path]:
        with calling(f"read {output}"):
            prefix = self._blob(f"{output.rstrip('/')}/")
            blobs = self._storage().list_blobs(prefix.bucket.name, prefix=prefix.name, timeout=TIMEOUT)
            found = sorted(blob.name for blob in blobs if blob.name.endswith(".jsonl"))
            names = [name for name in found if "/incremental_predictions/" not in name] or found
            for number, name in enumerate(names):
                prefix.bucket.blob(name).download_to_filename(str(folder / str(number)), timeout=TIMEOUT)
        return [folder / str(number) for number in range(len(names))]

    def checks(self) -> Iterator[tuple[str, Callable[[], str], str]]:
        yield "staging", self._check_staging, "correct labeller.staging, or grant roles/storage.objectUser"
        yield (
            "vertex",
            self._check_jobs,
            "correct labeller.project, enable aiplatform.googleapis.com in it, or grant roles/aiplatform.user",
        )

    def _check_staging(self) -> str:
        folder = f"{self.settings.staging.rstrip('/')}/doctor/{uuid4().hex}"
        with TemporaryDirectory() as scratch, calling(f"use {folder}"):
            (trial := self._blob(f"{folder}/trial.jsonl")).upload_from_string("trial", timeout=TIMEOUT)
            self.fetch(folder, Path(scratch))
            trial.delete(timeout=TIMEOUT)
        return f"{self.settings.staging} can be written, listed and read"

    def _check_jobs(self) -> str:
        self.find(self.settings.parent, "anlam-doctor")
        return f"the batch jobs of {self.settings.parent} can be listed"

    def _jobs(self, resource: str) -> Any:
        """A job stays in the location of its name, `projects/P/locations/L/...`, whatever the settings say by now."""
        return self._jobs_in(resource.split("/")[3])

    def _blob(self, uri: str) -> Any:
        bucket, _, name = uri.removeprefix("gs://").partition("/")
        return self._storage().bucket(bucket).blob(name)


PROVIDER = VertexProvider
