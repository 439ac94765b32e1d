"""A page needs some 150 small documents. On S3, waiting for them in turn would be most of its cost."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NoReturn

from anlam.llm import ledger
from anlam.storage import models, releases
from anlam.storage.base import REQUESTS, Store


class PrefetchingStore(Store):
    """The store as one page sees it: nothing is asked for twice, and what is sure to be needed is asked early."""

    def __init__(self, store: Store) -> None:
        self.store, self.location = store, store.location
        self._pool = ThreadPoolExecutor(REQUESTS)
        self._documents: dict[str, Future[bytes | None]] = {}
        self._listings: dict[str, Future[dict[str, str]]] = {}
        self.prefetch_folder(ledger.JOBS)
        self.prefetch(releases.POINTER)
        self.prefetch(models.POINTER)

    def prefetch(self, key: str, stamp: str = "") -> Future[bytes | None]:
        if key not in self._documents:
            read = partial(self.store.recall, stamp=stamp) if stamp else self.store.read
            self._documents[key] = self._pool.submit(read, key)
        return self._documents[key]

    def prefetch_folder(self, folder: str) -> Future[dict[str, str]]:
        if folder not in self._listings:
            self._listings[folder] = self._pool.submit(self._list, folder)
        return self._listings[folder]

    def _list(self, folder: str) -> dict[str, str]:
        stamps = self.store.versions(folder)
        for key in stamps:
            if key.endswith(".json"):
                self.prefetch(key, stamps[key])
        return stamps

    def versions(self, folder: str) -> dict[str, str]:
        return self.prefetch_folder(folder).result()

    def read(self, key: str) -> bytes | None:
        listed = (self.versions(folder) for folder in list(self._listings) if key.startswith(f"{folder}/"))
        return self.prefetch(key).result() if all(key in keys for keys in listed) else None

    def local_copy(self, key: str, *, refresh: bool = False) -> Path:
        return self.store.local_copy(key, refresh=refresh)

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("a page only reads")

    write = create = update = upload = delete = delete_folder = _refuse
