import hashlib
import json
from functools import lru_cache
from pathlib import Path


def digest_of(value: object) -> str:
    """The SHA-256 of a JSON value."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def version_of(path: Path) -> str:
    """Changes whenever the file does."""
    status = path.stat()
    return f"{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}"


def file_digest(path: Path) -> str:
    return _file_digest(path, version_of(path))


@lru_cache(maxsize=4096)
def _file_digest(path: Path, _version: str) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
