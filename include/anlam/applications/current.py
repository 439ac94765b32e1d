"""Following a store's current release and models."""

import os
import time
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from anlam.applications.thesaurus import Thesaurus
from anlam.local_files import version_of
from anlam.settings import CONFIG_VARIABLE, Settings, load_settings
from anlam.storage import models, releases
from anlam.storage.folder import FolderStore
from anlam.storage.store import open_store

Config = Path | str | None
POINTERS = (releases.POINTER, models.POINTER)
REMOTE_SECONDS = 1
"""How long a look at a remote store holds. It takes a hundred times as long as an expansion."""


class Follower:
    def __init__(self, settings: Settings, name: str | None = None) -> None:
        """`name` is that of a release to keep to; the models are always the current ones."""
        self.settings, self.store, self.name = settings, open_store(settings), name
        self.thesaurus: Thesaurus | None = None
        self._pointers: tuple[object, ...] = ()
        self._files = [self.store.root / key for key in POINTERS] if isinstance(self.store, FolderStore) else []
        self._holds_until = 0.0

    def refresh(self, prepare: Callable[[Thesaurus], None] | None = None) -> Thesaurus:
        """A new thesaurus takes the old one's place only once it is prepared."""
        if self.thesaurus and time.monotonic() < self._holds_until:
            return self.thesaurus
        pointers = tuple(map(_version, self._files) if self._files else map(self.store.read, POINTERS))
        if self.thesaurus is None or pointers != self._pointers:
            release = releases.open_release(self.store, self.name)
            thesaurus = Thesaurus(release, releases.release_language(release) or self.settings.language)
            if prepare:
                prepare(thesaurus)
            self.thesaurus, self._pointers = thesaurus, pointers
        self._holds_until = time.monotonic() + REMOTE_SECONDS * (not self._files)
        return self.thesaurus


def open_thesaurus(config: Config, name: str | None = None) -> Thesaurus:
    """A program that calls again and again reads each release once, and still sees a new one."""
    path = config or os.environ.get(CONFIG_VARIABLE)
    return _follower(path, name, _version(Path(path)) if path else "", os.getcwd()).refresh()  # noqa: PTH109


def _version(path: Path) -> str:
    try:
        return version_of(path)
    except OSError:
        return ""  # opening it will say why


@lru_cache(maxsize=1)
def _follower(config: Config, name: str | None, _config_version: str, _folder: str) -> Follower:
    return Follower(load_settings(config), name)
