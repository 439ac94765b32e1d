"""Opening a store."""

from pathlib import Path
from typing import Any

from anlam.settings import Settings
from anlam.storage.base import Store
from anlam.storage.folder import FolderStore


def store_at(location: str, s3_client: Any = None) -> Store:
    if location.startswith("s3://"):
        from anlam.storage.s3 import S3Store

        return S3Store(location, s3_client)
    return FolderStore(Path(location))


def open_store(settings: Settings) -> Store:
    return store_at(settings.store)
