"""A page needs some 150 small documents. Asking S3 for each of them every time would be most of its cost."""

from collections.abc import Hashable
from functools import lru_cache
from typing import Any, cast

from anlam.storage.store import Document, Store


def remembered(store: Store, key: str, model: type[Document], stamp: Hashable) -> Document | None:
    """The stamp must change whenever the document may have."""
    slot = _slot(store.address(key), stamp)
    if not slot:
        slot.append(store.load(key, model))
    return slot[0]


@lru_cache(maxsize=8192)
def _slot(address: str, stamp: Hashable) -> list[Any]:
    return []


class _Listing:
    def __init__(self, store: Store, folder: str) -> None:
        self.store, self.stamps = store, store.versions(folder)

    def keys(self, folder: str) -> list[str]:
        return [key for key in self.stamps if key.startswith(f"{folder}/")]

    def load(self, key: str, model: type[Document]) -> Document | None:
        return remembered(self.store, key, model, self.stamps[key]) if key in self.stamps else None

    def __getattr__(self, name: str) -> Any:
        return getattr(self.store, name)


def listed(store: Store, folder: str) -> Store:
    """The store, for reading one folder as it is now: only what changed since the last time is fetched."""
    return cast(Store, _Listing(store, folder))
