import random

import polars as pl
import pytest

from anlam.corpus.merging import CLAIMS, merge
from anlam.language import load_language
from anlam.records import DOMAINS, RELATIONS

LEXICON = pl.DataFrame({"key": ["ceza", "mahkeme", "tazminat", "vuk"], "term": ["ceza", "mahkeme", "tazminat", "VUK"]})


def claim(relation, source="llm", keys=("ceza", "tazminat"), domain="legal"):
    return (*sorted(keys), *sorted(keys), relation, source, domain, source, "")


def merged(claims, withdrawn=()):
    table = pl.LazyFrame(claims, CLAIMS, orient="row")
    tables = merge(table, LEXICON, pl.Series(withdrawn, dtype=pl.String), load_language("tr"))
    return {name: rows.collect() for name, rows in tables.items()}


@pytest.mark.parametrize(
    ("claims", "record"),
    [
        ([claim("synonym"), claim("synonym", "dict")], ("synonym", "llm+dict")),
        ([claim("synonym", "dict"), claim("synonym", "offline")], ("synonym", "offline+dict")),
        ([claim("co-hyponym"), claim("antonym")], ("antonym", "llm")),
        ([claim("synonym"), claim("antonym", "dict"), claim("co-hyponym", "review")], ("co-hyponym", "review")),
        ([claim("unrelated", "review"), claim("antonym", "review")], ("antonym", "review")),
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


def test_no_claims_give_empty_tables():
    assert [len(table) for table in merged([]).values()] == [0, 0, 0]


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
