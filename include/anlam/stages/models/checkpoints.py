from dataclasses import dataclass
from pathlib import Path

from anlam.storage.base import Store


@dataclass
class StoredCheckpoints:
    """One object, replaced whole each time, in a folder named for all that decides the training."""

    store: Store
    folder: str
    seconds_between: float

    @property
    def key(self) -> str:
        return f"{self.folder}/checkpoint.pt"

    def latest(self) -> Path | None:
        return self.store.local_copy(self.key, refresh=True) if self.key in self.store.keys(self.folder) else None

    def keep(self, file: Path) -> None:
        self.store.upload(self.key, file)

    def discard(self) -> None:
        self.store.delete_folder(self.folder)
