"""Objects by key. A write is all or nothing."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from pydantic import BaseModel

from anlam.errors import AnlamError
from anlam.storage.digests import file_digest

Document = TypeVar("Document", bound=BaseModel)
REQUESTS = 32  # to one store, at once


class Damaged(AnlamError):
    def __init__(self, store: "Store", key: str, fault: str) -> None:
        super().__init__(f"{store.address(key)} {fault}: `anlam doctor --verify` says what to do")
        self.key = key


class Store(ABC):
    location: str

    @abstractmethod
    def read(self, key: str) -> bytes | None: ...

    @abstractmethod
    def write(self, key: str, data: bytes) -> None: ...

    @abstractmethod
    def create(self, key: str, data: bytes) -> bool:
        """Writes only if the key is free. Of any number of writers, exactly one gets True."""

    @abstractmethod
    def update(self, key: str, change: Callable[[bytes | None], bytes]) -> None:
        """Reads, changes and writes with no other update in between. `change` may be called more than once."""

    @abstractmethod
    def upload(self, key: str, path: Path) -> None: ...

    @abstractmethod
    def delete(self, key: str) -> None: ...

    @abstractmethod
    def versions(self, folder: str) -> dict[str, str]:
        """Every key in a folder, in order, with a stamp that changes when the object does."""

    @abstractmethod
    def local_copy(self, key: str, *, refresh: bool = False) -> Path:
        """Where the object can be opened on this machine; no file is there if there is no such object."""

    def keys(self, folder: str, suffix: str = "") -> list[str]:
        """A suffix leaves out what file managers drop into folders, such as `Thumbs.db` and `._intent.json`."""
        keys = self.versions(folder)
        return [key for key in keys if key.endswith(suffix) and "/." not in key] if suffix else list(keys)

    def sizes(self, folder: str) -> dict[str, int]:
        """In bytes."""
        return {key: self.local_copy(key).stat().st_size for key in self.keys(folder)}

    def sha256(self, key: str) -> str | None:
        """Of the stored object, never of a cached copy."""
        path = self.local_copy(key, refresh=True)
        return file_digest(path) if path.is_file() else None

    def delete_folder(self, folder: str) -> None:
        for key in self.keys(folder):
            self.delete(key)

    def recall(self, key: str, stamp: str) -> bytes | None:
        """As `read`, but perhaps from this machine's cache. The stamp must change whenever the object may have."""
        return self.read(key)

    def scratch(self) -> TemporaryDirectory[str]:
        """A place to write files for `take`."""
        return TemporaryDirectory()

    def take(self, key: str, path: Path) -> None:
        """Like `upload`, but the file may be gone afterwards."""
        self.upload(key, path)

    def fetch(self, key: str, sha256: str) -> Path:
        for refresh in (False, True):
            path = self.local_copy(key, refresh=refresh)
            if path.is_file() and file_digest(path) == sha256:
                return path
        raise Damaged(self, key, "is missing, or is not the file that was stored there")

    def address(self, key: str) -> str:
        return f"{self.location}/{key}"

    def load(self, key: str, model: type[Document], stamp: str = "") -> Document | None:
        return self.parse(key, model, self.recall(key, stamp) if stamp else self.read(key))

    def parse(self, key: str, model: type[Document], data: bytes | None) -> Document | None:
        try:
            return None if data is None else model.model_validate_json(data)
        except ValueError:
            raise Damaged(self, key, "is damaged, or was written by a newer anlam") from None

    def save(self, key: str, document: BaseModel) -> None:
        self.write(key, as_json(document))


def as_json(document: BaseModel) -> bytes:
    return document.model_dump_json(indent=1).encode()
