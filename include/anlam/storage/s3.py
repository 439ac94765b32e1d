import hashlib
import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

import boto3
from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from filelock import FileLock

from anlam.local_files import atomic_path, cache_folder
from anlam.storage.base import REQUESTS, Store
from anlam.storage.digests import digest_of

CLIENT_CONFIG = Config(
    retries={"mode": "standard", "max_attempts": 7}, connect_timeout=10, max_pool_connections=REQUESTS
)
ABSENT = ("NoSuchKey", "404")
LOST_RACE = ("PreconditionFailed", "ConditionalRequestConflict")


class S3Store(Store):
    def __init__(self, location: str, client: Any = None) -> None:
        self.location = location.rstrip("/")
        self.bucket, _, self.prefix = f"{self.location}/".removeprefix("s3://").partition("/")
        self.client = client or boto3.Session().client("s3", config=CLIENT_CONFIG)

    def read(self, key: str) -> bytes | None:
        return self._get(key)[0]

    def write(self, key: str, data: bytes) -> None:
        with self._request():
            self.client.put_object(**self._object(key), Body=data)

    def create(self, key: str, data: bytes) -> bool:
        writer = {"writer": uuid4().hex}
        while not self._put_if(key, data, IfNoneMatch="*", Metadata=writer):
            # boto3 repeats a request whose reply was lost, so the other writer may be this one.
            with self._request(ABSENT):
                metadata = self.client.head_object(**self._object(key))["Metadata"]
                return writer["writer"] in metadata.values()
        return True

    def update(self, key: str, change: Callable[[bytes | None], bytes]) -> None:
        while True:
            data, etag = self._get(key)
            if self._put_if(key, change(data), **({"IfMatch": etag} if etag else {"IfNoneMatch": "*"})):
                return

    def upload(self, key: str, path: Path) -> None:
        with self._request():
            self.client.upload_file(str(path), **self._object(key))

    def delete(self, key: str) -> None:
        with self._request():
            self.client.delete_object(**self._object(key))

    def delete_folder(self, folder: str) -> None:
        with ThreadPoolExecutor(REQUESTS) as pool:
            list(pool.map(self.delete, self.keys(folder)))
        shutil.rmtree(self._cached(folder), ignore_errors=True)

    def versions(self, folder: str) -> dict[str, str]:
        return self._listing(folder, "ETag")

    def sizes(self, folder: str) -> dict[str, int]:
        return self._listing(folder, "Size")

    def sha256(self, key: str) -> str | None:
        with self._request(ABSENT):
            digest = hashlib.sha256()
            for chunk in self.client.get_object(**self._object(key))["Body"].iter_chunks(2**20):
                digest.update(chunk)
            return digest.hexdigest()
        return None

    def version(self, key: str) -> str | None:
        with self._request(ABSENT):
            return self.client.head_object(**self._object(key))["ETag"]
        return None

    def download(self, key: str, path: Path) -> None:
        with self._request(ABSENT):
            self.client.download_file(Filename=str(path), **self._object(key))

    def local_copy(self, key: str, *, refresh: bool = False) -> Path:
        path = self._cached(key)
        if refresh or not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(path.with_name(f".{path.name}.lock")):  # a worker's tasks share one download
                if refresh or not path.exists():
                    self.download(key, path)
        return path

    def recall(self, key: str, stamp: str) -> bytes | None:
        kept = cache_folder() / "documents" / digest_of([self.address(key), stamp])
        if kept.exists():
            return kept.read_bytes()
        if data := self.read(key):
            with atomic_path(kept) as draft:
                draft.write_bytes(data)
        return data

    def _cached(self, key: str) -> Path:
        return cache_folder() / "stores" / digest_of(self.location)[:16] / key

    def _listing(self, folder: str, field: str) -> dict[str, Any]:
        prefix = self.prefix + (f"{folder}/" if folder else "")
        with self._request():
            pages = self.client.get_paginator("list_objects_v2").paginate(Bucket=self.bucket, Prefix=prefix)
            entries = [entry for page in pages for entry in page.get("Contents", []) if entry["Key"][-1] != "/"]
        return dict(sorted((entry["Key"].removeprefix(self.prefix), entry[field]) for entry in entries))

    def _object(self, key: str) -> dict[str, str]:
        return {"Bucket": self.bucket, "Key": self.prefix + key}

    def _get(self, key: str) -> tuple[bytes | None, str | None]:
        with self._request(ABSENT):
            reply = self.client.get_object(**self._object(key))
            return reply["Body"].read(), reply["ETag"]
        return None, None

    def _put_if(self, key: str, data: bytes, **condition: Any) -> bool:
        with self._request(LOST_RACE):
            self.client.put_object(**self._object(key), Body=data, **condition)
            return True
        return False

    @contextmanager
    def _request(self, expected: tuple[str, ...] = ()) -> Iterator[None]:
        """Swallows the expected refusals. Other failures become an OSError, as they would be for a folder."""
        try:
            yield
        except (ClientError, BotoCoreError, Boto3Error) as error:
            if not (isinstance(error, ClientError) and error.response["Error"].get("Code") in expected):
                raise OSError(f"cannot use {self.location}: {error}") from error
