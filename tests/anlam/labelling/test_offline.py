import random

import polars as pl
import pytest

from anlam.knowledge import load_knowledge
from anlam.labelling.offline_claims import label_terms
from anlam.language import load_language
from anlam.records import RELATIONS


def lexicon_of(code, terms, expansions=None, clusters=None):
    keys = list(map(load_language(code).key, terms))
    long_forms = [(expansions or {}).get(key, "") for key in keys]
    return pl.DataFrame({"key": keys, "term": terms, "expansion": long_forms, "cluster": clusters or [0] * len(keys)})


def label(code, lexicon, keys=None):
    keys = lexicon["key"].to_list() if keys is None else keys
    return label_terms(load_language(code), load_knowledge(code), lexicon, keys)


def verdict(code, first, second, **options):
    """The relation and evidence of a pair, which must be the same from either side."""
    lexicon = lexicon_of(code, [first, second], **options)
    said = {(key, other): (relation, evidence) for key, other, relation, evidence in label(code, lexicon).rows()}
    first_key, second_key = lexicon["key"]
    assert said.get((first_key, second)) == said.get((second_key, first))
    return said.get((first_key, second))


@pytest.mark.parametrize(
    ("code", "first", "second", "relation", "evidence"),
    [
        ("tr", "meriyet", "yürürlük", "synonym", "glossary"),
        ("tr", "şeriat", "İslam hukuku", "synonym", "wordnet"),
        ("tr", "halef", "selef", "antonym", "wordnet"),
        ("tr", "gelir vergisi", "emlak vergisi", "co-hyponym", "glossary"),
        ("tr", "kat karşılığı inşaat akdi", "kat karşılığı inşaat sözleşmesi", "synonym", "rule:synonym-swap"),
        ("tr", "şartların yokluğu", "koşulların yokluğu", "synonym", "rule:synonym-swap"),
        ("tr", "irade muhtariyeti", "irade özerkliği", "synonym", "rule:wordnet-swap"),
        ("tr", "alıcı", "satıcı", "antonym", "glossary"),
        ("tr", "zorunlu arabuluculuk", "isteğe bağlı arabuluculuk", "antonym", "rule:antonym-swap"),
        ("tr", "faizli kredi", "faizsiz kredi", "antonym", "rule:with-without"),
        ("tr", "nakdi kredi", "gayri nakdi kredi", "antonym", "rule:negative-prefix"),
        ("tr", "kaçakçılık suçu", "hakaret suçu", "co-hyponym", "rule:same-head"),
        ("tr", "ithalat kredisi", "ihracat kredisi", "antonym", "rule:antonym-swap"),  # over their shared head
        ("en", "bequest", "legacy", "synonym", "wordnet"),
        ("en", "secured claim", "unsecured claim", "antonym", "rule:negative-prefix"),
        ("en", "gross margins", "net margins", "antonym", "rule:antonym-swap"),
        ("en", "airport tax", "tobacco tax", "co-hyponym", "rule:same-head"),
    ],
)
def test_labels(code, first, second, relation, evidence):
    assert verdict(code, first, second) == (relation, evidence)


@pytest.mark.parametrize(
    ("code", "first", "second"),
    [
        ("tr", "hüküm", "önem"),  # a rare sense
        ("tr", "hukuk", "arkadaşlık"),
        ("tr", "öfke", "ateş"),  # a large synset
        ("tr", "kümes hayvanı", "kümes hayvanları"),  # inflected
        ("tr", "mahallî idare", "mahalli idare"),  # respelt
        ("tr", "dilekçe", "dava dilekçesi"),  # narrower
        ("tr", "milli", "milsiz"),
        ("tr", "hükümlü", "hükümsüz"),
        ("tr", "isteme", "talebe"),
        ("tr", "kira artışı", "nüfus artışı"),  # the head names no kind
        ("tr", "Amerikan hukuku", "turizm hukuku"),
        ("tr", "Susurluk komisyonu", "imar komisyonu"),
        ("en", "helpful", "helpless"),
        ("en", "ion", "union"),
        ("en", "tennis court", "traffic court"),
    ],
)
def test_abstains(code, first, second):
    assert verdict(code, first, second) is None


def test_a_shared_head_counts_only_within_a_cluster():
    assert verdict("tr", "kaçakçılık suçu", "hakaret suçu", clusters=[0, 1]) is None


def test_an_abbreviation_and_its_expansion_keep_their_spelling():
    expansions = {"ydk": "yeni düzen kurulu"}
    assert verdict("tr", "YDK", "Yeni Düzen Kurulu", expansions=expansions) == ("synonym", "rule:abbreviation")


def test_a_pair_that_is_both_synonym_and_antonym_gets_no_label():
    assert verdict("tr", "faizli kredi", "faizsiz kredi", expansions={"faizli kredi": "faizsiz kredi"}) is None


def test_the_other_term_may_come_from_the_wordnet_but_is_never_invented():
    labels = label("tr", lexicon_of("tr", ["şeriat", "faizli kredi"]))
    assert labels.select("key", "other").rows() == [("şeriat", "İslam hukuku"), ("şeriat", "şer'i hukuk")]


def test_an_empty_shard_has_the_same_columns():
    lexicon = lexicon_of("tr", ["alıcı"])
    assert label("tr", lexicon, []).schema == label("tr", lexicon).schema
    assert label("tr", lexicon).columns == ["key", "other", "relation", "evidence"]


@pytest.fixture(scope="module", params=["tr", "en"])
def starter(request):
    code = request.param
    spellings = {load_language(code).key(term): term for term in load_knowledge(code).starter_terms()}
    terms = sorted(spellings.values(), key=lambda term: term[::-1])
    lexicon = lexicon_of(code, terms, clusters=[place // 3 for place in range(len(terms))])
    return code, lexicon, label(code, lexicon)


def test_the_starter_terms_yield_enough_to_train_on(starter):
    code, _, labels = starter
    pairs = {(frozenset((key, load_language(code).key(other))), relation) for key, other, relation, _ in labels.rows()}
    assert all(len(pair) == 2 for pair, _ in pairs)
    assert len(pairs) == len({pair for pair, _ in pairs}) >= {"tr": 10_000, "en": 2_000}[code]
    assert all(sum(relation == wanted for _, relation in pairs) >= 200 for wanted in RELATIONS)


def test_neither_shards_nor_row_order_change_the_labels(starter):
    code, lexicon, labels = starter
    keys = random.Random(1).sample(lexicon["key"].to_list(), len(lexicon))
    shuffled = lexicon.sample(fraction=1, shuffle=True, seed=1)
    shards = [label(code, shuffled, keys[start::2]) for start in range(2)]
    assert pl.concat(shards).sort("key", "other").equals(labels)
