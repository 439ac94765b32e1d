import base64
import gzip
from array import array

import pytest

from anlam.report.page.packing import pack_corpus
from anlam.report.search import search
from anlam.settings import load_settings
from anlam.storage.releases import open_release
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
    ("tanık", "şahit", "synonym", "dict"),
    ("sözleşmesiz", "kontratsız", "synonym", "dict"),
    ("yaşama hakkı", "hayat hakkı", "synonym", "dict"),
    ("mahkeme masrafı", "yargılama gideri", "synonym", "dict"),
    ("yas", "matem", "synonym", "dict"),
]


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    config = publish(tmp_path_factory.mktemp("corpus"), PAIRS, origins={"yasa": "seed"})
    return open_release(open_store(load_settings(config)))


@pytest.mark.parametrize(
    ("query", "terms"),
    [
        ("sözleşme", ["sözleşme", "sözleşmesiz", "iş sözleşmesi", "kira sözleşmesi"]),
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
    assert [found["term"] for found in search(release, "tr", query)["terms"]] == terms


@pytest.mark.parametrize(
    ("query", "meant", "has_pairs", "others"),
    [
        ("sözleşmeler", "sözleşme", True, []),
        ("tanığın", "tanık", True, []),
        ("taniklardan", "tanık", True, []),
        ('"sözleşme",', "sözleşme", True, ["sözleşmesiz", "iş sözleşmesi", "kira sözleşmesi"]),
        ("sözleşmesi", "sözleşme", True, ["sözleşmesiz", "iş sözleşmesi", "kira sözleşmesi"]),
        ("iş sözleşmelerinde", "iş sözleşmesi", True, []),
        ("VUK'a", "VUK", True, []),
        ("Yasama hakkı", None, False, ["yaşama hakkı"]),
        ("mahkeme", None, False, ["mahkeme masrafı"]),
        ("yasa", "yasa", False, ["yaşama hakkı"]),
    ],
)
def test_the_pairs_shown_are_of_the_term_that_was_meant(release, query, meant, has_pairs, others):
    found = search(release, "tr", query)
    assert (found["term"], bool(found["pairs"])) == (meant, has_pairs)
    assert [each["term"] for each in found["terms"][has_pairs:]] == others


def test_a_term_has_its_pairs_from_either_side(release):
    pairs = search(release, "tr", "iş sözleşmesi")["pairs"]
    assert {pair["term"]: pair["relation"] for pair in pairs} == {
        "hizmet akdi": "synonym",
        "kira sözleşmesi": "co-hyponym",
    }


def test_the_packed_corpus_holds_every_pair(release):
    packed = pack_corpus(release, "tr")
    parts = {name: gzip.decompress(base64.b64decode(text)) for name, text in packed["parts"].items()}
    terms = parts["terms"].decode().split("\n")
    columns = [[terms[number] for number in array("I", parts[side])] for side in ("term1", "term2")]
    columns += [[words[code] for code in parts[name]] for name, words in packed["vocabularies"].items()]
    assert (
        list(zip(*columns, strict=True)) == release.table("corpus", ["term1", "term2", *packed["vocabularies"]]).rows()
    )
