"""Keeps tasks and `anlam prune` apart.

A task records that it runs, and then looks for the lease. Pruning takes the lease, and then looks for running tasks.
So at least one of the two sees the other, and waits.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from anlam.errors import AnlamError
from anlam.records.base import Stored
from anlam.storage.base import Store, as_json
from anlam.storage.processes import Process

KEY = "pruning.json"
TERM = timedelta(minutes=10)


class Lease(Stored):
    holder: Process
    renewed: datetime

    @property
    def is_held(self) -> bool:
        return datetime.now(UTC) < self.renewed + TERM and not self.holder.died_since(self.renewed)


def is_being_pruned(store: Store) -> bool:
    return bool((lease := store.load(KEY, Lease)) and lease.is_held)


@contextmanager
def pruning_lease(store: Store) -> Iterator[Callable[[], None]]:
    """Gives the means to renew it, which raises if it has lapsed: tasks may be at work again."""
    own: Lease | None = None

    def take(data: bytes | None) -> bytes:
        found = store.parse(KEY, Lease, data)
        if own and not (found and found.is_held and found.holder == own.holder):
            raise AnlamError("pruning stalled, and tasks may have gone on: prune again")
        if not own and found and found.is_held and found.holder != Process.this():
            raise AnlamError(f"another `anlam prune` is at work on {store.location}")
        return as_json(Lease(holder=Process.this(), renewed=datetime.now(UTC)))

    def renew() -> None:
        nonlocal own
        if not own or datetime.now(UTC) > own.renewed + TERM / 10:
            store.update(KEY, take)
            own = store.load(KEY, Lease)

    renew()
    try:
        yield renew
    finally:
        if store.load(KEY, Lease) == own:
            store.delete(KEY)
