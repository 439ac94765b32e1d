import hashlib
import json
from functools import lru_cache
from pathlib import Path

from anlam.local_files import version_of


def digest_of(value: object) -> str:
    """The SHA-256 of a JSON value."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def file_digest(path: Path) -> str:
    return _file_digest(path, version_of(path))


@lru_cache(maxsize=4096)
def _file_digest(path: Path, _version: str) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
