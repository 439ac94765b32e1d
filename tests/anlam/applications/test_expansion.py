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
    ("alıcı", "müşteri", "synonym"),
    ("alıcı", "satıcı", "antonym"),
    ("alıcı", "tacir", "synonym"),
    ("satıcı", "tacir", "synonym"),
    ("bayi", "satıcı", "synonym"),
    ("için", "diye", "synonym"),
    ("sözleşme", "kontrat", "synonym"),
    *((f"ürün {letter * 2}", term, "synonym") for letter, term in zip("abcdefg", AWKWARD, strict=True)),
]


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    return publish(tmp_path_factory.mktemp("store"), PAIRS, uses={"sözleşme": 90, "kontrat": 2})


def texts(query):
    """What Lucene would search for. Any operator but OR inside brackets fails."""

    def leaves(node):
        if isinstance(node, tree.Phrase):
            return [re.sub(r"\\(.)", r"\1", node.value[1:-1])]
        if isinstance(node, tree.Word):
            assert node.value.isalnum()
            return [node.value]
        assert type(node) in (tree.Group, tree.OrOperation, tree.UnknownOperation, tree.Boost)
        return [leaf for child in node.children for leaf in leaves(child)]

    return leaves(parser.parse(query))


@pytest.mark.parametrize(
    ("query", "expanded"),
    [
        ("ev sahibi", '((ev sahibi) OR (kiraya veren)^0.8 OR "kiraya veren"^0.4)'),
        ("bozuk ürün", '((bozuk ürün) OR (ayıplı mal)^0.8 OR "ayıplı mal"^0.4)'),
        ("İİK 89", '(İİK OR (İcra ve İflas Kanunu)^0.8 OR "İcra ve İflas Kanunu"^0.4) 89'),
        ("KDV iadesi", '(KDV OR (katma değer vergisi)^0.8 OR "katma değer vergisi"^0.4) iadesi'),
        ("MUKAVELENİN feshi", "(MUKAVELENİN OR sözleşme^0.8) feshi"),
        ("hakim kararı", "(hakim OR hâkim) kararı"),
        ("bosanma", "(bosanma OR boşanma)"),
        ("mururuzaman", "((mururuzaman OR müruruzaman) OR zamanaşımı^0.8)"),
    ],
)
def test_a_query_gains_the_laws_wording(legal, query, expanded):
    assert anlam.expand(query, legal) == expanded


@pytest.mark.parametrize("query", ["mahkemenin görevleri", "kişi", "haksız fiil", "fesih hakkı", "zamanaşımı"])
def test_the_laws_own_wording_gains_nothing(legal, query):
    assert anlam.expand(query, legal) == query


@pytest.mark.parametrize(
    ("query", "expanded"),
    [
        ("kontratın feshi için", "(kontratın OR sözleşme^0.8) feshi için"),
        ("sözleşme", "sözleşme"),
        ("alıcı", "(alıcı OR müşteri^0.8)"),
        ("alıcı bayi", "(alıcı OR müşteri^0.8) bayi"),
        ("haciz AND NOT konu:*", 'haciz "AND" "NOT" "konu:*"'),
    ],
)
def test_a_query_gains_the_synonyms_that_the_documents_use_and_no_antonym(config, query, expanded):
    assert anlam.expand(query, config) == expanded


def test_a_term_with_syntax_in_it_stays_text(config):
    for term, awkward, _ in PAIRS[-len(AWKWARD) :]:
        words = [word for word in awkward.split() if word != "=>"]
        assert texts(anlam.expand(term, config)) == [*term.split(), *words, *[awkward] * (len(words) > 1)]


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
    assert (
        anlam.expand("yasa", publish(tmp_path, [("yasa", "kanun", "synonym")], month="2027-02"))
        == "(yasa OR kanun^0.8)"
    )
