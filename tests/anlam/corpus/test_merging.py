import random
from itertools import product

import polars as pl
import pytest

from anlam.corpus.merging import BUILT_IN_GLOSSARY, CLAIMS, OWN_GLOSSARY, REVIEW, merge
from anlam.language import load_language
from anlam.records import DOMAINS, RELATIONS

LEXICON = pl.DataFrame({"key": ["ceza", "mahkeme", "tazminat", "vuk"], "term": ["ceza", "mahkeme", "tazminat", "VUK"]})


def claim(
    relation, source="llm", keys=("ceza", "tazminat"), domain="legal", authority=0, evidence="test", reading=None
):
    authority = REVIEW if source == "review" else authority
    return (*sorted(keys), *sorted(keys), relation, source, domain, evidence, "", reading, authority)


def merged(claims, withdrawn=()):
    table = pl.LazyFrame(claims, CLAIMS, orient="row")
    tables = merge(table, LEXICON, pl.Series(withdrawn, dtype=pl.String), load_language("tr"))
    return {name: rows.collect() for name, rows in tables.items()}


@pytest.mark.parametrize(
    ("claims", "record"),
    [
        ([claim("synonym"), claim("synonym", "dict")], ("synonym", "llm+dict")),
        ([claim("synonym", "dict"), claim("synonym", "offline")], ("synonym", "offline+dict")),
        (
            [claim("synonym", "offline", evidence="glossary"), claim("synonym", "dict", authority=BUILT_IN_GLOSSARY)],
            ("synonym", "offline"),
        ),
        ([claim("co-hyponym"), claim("antonym")], ("antonym", "llm")),
        ([claim("synonym"), claim("antonym", "dict"), claim("co-hyponym", "review")], ("co-hyponym", "review")),
        ([claim("unrelated", "review"), claim("antonym", "review")], ("antonym", "review")),
        ([claim("synonym"), claim("antonym", "dict", authority=BUILT_IN_GLOSSARY)], ("antonym", "dict")),
        ([claim("synonym", "review"), claim("antonym", "dict", authority=BUILT_IN_GLOSSARY)], ("synonym", "review")),
        ([claim("antonym", "dict", authority=OWN_GLOSSARY), claim("synonym", "review")], ("antonym", "dict")),
    ],
)
def test_what_is_released(claims, record):
    tables = merged(claims)
    assert tables["corpus"].select("relation", "source").rows() == [record]
    assert tables["conflicts"].is_empty()


@pytest.mark.parametrize("other", [claim("antonym"), claim("co-hyponym"), claim("antonym", "dict")])
def test_a_conflict_is_withheld_with_both_claims(other):
    tables = merged([claim("synonym"), other])
    assert tables["corpus"].is_empty()
    assert len(tables["conflicts"]) == 2


@pytest.mark.parametrize(
    ("claims", "trust"),
    [
        ([claim("synonym", "review")], "high"),
        ([claim("synonym", "dict", authority=BUILT_IN_GLOSSARY)], "high"),
        ([claim("synonym"), claim("synonym", "dict")], "high"),
        ([claim("synonym")], "medium"),
        ([claim("synonym", "dict")], "medium"),
        ([claim("synonym", "offline", evidence="wordnet"), claim("synonym", "dict")], "medium"),
        ([claim("synonym", "offline", evidence="wordnet")], "low"),
    ],
)
def test_how_far_a_pair_is_trusted(claims, trust):
    assert merged(claims)["corpus"]["trust"].to_list() == [trust]


def test_a_large_dictionary_is_taken_for_a_general_one():
    words = ["".join(letters) for letters in product("bcdfg", "aeiou", "klmnp", "aeiou", "rstz")]
    corpus = merged([claim("synonym", "dict", ("ceza", f"{word} xx")) for word in words])["corpus"]
    assert (len(corpus), set(corpus["trust"])) == (2500, {"low"})


@pytest.mark.parametrize("term", ["$", "0", "2."])
def test_a_proposed_term_meets_the_same_rejects_as_a_listed_one(term):
    tables = merged([claim("synonym", "offline", ("ceza", term))])
    assert tables["rejects"]["reason"].to_list() == ["a term would be rejected from a list"]


def test_no_claims_give_empty_tables():
    assert [len(table) for table in merged([]).values()] == [0, 0, 0, 0]


def test_inflected_forms_are_never_a_pair_and_join_their_term():
    tables = merged([claim("synonym", keys=("mahkeme", "mahkemeler")), claim("synonym", keys=("mahkemede", "vuk"))])
    assert tables["corpus"].select("term1", "term2", "proposed").rows() == [("mahkeme", "VUK", False)]
    assert tables["rejects"]["reason"].to_list() == ["forms of one term"]


@pytest.mark.parametrize("seed", range(20))
def test_no_claim_vanishes_no_pair_repeats_and_order_does_not_matter(seed):
    draw, keys = random.Random(seed), [*LEXICON["key"], "mahkemeler", "harç", "rehin"]
    claims = [
        claim(draw.choice(RELATIONS), draw.choice(["llm", "dict"]), draw.sample(keys, 2), draw.choice(DOMAINS))
        for _ in range(draw.randrange(40))
    ]
    tables, shuffled = merged(claims, ["rehin"]), merged(draw.sample(claims, len(claims)), ["rehin"])
    corpus = tables["corpus"]
    assert len(corpus) + len(tables["rejects"]) == len(claims)
    assert not corpus.select("key1", "key2").is_duplicated().any()
    assert "rehin" not in {*corpus["key1"], *corpus["key2"]}
    assert all(tables[name].equals(shuffled[name]) for name in tables)


def test_a_refused_pair_is_withheld_unless_a_glossary_or_a_review_vouches_for_it():
    refused = claim("synonym", reading="hyponym")
    for others in ([], [claim("synonym", "dict")]):
        tables = merged([refused, *others])
        assert tables["corpus"].is_empty()
        assert tables["refused"].select("relation", "reading").rows() == [("synonym", "hyponym")]
    for other in (claim("synonym", "review"), claim("synonym", "dict", authority=BUILT_IN_GLOSSARY), claim("antonym")):
        tables = merged([refused, other])
        assert (len(tables["corpus"]), len(tables["refused"])) == (1, 0)
