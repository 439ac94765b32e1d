from pathlib import Path

from anlam.language.knowledge import Knowledge
from anlam.language.en.grammar import EnglishGrammar

KNOWLEDGE = Knowledge("en", EnglishGrammar(), Path(__file__).with_name("meanings.toml"))
