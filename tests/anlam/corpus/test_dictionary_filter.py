import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anlam.corpus.dictionary_filter import filter_dictionary
from anlam.language import load_language
from anlam.readers.dictionaries import SCHEMA

BROAD = ["more than 2 candidates"] * 3


def filtered(*rows):
    entries = pl.DataFrame([(*row, "synonym")[:3] for row in rows], schema=SCHEMA, orient="row")
    return filter_dictionary(entries, load_language("tr"))


def test_a_pair_has_ordered_keys_and_natural_spellings():
    pairs, rejects = filtered(("VUK", "vergi usul kanunu"))
    assert pairs.rows() == [("vergi usul kanunu", "vuk", "vergi usul kanunu", "VUK", "synonym")]
    assert rejects.is_empty()


@pytest.mark.parametrize(
    ("rows", "kept", "reasons"),
    [
        ([("aba", "abla"), ("aba", "ABA"), ("aba", "anne")], 2, ["lists itself"]),
        ([("aba", "abla"), ("Aba", "anne"), ("aba", "keçe")], 0, BROAD),
        ([("aba", "abla"), ("aba", "abla"), ("abla", "aba"), ("aba", "anne")], 2, ["duplicate"] * 2),
        ([("çehre", "yüz"), *(("yüz", sense) for sense in ["surat", "yüzey", "kılıf"])], 0, ["ambiguous", *BROAD]),
        ([("mukavele", "sözleşme"), ("akit", "sözleşme"), ("kontrat", "sözleşme")], 0, ["ambiguous"] * 3),
        ([("mukavele", "sözleşme"), ("akit", "sözleşme")], 2, []),
        (
            [("mübaşir", "görevi"), *(("görev", each) for each in ["vazife", "işlev", "hizmet"])],
            0,
            ["ambiguous", *BROAD],
        ),
        ([("aba", "abla"), ("aba", "anne"), ("aba", "amca", "antonym")], 3, []),
        ([("alıcı", "satıcı"), ("satıcı", "alıcı", "antonym")], 0, ["listed with two relations"] * 2),
        ([("mahkemeler", "mahkemede"), ("mahkeme", "mahkemeler")], 0, ["forms of one term"] * 2),
        ([("aba", "123"), ("aba", ""), ("", "aba")], 0, ["no letters", "no candidate", "no headword"]),
        ([("alıcı", "kişi", "generic term")], 0, ["unknown relation"]),
    ],
)
def test_each_reject_has_its_reason(rows, kept, reasons):
    pairs, rejects = filtered(*rows)
    assert (len(pairs), rejects["reason"].to_list()) == (kept, reasons)


words = st.sampled_from(["aba", "ABA", "abla", "anne", "ırk", "IRK", "soy", "keçe", "123", ""])


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.tuples(words, words, st.sampled_from(["synonym", "synonym", "antonym", "other"])), max_size=12))
def test_no_row_vanishes_and_order_does_not_matter(rows):
    pairs, rejects = filtered(*rows)
    assert len(pairs) + len(rejects) == len(rows)
    assert (pairs["key1"] < pairs["key2"]).all()
    assert pairs.select("key1", "key2").is_unique().all()
    assert pairs.select("key1", "key2").equals(filtered(*reversed(rows))[0].select("key1", "key2"))


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        (("hastanelerde", "karantina"), "a piece of a sentence"),
        (("babalarımız", "ata"), "a piece of a sentence"),
        (("karşılıklıtatlıtatlısöyleşme", "sohbet"), "a piece of a sentence"),
        (("dava", "hak vermek"), "a verb and a word that is none"),
    ],
)
def test_scraps_of_definitions_are_rejected(row, reason):
    assert filtered(row)[1]["reason"].to_list() == [reason]


def test_terms_that_only_look_like_scraps_are_kept():
    rows = [("emek", "çalışma"), ("gelir", "irat"), ("taşınmaz", "gayrimenkul"), ("LPG", "sıvı petrol gazları")]
    assert filtered(*rows)[1].is_empty()
