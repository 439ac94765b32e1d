from pathlib import Path

from anlam.language.knowledge import Knowledge
from anlam.language.tr.grammar import TurkishGrammar

KNOWLEDGE = Knowledge("tr", TurkishGrammar(), Path(__file__).with_name("meanings.toml"))
