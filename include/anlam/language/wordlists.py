import tomllib
from pathlib import Path


def read_word_lists(path: Path) -> dict[str, frozenset[str]]:
    """Each value in the TOML file is one string of comma-separated entries."""
    lists = tomllib.loads(path.read_text(encoding="utf-8"))
    return {name: frozenset(filter(None, map(str.strip, text.split(",")))) for name, text in lists.items()}
