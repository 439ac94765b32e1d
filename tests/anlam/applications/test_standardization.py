from itertools import combinations
from unicodedata import normalize

from hypothesis import given, settings
from hypothesis import strategies as st

import anlam
from tests.fakes.releases import publish

PAIRS = [
    ("sözleşme", "mukavele", "synonym"),
    ("sözleşme", "akit", "synonym"),
    ("akit", "nikâh", "synonym"),
    ("hizmet akdi", "kira akdi", "co-hyponym"),
    ("VUK", "Vergi Usul Kanunu", "synonym"),
    ("yasa", "kanun", "synonym"),
]
ORIGINS = {"sözleşme": "seed", "mukavele": "seed", "VUK": "seed", "kanun": "definition", "yasa": "seed"}


def test_variants_are_found_inflected_or_not_with_their_positions(tmp_path):
    text = normalize("NFD", "Sözleşme ve\n  MUKAVELENİN feshi VUK'un, yasalara tabidir. Hizmet akdi ile nikâh ayrıdır.")
    variants = anlam.standardize(text, publish(tmp_path, PAIRS, origins=ORIGINS))
    assert [(normalize("NFC", each.text), each.term, each.preferred) for each in variants] == [
        ("MUKAVELENİN", "mukavele", "sözleşme"),
        ("VUK'un", "vuk", "Vergi Usul Kanunu"),
        ("yasalara", "yasa", "kanun"),
    ]
    assert [text[each.start : each.end] for each in variants] == [each.text for each in variants]
    assert (variants[0].line, variants[0].column) == (2, 3)


def test_a_word_that_neither_the_lexicon_nor_the_text_has_is_not_put_forward(tmp_path):
    config = publish(tmp_path, [("kira", "icar", "synonym")])
    assert anlam.standardize("Kira ödenir.", config) == anlam.standardize("İcar ödenir.", config) == []
    assert len(anlam.standardize("Kira ödenir; icar artar.", config)) == 1


def test_an_abbreviation_is_found_with_any_suffix(tmp_path):
    assert [each.term for each in anlam.standardize("VUK'a göre", publish(tmp_path, PAIRS))] == ["vuk"]


WORDS = ["elma", "armut", "kiraz", "erik", "incir", "kavun"]


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(list(combinations(WORDS, 2))), min_size=1, unique=True))
def test_a_preferred_term_is_a_direct_synonym_and_no_variant_itself(tmp_path_factory, pairs):
    def preferred(rows):
        config = publish(tmp_path_factory.mktemp("store"), [(*pair, "synonym") for pair in rows])
        return {each.term: each.preferred for each in anlam.standardize(", ".join(WORDS), config)}

    chosen = preferred(pairs)
    assert all(pair in pairs or pair[::-1] in pairs for pair in chosen.items())
    assert chosen.keys().isdisjoint(chosen.values())
    assert all(first in chosen or second in chosen for first, second in pairs)
    assert preferred(pairs[::-1]) == chosen
