"""Files on this machine: writing one whole or not at all, and the cache."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from uuid import uuid4

KEPT_IN_CACHE = 3


@contextmanager
def atomic_path(target: Path, put_in_place: Callable[[Path, Path], object] = os.replace) -> Iterator[Path]:
    """A path to write to, which becomes `target` if the block ends well. With `os.link`, only if that is free."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{uuid4().hex}{target.suffix}")
    try:
        yield draft
        with draft.open("rb") as file:
            os.fsync(file.fileno())  # a power cut must not leave a name with no content
        put_in_place(draft, target)
    finally:
        draft.unlink(missing_ok=True)


def cache_folder() -> Path:
    """Anything in it may be deleted."""
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "anlam"
    folder = Path(os.environ.get("ANLAM_CACHE") or default)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def latest_in_cache(group: str, name: str) -> Path:
    """A folder that takes the place of the group's oldest. The ones before it stay for a server, or a rollback."""
    folder = cache_folder() / group / name
    if not folder.exists():
        folder.mkdir(parents=True, exist_ok=True)
        for old in sorted(folder.parent.iterdir(), key=os.path.getmtime)[:-KEPT_IN_CACHE]:
            shutil.rmtree(old, ignore_errors=True)
    return folder


def version_of(path: Path) -> str:
    """Changes whenever the file does."""
    status = path.stat()
    return f"{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}"


def versions_in(folder: Path) -> dict[str, str]:
    paths = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return {str(path): version_of(path) for path in paths if path.is_file()}


@cache
def source_versions(package: str) -> list[dict[str, str]]:
    spec = find_spec(package)
    return [versions_in(Path(folder)) for folder in (spec and spec.submodule_search_locations) or []]
