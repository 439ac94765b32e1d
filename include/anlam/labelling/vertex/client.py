"""Vertex AI and Cloud Storage, through Google's own clients."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from google.api_core.exceptions import ClientError, GoogleAPIError, NotFound, TooManyRequests
from google.auth.credentials import AnonymousCredentials
from google.auth.exceptions import GoogleAuthError, TransportError
from google.oauth2 import service_account

from anlam.errors import AnlamError
from anlam.storage.ledger import Intent

TIMEOUT = 60
ENDED = ("SUCCEEDED", "PARTIALLY_SUCCEEDED", "FAILED", "CANCELLED", "EXPIRED", "DELETED")


class Refused(AnlamError):
    """Google understood, said no and did nothing."""


class Unavailable(OSError):
    """No usable reply. The request may or may not have taken effect."""


@dataclass(frozen=True)
class Status:
    state: str
    code: int = 0
    message: str = ""
    output: str = ""

    @property
    def ended(self) -> bool:
        return self.state in ENDED


def endpoint_of(location: str) -> str:
    hosts = {"global": "aiplatform", "us": "aiplatform.us.rep", "eu": "aiplatform.eu.rep"}
    return f"https://{hosts.get(location, f'{location}-aiplatform')}.googleapis.com"


@contextmanager
def _calling(action: str) -> Iterator[None]:
    try:
        yield
    except (TooManyRequests, TransportError) as error:
        raise Unavailable(f"could not {action} for now: {error}") from error
    except ClientError as error:
        kind = Unavailable if error.code in (408, 409, 499) else Refused
        raise kind(f"Google refused to {action}: {error.code} {error.message}") from error
    except GoogleAuthError as error:
        advice = "set GOOGLE_APPLICATION_CREDENTIALS or connections.google"
        raise Refused(f"no valid Google credentials to {action}: {advice} ({error})") from error
    except (GoogleAPIError, OSError) as error:
        raise Unavailable(f"could not {action} for now: {error}") from error


@dataclass(frozen=True)
class _Service:
    endpoint: str | None
    key: dict[str, Any] | None

    def _credentials(self) -> Any:
        if self.endpoint and self.endpoint.startswith("http://"):  # a token must never travel in the clear
            return AnonymousCredentials()
        scopes = ["https://www.googleapis.com/auth/cloud-platform"]
        return self.key and service_account.Credentials.from_service_account_info(self.key, scopes=scopes)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.endpoint})"


class Jobs(_Service):
    @cached_property
    def _client(self) -> Any:
        from google.cloud.aiplatform_v1 import JobServiceClient

        options = {"api_endpoint": self.endpoint}
        return JobServiceClient(transport="rest", credentials=self._credentials(), client_options=options)

    def create(self, intent: Intent) -> str:
        """Never retried: Vertex would make a second job, and bill it."""
        job = {
            "display_name": intent.name,
            "model": f"publishers/google/models/{intent.model}",
            "labels": {"app": "anlam", "month": intent.month},
            "input_config": {"instances_format": "jsonl", "gcs_source": {"uris": [intent.input]}},
            "output_config": {"predictions_format": "jsonl", "gcs_destination": {"output_uri_prefix": intent.output}},
        }
        with _calling(f"create a batch job of {intent.model}"):
            request = {"parent": intent.parent, "batch_prediction_job": job}
            return self._client.create_batch_prediction_job(request, timeout=TIMEOUT).name

    def find(self, parent: str, name: str) -> str | None:
        with _calling(f"list the batch jobs of {parent}"):
            request = {"parent": parent, "filter": f'display_name="{name}"'}
            jobs = self._client.list_batch_prediction_jobs(request, timeout=TIMEOUT)
            return next((job.name for job in jobs if job.display_name == name), None)

    def status(self, job: str) -> Status:
        with _calling(f"look up {job}"):
            try:
                found = self._client.get_batch_prediction_job(name=job, timeout=TIMEOUT)
            except NotFound:
                return Status("DELETED")
        state = getattr(found.state, "name", "UNKNOWN").removeprefix("JOB_STATE_")
        return Status(state, found.error.code, found.error.message, found.output_info.gcs_output_directory)

    def cancel(self, job: str) -> None:
        with _calling(f"cancel {job}"):
            self._client.cancel_batch_prediction_job(name=job, timeout=TIMEOUT)


class Staging(_Service):
    @cached_property
    def _client(self) -> Any:
        from google.cloud.storage import Client

        options = {"api_endpoint": self.endpoint} if self.endpoint else None
        return Client(project=None, credentials=self._credentials(), client_options=options)

    def _blob(self, uri: str) -> Any:
        bucket, _, name = uri.removeprefix("gs://").partition("/")
        return self._client.bucket(bucket).blob(name)

    def upload(self, uri: str, path: Path) -> None:
        with _calling(f"write {uri}"):
            self._blob(uri).upload_from_filename(str(path), content_type="application/jsonl", timeout=TIMEOUT)

    def download(self, uri: str, path: Path) -> None:
        with _calling(f"read {uri}"):
            self._blob(uri).download_to_filename(str(path), timeout=TIMEOUT)

    def delete(self, uri: str) -> None:
        with _calling(f"delete {uri}"):
            self._blob(uri).delete(timeout=TIMEOUT)

    def list(self, folder: str) -> list[str]:
        bucket, _, prefix = folder.removeprefix("gs://").partition("/")
        with _calling(f"list {folder}"):
            blobs = self._client.list_blobs(bucket, prefix=f"{prefix.rstrip('/')}/", timeout=TIMEOUT)
            return sorted(f"gs://{bucket}/{blob.name}" for blob in blobs)
