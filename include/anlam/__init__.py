"""Builds a corpus of synonyms, antonyms and co-hyponyms, and trains models on it."""

import os
from importlib import import_module
from typing import Any

os.environ.setdefault("GX_ANALYTICS_ENABLED", "false")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# Imported on first use, so that `import anlam` costs nothing.
_PUBLIC = {
    "cluster_vectors": "anlam.clustering",
    "contradictions": "anlam.applications.opposition",
    "expand": "anlam.applications.expansion",
    "standardize": "anlam.applications.standardization",
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'anlam' has no attribute {name!r}")
    return getattr(import_module(_PUBLIC[name]), name)
