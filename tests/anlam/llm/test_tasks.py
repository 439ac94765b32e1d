import random

import polars as pl
import pytest

from anlam.llm.tasks.extraction import LONGEST, Extraction, Passages, split_passages
from anlam.llm.tasks.labelling import Labelling, Relations


def read(month, asked, concepts=(), groups=(), **lists):
    answer = {"concepts": [{"d": "legal"} | c for c in concepts], "groups": [{"d": "legal"} | g for g in groups]}
    return Labelling(month).read(questions(asked, asked), [("r", Relations.model_validate(answer | lists))], "a-model")


def questions(keys, texts):
    return pl.DataFrame({"request": "r", "key": keys, "text": texts, "number": range(1, len(keys) + 1)})


def pairs(parsed):
    return set(parsed.tables["findings"].select("term1", "term2", "relation").rows())


def test_groups_expand_to_pairs_and_senses_are_not_chained(month):
    concepts = [{"s": ["icra", "ifa"], "a": ["ihlal"]}, {"s": ["İCRA", "cebrî icra"]}]
    parsed = read(month, ["icra", "rehin"], concepts, [{"h": "Takip", "m": ["icra", "iflas", "takip", "iflas"]}])
    assert {(a.lower(), b, relation) for a, b, relation in pairs(parsed) if "cebrî" not in a} == {
        ("icra", "ifa", "synonym"),
        ("icra", "ihlal", "antonym"),
        ("ifa", "ihlal", "antonym"),
        ("icra", "iflas", "co-hyponym"),
    }
    assert parsed.tables["findings"].filter(key1="cebrî icra")["key2"].to_list() == ["icra"]
    assert set(parsed.tables["findings"]["asked"]) == set(parsed.answered) == {"icra"}
    assert sorted(parsed.tables["rejects"]["reason"]) == ["its own hypernym", "named twice in one group"]


def test_whatever_the_model_writes_stays_text(month):
    junk = ['|"}],{\\', "|\0\n", "|😀\u2028", ""]
    parsed = read(month, ["icra"], [{"s": ["icra", "ifa", *junk]}, {"s": []}])
    assert (pairs(parsed), list(parsed.tables["rejects"]["item"])) == ({("icra", "ifa", "synonym")}, junk)


def test_strangers_junk_and_overlong_groups_are_rejected(month):
    many = [f"vergi {letter}ab" for letter in "abcdefghijkl"]
    parsed = read(
        month, ["harç"], [{"s": ["elma", "alma"]}, {"s": ["harç", "123"]}], [{"h": "x", "m": [*many, "harç"]}]
    )
    assert len(parsed.tables["findings"]) == 45
    assert "harç" in set(parsed.tables["findings"]["key1"])
    assert dict(parsed.tables["rejects"]["reason"].value_counts().rows()) == {
        "in a group about other terms": 2,
        "no letters": 1,
        "beyond the cap on group size": 3,
    }


def test_an_empty_answer_answers_nothing(month):
    for parsed in (read(month, ["harç"]), read(month, ["harç"], [{"s": []}])):
        assert parsed.answered.is_empty()
        assert parsed.tables["findings"].is_empty()


def test_the_wordnet_is_the_yardstick(month):
    concepts = [{"s": ["sözleşme", "mukavele"]}, {"s": ["tanık"], "a": ["şahit"]}, {"s": ["ceza", "uydurukça söz"]}]
    concepts += [{"s": ["vergi", "keman", "zuvapoz"]}]
    assert read(month, ["sözleşme", "tanık", "ceza", "vergi", "faiz"], concepts, alone=[5]).quality == {
        "agreement": (1, 2),
        "linkage": (1, 2),
        "recognition": (2, 5),
        "yield": (4, 5),
        "attestation": (4, 5),
    }


def test_a_number_is_enough_to_answer_for_a_string(month):
    asked = ["ipotek", "ipotekk", "ipotek hakkında ise", "irat", "unutulan"]
    lists = {"typos": [{"i": 2, "to": "İpotek"}], "scraps": [3, 99], "alone": [4, -1]}
    parsed = read(month, asked, aliases=[{"i": 1, "w": ["ev kredisi", "ipotek", "?"]}], **lists)
    assert sorted(parsed.answered) == sorted(asked[:4])
    assert parsed.tables["flags"].rows() == [("ipotekk", "a misspelling", "ipotek"), (asked[2], "no term", "")]
    assert pairs(parsed) == {("ev kredisi", "ipotek", "alias")}
    assert sorted(parsed.tables["rejects"]["reason"]) == ["its own alias", "no letters"]


@pytest.mark.parametrize(
    ("term", "passage", "occurs"),
    [
        ("oy puslası", "Oy puslalarının sayımı", True),
        ("kesinhesap", "bütçe ve kesinhesabı inceleyip", True),
        ("ağır para cezası", "ağır para cezasiyle cezalandırılır", True),
        ("kira", "kirli hava", False),
        ("ağır para cezası", "ağır hapis ve para cezası", False),
    ],
)
def test_a_term_may_stand_in_its_passage_in_a_form_that_the_analyser_does_not_know(month, term, passage, occurs):
    answer = Passages.model_validate({"passages": [{"id": 1, "concepts": [term]}]})
    assert Extraction(month).read(questions(["a"], [passage]), [("r", answer)], "").quality == {
        "occurrence": (occurs, 1)
    }


def test_a_term_must_occur_in_its_own_passage(month):
    texts = ["İş sözleşmelerinin feshi ve\nkıdem tazminatı.", "Haciz konulur.", "Yürürlüğe girer.", "Unutuldu."]
    entries = [
        {"n": 1, "concepts": ["iş sözleşmesi", "Kıdem Tazminatı", "haciz"]},
        {"n": 2, "facts": ["fesih"]},
        {"id": 3},  # version 0.1 called it n
    ]
    parsed = Extraction(month).read(
        questions(list("abcd"), texts), [("r", Passages.model_validate({"passages": entries}))], "a-model"
    )
    assert parsed.tables["findings"]["term"].to_list() == ["iş sözleşmesi", "Kıdem Tazminatı"]
    assert parsed.answered.to_list() == ["a", "c"]


def test_an_amendment_changes_only_the_passages_around_it():
    draw = random.Random(0)
    paragraphs = [" ".join(str(draw.random()) for _ in range(draw.randint(1, 40))) for _ in range(500)]
    before = list(split_passages("\n".join(paragraphs)))
    after = list(split_passages("\r\n\r\n".join([*paragraphs[:9], "Ek madde " * 30, *paragraphs[9:]])))
    assert "".join(before).splitlines() == paragraphs
    assert len(before) > 40
    assert 1 <= len(set(after) - set(before)) <= 3
    assert max(map(len, split_passages("uzun " * 10_000))) <= 2 * LONGEST
