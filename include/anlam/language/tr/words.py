import re
from html import unescape
from pathlib import Path

from anlam.language.wordlists import read_word_lists

WORDS = read_word_lists(Path(__file__).with_name("words.toml"))


def kenet_terms() -> set[str]:
    """Scans for the terms alone, in a small part of the time that parsing the wordnet takes."""
    from anlam.language.wordnet import packaged_wordnet

    literals = re.findall(rb"<LITERAL>([^<]+)", packaged_wordnet("turkish_wordnet.xml").read_bytes())
    return {unescape(literal.decode()) for literal in literals}
