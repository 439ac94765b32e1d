from pathlib import Path
from typing import NamedTuple

from anlam.language.grammar import Grammar


class Knowledge(NamedTuple):
    """What a language gives the knowledge base."""

    code: str
    grammar: Grammar
    meanings: Path
