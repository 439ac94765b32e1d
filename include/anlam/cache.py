"""This machine's cache. Anything in it may be deleted."""

import os
from pathlib import Path


def cache_folder() -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "anlam"
    folder = Path(os.environ.get("ANLAM_CACHE") or default)
    folder.mkdir(parents=True, exist_ok=True)
    return folder
