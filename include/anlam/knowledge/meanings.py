"""What a language's `meanings.toml` says: how to read its wordnet, and the word lists of its rules."""

import tomllib
from pathlib import Path

import msgspec

from anlam.records import Domain


class Field(msgspec.Struct, forbid_unknown_fields=True):
    """What marks a domain."""

    synsets: list[str]  # topics, and roots whose hyponyms all belong
    words: str  # telling words, separated by spaces


class Meanings(msgspec.Struct, forbid_unknown_fields=True):
    credit: str
    wordnet: str  # a file of the NlpToolkit-WordNet package
    ranked_senses: bool  # whether a term's sense 1 is its commonest
    max_synset: int  # a larger synset gathers words that are merely alike
    max_specialist_synset: int  # terms of law and finance have more exact equivalents
    kinds: str  # nouns whose compounds name kinds of one thing, separated by spaces
    families: list[str]  # further hypernyms that are clear enough to make co-hyponyms of their hyponyms
    synonyms: list[list[str]]  # words that legal usage exchanges within a term
    antonyms: list[tuple[str, str]]
    domains: dict[Domain, Field]


def read_meanings(path: Path) -> Meanings:
    return msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8")), Meanings)
