"""Keys, casing and inflection. Each language is a package here, named by its code."""

import hashlib
from functools import cache
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import TYPE_CHECKING

from anlam.errors import AnlamError

if TYPE_CHECKING:
    from anlam.language.knowledge import Knowledge
    from anlam.language.rules import RuleLanguage


def known_languages() -> list[str]:
    return [module.name for module in iter_modules(__path__) if module.ispkg]


def _package(code: str) -> str:
    if code not in known_languages():
        raise AnlamError(f"unknown language {code!r}: choose from {', '.join(known_languages())}")
    return f"{__name__}.{code}"


@cache
def data_digest(code: str, pattern: str = "*.t[osx]*") -> str:
    """Of the language's data files, TOML, TSV and text, which users may edit."""
    paths = sorted(Path(__file__).with_name(code).glob(pattern))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:16]


@cache
def load_language(code: str) -> "RuleLanguage":
    return import_module(f"{_package(code)}.language").LANGUAGE


@cache
def stop_words(code: str, name: str = "stop_words") -> frozenset[str]:
    path = Path(__file__).with_name(code) / f"{name}.txt"
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


def knowledge_of(code: str) -> "Knowledge":
    return import_module(f"{_package(code)}.knowledge").KNOWLEDGE
