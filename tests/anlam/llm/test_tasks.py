import random

import polars as pl

from anlam.llm.tasks.extraction import LONGEST, Extraction, Passages, split_passages
from anlam.llm.tasks.labelling import Labelling, Relations


def read(month, asked, concepts=(), groups=()):
    answer = {"concepts": [{"d": "legal"} | c for c in concepts], "groups": [{"d": "legal"} | g for g in groups]}
    questions = pl.DataFrame({"request": "r", "key": asked, "text": asked})
    return Labelling(month).read(questions, [("r", Relations.model_validate(answer))], "a-model")


def pairs(parsed):
    return set(parsed.findings.select("term1", "term2", "relation").rows())


def test_groups_expand_to_pairs_and_senses_are_not_chained(month):
    concepts = [{"s": ["icra", "ifa"], "a": ["ihlal"]}, {"s": ["İCRA", "cebrî icra"]}]
    parsed = read(month, ["icra", "rehin"], concepts, [{"h": "Takip", "m": ["icra", "iflas", "takip", "iflas"]}])
    assert {(a.lower(), b, relation) for a, b, relation in pairs(parsed) if "cebrî" not in a} == {
        ("icra", "ifa", "synonym"),
        ("icra", "ihlal", "antonym"),
        ("ifa", "ihlal", "antonym"),
        ("icra", "iflas", "co-hyponym"),
    }
    assert parsed.findings.filter(key1="cebrî icra")["key2"].to_list() == ["icra"]
    assert set(parsed.findings["asked"]) == set(parsed.answered) == {"icra"}
    assert sorted(parsed.rejects["reason"]) == ["its own hypernym", "named twice in one group"]


def test_whatever_the_model_writes_stays_text(month):
    junk = ['|"}],{\\', "|\0\n", "|😀\u2028", ""]
    parsed = read(month, ["icra"], [{"s": ["icra", "ifa", *junk]}, {"s": []}])
    assert (pairs(parsed), list(parsed.rejects["item"])) == ({("icra", "ifa", "synonym")}, junk)


def test_strangers_junk_and_overlong_groups_are_rejected(month):
    many = [f"vergi {letter}ab" for letter in "abcdefghijkl"]
    parsed = read(
        month, ["harç"], [{"s": ["elma", "alma"]}, {"s": ["harç", "123"]}], [{"h": "x", "m": [*many, "harç"]}]
    )
    assert len(parsed.findings) == 45
    assert "harç" in set(parsed.findings["key1"])
    assert dict(parsed.rejects["reason"].value_counts().rows()) == {
        "in a group about other terms": 2,
        "no letters": 1,
        "beyond the cap on group size": 3,
    }


def test_an_empty_answer_answers_nothing(month):
    for parsed in (read(month, ["harç"]), read(month, ["harç"], [{"s": []}])):
        assert parsed.answered.is_empty()
        assert parsed.findings.is_empty()


def test_the_wordnet_is_the_yardstick(month):
    concepts = [{"s": ["sözleşme", "mukavele"]}, {"s": ["tanık"], "a": ["şahit"]}, {"s": ["ceza", "uydurukça söz"]}]
    assert read(month, ["sözleşme", "tanık", "ceza"], concepts).quality == {"agreement": (1, 2), "recognition": (2, 3)}


def test_a_term_must_occur_in_its_own_passage(month):
    texts = ["İş sözleşmelerinin feshi ve\nkıdem tazminatı.", "Haciz konulur.", "Yürürlüğe girer.", "Unutuldu."]
    entries = [
        {"n": 1, "concepts": ["iş sözleşmesi", "Kıdem Tazminatı", "haciz"]},
        {"n": 2, "facts": ["fesih"]},
        {"n": 3},
    ]
    questions = pl.DataFrame({"request": "r", "key": list("abcd"), "text": texts})
    parsed = Extraction(month).read(questions, [("r", Passages.model_validate({"passages": entries}))], "a-model")
    assert parsed.findings["term"].to_list() == ["iş sözleşmesi", "Kıdem Tazminatı"]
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
