import base64
import gzip
from array import array

import pytest

from anlam.language import load_language
from anlam.report.corpus import search
from anlam.report.page.packing import pack
from anlam.settings import load_settings
from anlam.storage.releases import current_release
from anlam.storage.store import open_store
from tests.fakes.releases import publish

PAIRS = [
    ("sözleşme", "mukavele", "synonym", "llm+dict"),
    ("iş sözleşmesi", "kira sözleşmesi", "co-hyponym", "llm"),
    ("iş sözleşmesi", "hizmet akdi", "synonym", "llm"),
    ("kâr", "zarar", "antonym", "llm"),
    ("kâr", "kazanç", "synonym", "dict"),
    ("kar", "yağmur", "co-hyponym", "llm"),
    ("VUK", "Vergi Usul Kanunu", "synonym", "offline"),
    ("ırk", "soy", "synonym", "dict"),
]


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return current_release(open_store(load_settings(publish(tmp_path_factory.mktemp("corpus"), PAIRS))))


@pytest.mark.parametrize(
    ("query", "terms"),
    [
        ("sözleşme", ["sözleşme", "iş sözleşmesi", "kira sözleşmesi"]),
        ("  IS   sozlesmesi", ["iş sözleşmesi"]),
        ("kar", ["kar", "kâr"]),
        ("KÂR", ["kâr", "kar"]),
        ("vuk", ["VUK"]),
        ("IRK", ["ırk"]),
        ("k.r", []),
        ("(", []),
        ("", []),
    ],
)
def test_the_nearest_term_comes_first(release, query, terms):
    assert [found["term"] for found in search(release, load_language("tr"), query)["terms"]] == terms


def test_a_term_has_its_pairs_from_either_side(release):
    pairs = search(release, load_language("tr"), "iş sözleşmesi")["pairs"]
    assert {pair["term"]: pair["relation"] for pair in pairs} == {
        "hizmet akdi": "synonym",
        "kira sözleşmesi": "co-hyponym",
    }


def test_the_packed_corpus_holds_every_pair(release):
    packed = pack(release)
    parts = {name: gzip.decompress(base64.b64decode(text)) for name, text in packed["parts"].items()}
    terms = parts["terms"].decode().split("\n")
    columns = [[terms[number] for number in array("I", parts[side])] for side in ("term1", "term2")]
    columns += [[words[code] for code in parts[name]] for name, words in packed["vocabularies"].items()]
    assert (
        list(zip(*columns, strict=True)) == release.table("corpus", ["term1", "term2", *packed["vocabularies"]]).rows()
    )
