from itertools import combinations
from unicodedata import normalize

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import anlam
from tests.fakes.releases import publish


def test_dated_terms_are_found_inflected_or_not_with_their_positions(legal):
    text = normalize("NFD", "Sözleşme ve\n  MUKAVELENİN feshi, müruruzamana tabidir. Hizmet akdi ayrıdır.")
    variants = anlam.standardize(text, legal)
    assert [(normalize("NFC", each.text), each.term, each.preferred) for each in variants] == [
        ("MUKAVELENİN", "mukavele", "sözleşme"),
        ("müruruzamana", "müruruzaman", "zamanaşımı"),
        ("Hizmet akdi", "hizmet akdi", "iş sözleşmesi"),
    ]
    assert [text[each.start : each.end] for each in variants] == [each.text for each in variants]
    assert (variants[0].line, variants[0].column) == (2, 3)


@pytest.mark.parametrize(
    ("written", "replacement"),
    [
        ("MUKAVELENİN", "SÖZLEŞMENİN"),
        ("Şahitlerden", "Tanıklardan"),
        ("şahide", "tanığa"),
        ("ihtilaflarda", "uyuşmazlıklarda"),
        ("hizmet akdinden", "iş sözleşmesinden"),
        ("gayrimenkulün", "taşınmazın"),
        ("şahitlerimizin", None),
        ("müruruzamana", "zamanaşımına"),
        ("müruruzamanlar", "zamanaşımları"),
        ("istifade eder", None),
    ],
)
def test_the_replacement_is_inflected_where_that_is_certain(legal, written, replacement):
    assert [each.replacement for each in anlam.standardize(written, legal)] == [replacement]


@pytest.mark.parametrize(
    "text",
    [
        *("iş sözleşmesi", "cayma hakkı", "bildirim", "dördüncü", "haftalık", "md", "zamanaşımı", "kanun"),
        *("VUK'a göre", "ev sahibi", "menkul kıymetler", "Amme Alacaklarının Tahsil Usulü Hakkında Kanun"),
    ],
)
def test_current_wording_names_and_set_phrases_are_left_alone(legal, text):
    assert anlam.standardize(text, legal) == []


def test_a_quotation_from_a_statute_is_left_alone(legal):
    text = 'Kanuna göre "müddet içinde borcunu ödemeye veya itiraz etmeye mecburdur". Bu müddet geçmiştir.'
    assert [each.start for each in anlam.standardize(text, legal)] == [text.rindex("müddet")]


@pytest.mark.parametrize(("trust", "uses", "count"), [("high", 300, 1), ("high", 20, 0), ("medium", 300, 0)])
def test_without_a_glossary_only_a_sure_and_far_commoner_synonym_is_put_forward(tmp_path, trust, uses, count):
    config = publish(tmp_path, [("elma", "alma", "synonym", "llm+dict", trust)], uses={"elma": uses, "alma": 1})
    assert len(anlam.standardize("elma ve alma", config)) == count


WORDS = ["elma", "armut", "kiraz", "erik", "incir"]


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(list(combinations(WORDS, 2))), min_size=1, unique=True))
def test_a_preferred_term_is_a_direct_synonym_and_no_variant_itself(tmp_path_factory, pairs):
    rows, uses = [(*pair, "synonym", "review", "high") for pair in pairs], {w: 40**n for n, w in enumerate(WORDS)}
    variants = anlam.standardize(", ".join(WORDS), publish(tmp_path_factory.mktemp("store"), rows, uses=uses))
    chosen = {each.term: each.preferred for each in variants}
    assert chosen and set(chosen.items()) <= set(pairs)
    assert chosen.keys().isdisjoint(chosen.values())
