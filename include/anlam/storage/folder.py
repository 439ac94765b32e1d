import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from anlam.local_files import atomic_path, version_of
from anlam.storage.base import Store


class FolderStore(Store):
    def __init__(self, root: Path) -> None:
        self.root = root
        self.location = str(root)

    def read(self, key: str) -> bytes | None:
        try:
            return (self.root / key).read_bytes()
        except FileNotFoundError:
            return None

    def write(self, key: str, data: bytes) -> None:
        with atomic_path(self.root / key) as draft:
            draft.write_bytes(data)

    def create(self, key: str, data: bytes) -> bool:
        try:
            with atomic_path(self.root / key, os.link) as draft:
                draft.write_bytes(data)
        except FileExistsError:
            return False
        return True

    def update(self, key: str, change: Callable[[bytes | None], bytes]) -> None:
        from filelock import FileLock  # slow to import, and most commands only read

        with FileLock(self.root / ".lock"):
            self.write(key, change(self.read(key)))

    def upload(self, key: str, path: Path) -> None:
        with atomic_path(self.root / key) as draft:
            shutil.copyfile(path, draft)

    def scratch(self) -> TemporaryDirectory[str]:
        """On the store's own disk, so that gigabytes are written once."""
        (self.root / ".scratch").mkdir(parents=True, exist_ok=True)
        return TemporaryDirectory(dir=self.root / ".scratch")

    def take(self, key: str, path: Path) -> None:
        with atomic_path(self.root / key) as draft:
            shutil.move(path, draft)

    def delete(self, key: str) -> None:
        (self.root / key).unlink(missing_ok=True)

    def delete_folder(self, folder: str) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self.root / folder)
        with suppress(OSError):
            (self.root / folder).parent.rmdir()  # if it is now empty

    def versions(self, folder: str) -> dict[str, str]:
        found = {}
        for parent, folders, names in os.walk(self.root / folder, followlinks=True):
            folders[:] = [name for name in folders if not name.startswith(".")]
            for path in (Path(parent, name) for name in names if not name.startswith(".")):
                with suppress(FileNotFoundError):  # deleted since it was listed
                    found[path.relative_to(self.root).as_posix()] = version_of(path)
        return dict(sorted(found.items()))

    def local_copy(self, key: str, *, refresh: bool = False) -> Path:
        return self.root / key
