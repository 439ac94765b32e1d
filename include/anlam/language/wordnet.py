"""Reads wordnets in the XML format that KeNet and its English companion share."""

import hashlib
import re
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import permutations, product
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import msgspec

from anlam.errors import AnlamError
from anlam.local_files import atomic_path, cache_folder
from anlam.records import Relation

CACHE_VERSION = 3  # bump when Synset or the parsing changes


class Synset(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """One meaning. It refers to other synsets by their place in the file."""

    id: str
    pos: str
    terms: tuple[str, ...]
    ranks: tuple[int, ...]  # which of each term's senses this is
    hypernyms: tuple[int, ...]
    topics: tuple[int, ...]
    derived: tuple[int, ...]
    antonyms: tuple[tuple[str, str, int], ...]  # a term, its opposite, and the opposite's synset
    is_name: bool  # of a place, a person or a people; KeNet does not capitalise them all
    links: int  # a common meaning has many, a rare one few
    text: str  # the definition and the examples, one a line

    @property
    def definition(self) -> str:
        return self.text.partition("\n")[0]


def packaged_wordnet(name: str) -> Path:
    """A file of KeNet's package, or any other by its full path."""
    spec = find_spec("WordNet")
    if spec is None or spec.origin is None:
        raise AnlamError("the wordnet is not installed: run `pip install NlpToolkit-WordNet`")
    return Path(spec.origin).parent / "data" / name


def read_wordnet_pairs(path: Path) -> Iterator[tuple[str, str, Relation]]:
    """Each term with each of its synonyms and antonyms, as a dictionary lists them: a pair comes both ways round."""
    for synset in read_synsets(path):
        yield from ((term, other, "synonym") for term, other in permutations(synset.terms, 2))
        yield from ((term, other, "antonym") for term, other, _ in synset.antonyms)


def read_synsets(path: Path) -> list[Synset]:
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    cached = cache_folder() / f"wordnet-{CACHE_VERSION}-{digest[:24]}.msgpack"
    try:
        return msgspec.msgpack.decode(cached.read_bytes(), type=list[Synset])
    except (FileNotFoundError, msgspec.DecodeError):
        synsets = _parse(path)
    with atomic_path(cached) as draft:
        draft.write_bytes(msgspec.msgpack.encode(synsets))
    return synsets


def _parse(path: Path) -> list[Synset]:
    try:
        elements = ElementTree.parse(path).findall("SYNSET")
    except ElementTree.ParseError as error:
        raise AnlamError(f"{path} is not well-formed XML ({error}): give a complete copy of the wordnet") from error
    if not elements:
        raise AnlamError(f"{path} has no SYNSET elements: give a wordnet in KeNet's XML format")
    places = {element.findtext("ID", ""): place for place, element in enumerate(elements)}
    return [_synset(element, elements, places) for element in elements]


def _synset(element: Element, elements: list[Element], places: dict[str, int]) -> Synset:
    ranks = _ranks(element)
    examples = element.findtext("EXAMPLE", "").split("|")
    return Synset(
        id=element.findtext("ID", ""),
        pos=element.findtext("POS", ""),
        terms=tuple(ranks),
        ranks=tuple(ranks.values()),
        hypernyms=tuple(_links(element, "HYPERNYM", places)),
        topics=tuple(_links(element, "DOMAIN_TOPIC", places)),
        derived=tuple(_links(element, "DERIVATION_RELATED", places)),
        antonyms=tuple(_antonyms(element, elements, places)),
        is_name=bool(_links(element, "INSTANCE_HYPERNYM", places)) or any(term[0].isupper() for term in ranks),
        links=sum(child.tag in ("SR", "ILR") for child in element.iter()),
        text="\n".join(filter(None, [element.findtext("DEF", ""), *examples])),
    )


def _ranks(synset: Element) -> dict[str, int]:
    """The synset's terms, without placeholders such as "(özel isim)" and patterns such as "ortalığı ... almak"."""
    senses = {_term(literal): literal.findtext("SENSE", "") for literal in synset.iter("LITERAL")}
    return {
        term: int(sense) if sense.isdecimal() else 1
        for term, sense in senses.items()
        if term and not term.startswith("(") and "..." not in term
    }


def _term(literal: Element) -> str:
    """Without the mark of where an English adjective may stand, as in "obligated(p)"."""
    return re.sub(r"\((?:a|p|ip)\)$", "", (literal.text or "").strip())


def _links(element: Element, kind: str, places: dict[str, int]) -> dict[int, Element]:
    links = element.findall("SR")
    return {places[link.text]: link for link in links if link.findtext("TYPE") == kind and link.text in places}


def _antonyms(synset: Element, elements: list[Element], places: dict[str, int]) -> Iterator[tuple[str, str, int]]:
    """KeNet opposes whole synsets; the English WordNet opposes one word to one word."""
    for place in _links(synset, "ANTONYM", places):
        yield from product(_ranks(synset), _ranks(elements[place]), [place])
    for literal in synset.iter("LITERAL"):
        for place, link in _links(literal, "ANTONYM", places).items():
            for number, other in enumerate(elements[place].iter("LITERAL"), start=1):
                if link.findtext("TO") == str(number):
                    yield _term(literal), _term(other), place
