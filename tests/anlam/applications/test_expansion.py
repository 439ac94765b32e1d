import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from luqum import tree
from luqum.parser import parser

import anlam
from anlam.errors import AnlamError
from tests.fakes.releases import publish

AWKWARD = ["mal, hizmet", "a => b", '5" boru', "OR", "alım OR satım", "ön\\arka", "konu:değer"]
PAIRS = [
    ("sözleşme", "mukavele", "synonym"),
    ("sözleşme", "akit", "synonym"),
    ("akit", "nikâh", "synonym"),
    ("sözleşme", "vasiyet", "co-hyponym"),
    ("iş sözleşmesi", "kira sözleşmesi", "co-hyponym"),
    ("VUK", "Vergi Usul Kanunu", "synonym"),
    ("alıcı", "müşteri", "synonym"),
    ("alıcı", "satıcı", "antonym"),
    ("alıcı", "tacir", "synonym"),
    ("satıcı", "tacir", "synonym"),
    ("bayi", "satıcı", "synonym"),
    ("için", "diye", "synonym"),
    *(("ürün", term, "synonym") for term in AWKWARD),
]


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    return publish(tmp_path_factory.mktemp("store"), PAIRS)


def texts(query):
    """What Lucene would search for. Any operator but OR inside brackets fails."""

    def leaves(node):
        if isinstance(node, tree.Phrase):
            return [re.sub(r"\\(.)", r"\1", node.value[1:-1])]
        if isinstance(node, tree.Word):
            assert node.value.isalnum()
            return [node.value]
        assert type(node) in (tree.Group, tree.OrOperation, tree.UnknownOperation)
        return [leaf for child in node.children for leaf in leaves(child)]

    return leaves(parser.parse(query))


@pytest.mark.parametrize(
    ("query", "expanded"),
    [
        ("sözleşme", "(sözleşme OR akit OR mukavele)"),
        ("mukavele", "(mukavele OR sözleşme)"),
        ("SÖZLEŞMENİN feshi için", "(SÖZLEŞMENİN OR sözleşme OR akit OR mukavele) feshi için"),
        ("vuk, 359", '(vuk OR "Vergi Usul Kanunu") 359'),
        ("iş sözleşmesi", "iş sözleşmesi"),
        ("alıcı", "(alıcı OR müşteri)"),
        ("alıcı bayi", "(alıcı OR müşteri) bayi"),
        ("haciz AND NOT konu:*", 'haciz "AND" "NOT" "konu:*"'),
    ],
)
def test_a_query_gains_direct_synonyms_and_no_antonym(config, query, expanded):
    assert anlam.expand(query, config) == expanded


def test_a_term_with_syntax_in_it_stays_one_term(config):
    assert sorted(texts(anlam.expand("ürün", config))) == sorted(["ürün", *AWKWARD])
    for term in AWKWARD:
        assert texts(anlam.expand(term, config)) == [term, "ürün"]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*'"\\()[]{}:^~*?+-!/&| \n', "AND", "OR", "TO", " alıcı ", "x"]), max_size=12))
def test_any_query_stays_text(config, pieces):
    found = texts(anlam.expand("".join(["q", *pieces]), config))
    assert found[0].startswith("q")
    assert "satıcı" not in found


def test_a_query_needs_a_word(config):
    with pytest.raises(AnlamError, match="no words"):
        anlam.expand(" ? ", config)


def test_a_running_program_sees_the_next_release(tmp_path):
    assert anlam.expand("yasa", publish(tmp_path, PAIRS)) == "yasa"
    assert anlam.expand("yasa", publish(tmp_path, [("yasa", "kanun", "synonym")], month="2027-02")) == "(yasa OR kanun)"
