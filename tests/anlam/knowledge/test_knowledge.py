import pytest

from anlam.knowledge import load_knowledge
from anlam.language import known_languages, load_language


@pytest.mark.parametrize(
    ("code", "first", "second", "relations"),
    [
        ("tr", "sözleşme", "mukavele", {"synonym"}),
        ("tr", "üretim", "tüketim", {"antonym"}),
        ("tr", "gelir vergisi", "emlak vergisi", {"co-hyponym"}),
        ("tr", "islam hukuku", "şeriat", {"synonym"}),  # KeNet spells it with a capital İ
        ("tr", "tazminat", "elma", set()),
        ("tr", "sözleşme", "sözleşme", set()),
        ("tr", "sözleşme", "böyle bir söz yok", set()),
        ("en", "lawyer", "attorney", {"synonym"}),
        ("en", "testate", "intestate", {"antonym"}),
    ],
)
def test_relations(code, first, second, relations):
    knowledge = load_knowledge(code)
    assert knowledge.relations(first, second) == knowledge.relations(second, first) == relations


@pytest.mark.parametrize(
    ("code", "key", "domain"),
    [
        ("tr", "mukavele", "legal"),
        ("tr", "dâvanın açılmamış sayılması", "legal"),
        ("tr", "anayasamızın özü", "legal"),
        ("tr", "kurumlar vergisi matrahı", "financial"),
        ("tr", "vergi mahkemesi", "legal"),
        ("tr", "sülfürik asit", "technical"),
        ("tr", "il özel idaresi", "administrative"),
        ("tr", "kuru soğan", "general"),
        ("tr", "", "general"),
        ("en", "habeas corpus", "legal"),
        ("en", "deferred taxes", "financial"),
    ],
)
def test_domain(code, key, domain):
    assert load_knowledge(code).domain(key) == domain


@pytest.mark.parametrize("code", known_languages())
def test_the_profile_names_real_synsets_and_keys(code):
    knowledge, language = load_knowledge(code), load_language(code)
    meanings, fields = knowledge.meanings, knowledge.meanings.domains.values()
    assert {id_ for field in fields for id_ in field.synsets} <= {synset.id for synset in knowledge.senses.synsets}
    telling = [word for field in fields for word in field.words.split()]
    assert len(telling) == len(set(telling))
    paired = [word for group in (*meanings.synonyms, *meanings.antonyms) for word in group]
    assert all(word == language.key(word) for word in [*telling, *paired, *meanings.families, *meanings.kinds.split()])


@pytest.mark.parametrize(
    ("code", "inside", "outside"),
    [("tr", {"mukavele", "ipotek", "enflasyon"}, "papatya"), ("en", {"plaintiff", "income tax"}, "daisy")],
)
def test_the_starter_inputs(code, inside, outside):
    knowledge = load_knowledge(code)
    terms, lines = set(knowledge.starter_terms()), knowledge.starter_text().splitlines()
    assert inside <= terms
    assert outside not in terms
    assert len(lines) > 100_000
