from pathlib import Path

from anlam.language.en.grammar import EnglishGrammar
from anlam.language.knowledge import Knowledge

KNOWLEDGE = Knowledge("en", EnglishGrammar(), Path(__file__).with_name("meanings.toml"))
