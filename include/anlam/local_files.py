"""Files on this machine: writing one whole or not at all, and the cache."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4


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
