"""Credentials from Airflow's connections."""

import json
from functools import lru_cache
from pathlib import Path
from time import monotonic
from typing import Any

from anlam.errors import AnlamError
from anlam.run import Access
from anlam.settings import Settings
from anlam.storage.base import Store
from anlam.storage.store import store_at

CLIENT_SECONDS = 600


def store_of(settings: Settings) -> Store:
    """Making an S3 client is slow, so a process keeps its own for a while. After that, a changed connection is seen."""
    return _store(settings.store, settings.connections.aws, monotonic() // CLIENT_SECONDS)


@lru_cache(maxsize=1)
def _store(location: str, connection_id: str | None, _period: float) -> Store:
    return store_at(location, s3_client(connection_id))


def access_for(settings: Settings) -> Access:
    """The inputs may be on S3 though the store is not."""
    client = getattr(store_of(settings), "client", None) or s3_client(settings.connections.aws)
    return Access(client, google_key(settings.connections.google))


def s3_client(connection_id: str | None) -> Any:
    if connection_id is None:
        return None
    try:
        from airflow.providers.amazon.aws.hooks.s3 import S3Hook
    except ImportError:
        raise AnlamError("connections.aws needs the package apache-airflow-providers-amazon") from None
    from botocore.config import Config

    from anlam.storage.s3 import CLIENT_CONFIG

    _connection(connection_id)  # the hook would quietly fall back to other credentials
    # A connection that names no endpoint means Amazon, whatever $AWS_ENDPOINT_URL says.
    config = CLIENT_CONFIG.merge(Config(ignore_configured_endpoint_urls=True))
    return S3Hook(aws_conn_id=connection_id, config=config).get_conn()


def google_key(connection_id: str | None) -> dict[str, Any] | None:
    """From the same extras as the Google provider's connections. With neither, the default credentials apply."""
    if connection_id is None:
        return None
    extra = _connection(connection_id).extra_dejson
    key = extra.get("keyfile_dict") or (extra.get("key_path") and Path(extra["key_path"]).read_text()) or None
    return json.loads(key) if isinstance(key, str) else key


def _connection(connection_id: str) -> Any:
    from airflow.sdk import Connection
    from airflow.sdk.exceptions import AirflowNotFoundException

    try:
        return Connection.get(connection_id)
    except AirflowNotFoundException:
        raise AnlamError(f"Airflow has no connection {connection_id!r}: add it, or change [connections]") from None
