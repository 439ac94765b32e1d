"""Work that one process at a time may do."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from threading import Lock
from typing import TypeGuard

from anlam.errors import AnlamError
from anlam.records.base import Stored
from anlam.storage.base import Store, as_json
from anlam.storage.processes import Process


class Taken(AnlamError):
    pass


class Holding(Stored):
    holder: Process
    renewed: datetime


@dataclass(frozen=True)
class Lease:
    key: str
    work: str
    term: timedelta
    """After which a holder that has not renewed it is taken for dead."""

    def is_taken(self, store: Store) -> bool:
        return self._stands(store.load(self.key, Holding))

    def _stands(self, found: Holding | None) -> TypeGuard[Holding]:
        return bool(
            found and datetime.now(UTC) < found.renewed + self.term and not found.holder.died_since(found.renewed)
        )

    @contextmanager
    def held(self, store: Store) -> Iterator[Callable[[], None]]:
        """Gives the means to renew it, which raises if it has lapsed: others may be at work again."""
        own: Holding | None = None
        lock = Lock()

        def take(data: bytes | None) -> bytes:
            found = store.parse(self.key, Holding, data)
            if own and not (self._stands(found) and found.holder == own.holder):
                raise Taken(f"{self.work} stalled, and others may have gone on: try again")
            if not own and self._stands(found) and found.holder != Process.this():
                raise Taken(f"another {self.work} is at work on {store.location}")
            return as_json(Holding(holder=Process.this(), renewed=datetime.now(UTC)))

        def renew() -> None:
            nonlocal own
            with lock:
                if not own or datetime.now(UTC) > own.renewed + self.term / 10:
                    store.update(self.key, take)
                    own = store.load(self.key, Holding)

        renew()
        try:
            yield renew
        finally:
            if store.load(self.key, Holding) == own:
                store.delete(self.key)


# A task records that it runs, and then looks for this lease. Pruning takes it, and then looks for running tasks.
# So at least one of the two sees the other, and waits.
PRUNING = Lease("pruning.json", "`anlam prune`", timedelta(minutes=10))
