"""Tables derived from a release, built once on a machine, so that a command reads only the rows that it needs."""

import logging
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cache, cached_property
from pathlib import Path
from threading import Lock

import polars as pl

from anlam.local_files import atomic_path, latest_in_cache, source_versions
from anlam.storage.digests import digest_of
from anlam.storage.output import Output

log = logging.getLogger(__name__)

BYTES_A_QUERY = 1000
"""Reading this much of a file in order takes about as long as asking it for one key."""


class Lookup:
    """From each key to its values, which have no line breaks. A key that is not there has none."""

    def __init__(self, rows: dict[str, str]) -> None:
        self._find: Callable[[str], str | None] = rows.get
        self._rows = rows

    @classmethod
    def of(cls, rows: pl.DataFrame) -> "Lookup":
        """From a column of keys and one of values; with one column, each key is its own value."""
        values = rows.select(key=pl.first(), value=pl.last()).group_by("key").agg(pl.col("value").str.join("\n"))
        keys, lines = values.sort("key")
        return cls(dict(zip(keys.to_list(), lines.to_list(), strict=True)))

    def __contains__(self, key: object) -> bool:
        return self._find(key) is not None  # type: ignore[arg-type]

    def __getitem__(self, key: str) -> list[str]:
        return [] if (lines := self._find(key)) is None else lines.split("\n")

    def __iter__(self) -> Iterator[str]:
        return iter(self.read_all())

    def read_all(self) -> dict[str, str]:
        return self._rows

    def save(self, path: Path) -> None:
        with atomic_path(path) as draft, closing(sqlite3.connect(draft)) as database, database:
            database.executescript(
                "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                "CREATE TABLE rows (key TEXT PRIMARY KEY, lines TEXT) WITHOUT ROWID"
            )
            database.executemany("INSERT INTO rows VALUES (?, ?)", self.read_all().items())


class SavedLookup(Lookup):
    """Asks its file for one key at a time, until it would have been quicker to read them all."""

    def __init__(self, path: Path) -> None:
        super().__init__({})
        self._queries_left, self._lock = path.stat().st_size // BYTES_A_QUERY, Lock()
        self._database = sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True, check_same_thread=False)
        self._database.execute("SELECT * FROM rows LIMIT 0")  # fails on a file that is cut short
        self._find = cache(self._query)

    def _query(self, key: str) -> str | None:
        self._queries_left -= 1
        if self._queries_left < 0:
            return self.read_all().get(key)
        with self._lock:
            as_text = key.encode(errors="replace").decode()  # an argument may hold half a character
            row = self._database.execute("SELECT lines FROM rows WHERE key = ?", [as_text]).fetchone()
        return row and row[0]

    def read_all(self) -> dict[str, str]:
        with self._lock:
            if not self._rows:
                self._rows = dict(self._database.execute("SELECT * FROM rows"))
                self._find = self._rows.get
        return self._rows


class Lookups:
    def __init__(self, release: Output) -> None:
        self.release = release

    @cached_property
    def _folder(self) -> Path:
        """Named after the files as they are now, so that damage to them is still found."""
        store = self.release.store
        stamp = digest_of([self.release.digest, store.versions(self.release.manifest.folder), source_versions("anlam")])
        return latest_in_cache(f"lookups/{digest_of(store.location)[:16]}", stamp[:16])

    def get(self, name: str, rows: Callable[[], pl.DataFrame]) -> Lookup:
        try:
            return SavedLookup(self._folder / name)
        except (OSError, sqlite3.Error):
            lookup = Lookup.of(rows())
        try:
            lookup.save(self._folder / name)
        except (OSError, sqlite3.Error) as error:
            log.debug("The cache cannot keep %s: %s", name, error)
        return lookup
