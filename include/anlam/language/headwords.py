import re
from collections.abc import Callable
from html import unescape

from anlam.language.wordnet import packaged_wordnet


def wordnet_headwords(name: str, key: Callable[[str], str]) -> frozenset[str]:
    """Scans for the terms alone, which takes a twentieth of the time that parsing the wordnet does."""
    terms = re.findall(rb"<LITERAL>([^<]+)", packaged_wordnet(name).read_bytes())
    return frozenset(key(unescape(term.decode())) for term in {*terms})
