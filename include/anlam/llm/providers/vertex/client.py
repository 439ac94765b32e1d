"""Calling Google's own clients. They are slow to import, and a plan needs none of them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from anlam.llm.providers.base import Refused, Unavailable

HOSTS = {"global": "aiplatform", "us": "aiplatform.us.rep", "eu": "aiplatform.eu.rep"}


@contextmanager
def calling(action: str, advice: str = "") -> Iterator[None]:
    from google.api_core.exceptions import ClientError, GoogleAPIError, TooManyRequests
    from google.auth.exceptions import GoogleAuthError, TransportError

    try:
        yield
    except (TooManyRequests, TransportError) as error:
        raise Unavailable(f"could not {action} for now: {error}") from error
    except ClientError as error:
        kind = Unavailable if error.code in (408, 409, 499) else Refused
        raise kind(f"Google refused to {action}: {error.code} {error.message}{advice}") from error
    except GoogleAuthError as error:
        advice = "set GOOGLE_APPLICATION_CREDENTIALS or connections.google"
        raise Refused(f"no valid Google credentials to {action}: {advice} ({error})") from error
    except (GoogleAPIError, OSError) as error:
        raise Unavailable(f"could not {action} for now: {error}") from error


def job_client(endpoint: str | None, key: dict[str, Any] | None, location: str) -> Any:
    from google.cloud.aiplatform_v1 import JobServiceClient

    endpoint = endpoint or f"https://{HOSTS.get(location, f'{location}-aiplatform')}.googleapis.com"
    return JobServiceClient(transport="rest", **_options(endpoint, key))


def storage_client(endpoint: str | None, key: dict[str, Any] | None) -> Any:
    from google.cloud.storage import Client

    return Client(project=None, **_options(endpoint, key))


def _options(endpoint: str | None, key: dict[str, Any] | None) -> dict[str, Any]:
    from google.auth.credentials import AnonymousCredentials
    from google.oauth2.service_account import Credentials

    if endpoint and endpoint.startswith("http://"):  # a token must never travel in the clear
        credentials: Any = AnonymousCredentials()
    else:
        credentials = key and Credentials.from_service_account_info(
            key, scopes=["https://www.googleapis.com/auth/cloud-platform"]
        )
    return {"credentials": credentials, "client_options": {"api_endpoint": endpoint} if endpoint else None}
