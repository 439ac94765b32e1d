"""The exports and the expanded queries in a real OpenSearch."""

import pytest

import anlam
from tests.fakes.project import Project
from tests.fakes.releases import publish
from tests.stack.opensearch import running_opensearch

TEXTS = {
    "limitation": "Zamanaşımı, alacağın muaccel olmasıyla işlemeye başlar.",
    "lease": "Kiraya veren, kiralananı kullanıma elverişli durumda teslim eder.",
    "tax": "Katma değer vergisi iade edilir.",
    "divorce": "Eşlerden her biri boşanma davası açabilir.",
}
QUERIES = {"müruruzaman": "limitation", "mururuzaman": "limitation", "ev sahibi": "lease", "KDV": "tax"}
AWKWARD = ["$", "0", "2.", "ve", "mal, hizmet", "a => b", '5" boru', "#etiket", "ön\\", "alım OR satım", "ile ilgili"]


@pytest.fixture(scope="module")
def engine():
    with running_opensearch() as engine:
        yield engine


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("search"))
    pairs = [(term, "dolar", "synonym") for term in AWKWARD]
    publish(project.folder, pairs, glossary=True, store=project.store)
    return project


@pytest.mark.parametrize("after", ["turkish_lowercase", None, "turkish_stemmer"])
def test_the_synonyms_file_loads_anywhere_in_the_chain_and_finds_the_laws_wording(engine, project, after):
    engine.index(TEXTS, project.anlam("export", "--format", "solr").encode(), after=after)
    for query, text in QUERIES.items():
        assert (engine.as_typed(query), engine.with_synonyms(query)[:1]) == ([], [text])


def test_an_expanded_query_finds_the_laws_wording_and_any_query_parses(engine, project):
    engine.index(TEXTS, b"")
    for query, text in (QUERIES | {"müruruzamanın": "limitation", "bosanma": "divorce"}).items():
        assert engine.lucene(anlam.expand(query, project.config))[:1] == [text]
    for query in [*AWKWARD, "dolar", "a:b (c", "NOT x~ /y"]:
        assert engine.lucene(anlam.expand(f"zamanaşımı {query}", project.config))[:1] == ["limitation"]
