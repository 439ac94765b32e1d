"""SKOS and WN-LMF, read back by the libraries that their users have."""

import random
from itertools import combinations

import polars as pl
import pytest
import rdflib
import wn
from rdflib import SKOS, Literal

from anlam.corpus.lmf import lmf
from anlam_cli.main import main
from tests.fakes.releases import publish

ODD = 'a "b" <c> & \\d'
PAIRS = [
    ("bono", "çek", "co-hyponym", "llm", "medium", {"hypernym": "kambiyo senedi"}),
    ("helal", "mubah", "synonym", "offline", "low", {"evidence": "wordnet"}),
    (ODD, "tuhaf", "synonym"),
]


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    folder = tmp_path_factory.mktemp("linked")
    config = publish(folder, PAIRS, glossary=True)

    def export(*options):
        assert main(["export", "--config", str(config), "--out", str(folder / "out"), "--format", *options]) == 0
        return folder / "out"

    return export


def wordnet_of(path, tmp_path):
    wn.config.data_directory = tmp_path
    wn.add(path, progress_handler=None)
    return wn.Wordnet("anlam")


def test_skos_has_preferred_terms_aliases_and_hypernyms(export):
    graph = rdflib.Graph().parse(export("skos"), format="turtle")

    def concept(term):
        return graph.value(None, SKOS.prefLabel, Literal(term, lang="tr"))

    def labels(term, kind):
        return set(map(str, graph.objects(concept(term), kind)))

    assert "şahit" in labels("tanık", SKOS.altLabel) and concept("şahit") is None
    assert "ev sahibi" in labels("kiraya veren", SKOS.hiddenLabel)
    assert concept("kambiyo senedi") in set(graph.objects(concept("bono"), SKOS.broader))
    assert labels("tuhaf", SKOS.altLabel) == {ODD}
    concepts = set(graph.subjects(SKOS.inScheme))
    assert {each for _, _, each in graph if str(each).startswith("urn:anlam:tr:")} <= concepts
    assert not set(graph.subject_objects(SKOS.altLabel)) & set(graph.subject_objects(SKOS.hiddenLabel))


def test_wn_lmf_has_synsets_antonyms_and_hypernyms(export, tmp_path):
    wordnet = wordnet_of(export("wn-lmf"), tmp_path)
    assert sorted(wordnet.synsets("tuhaf")[0].lemmas()) == [ODD, "tuhaf"]
    assert "davalı" in [
        each.word().lemma() for sense in wordnet.senses("davacı") for each in sense.get_related("antonym")
    ]
    assert any("kambiyo senedi" in each.lemmas() for synset in wordnet.synsets("çek") for each in synset.hypernyms())


def test_the_synsets_hold_every_pair_of_synonyms_and_no_other(tmp_path):
    pairs = set(random.Random(0).sample(list(combinations("abcdefghijkl", 2)), 30))
    records = pl.DataFrame(sorted(pairs), ["key1", "key2"], orient="row")
    records = records.with_columns(term1="key1", term2="key2", relation=pl.lit("synonym"), hypernym=pl.lit(""))
    (tmp_path / "a.xml").write_text("".join(lmf(records, "tr", "2027-01/r1")))
    synsets = wordnet_of(tmp_path / "a.xml", tmp_path).synsets()
    assert {pair for synset in synsets for pair in combinations(sorted(synset.lemmas()), 2)} == pairs


@pytest.mark.parametrize("name", ["jsonl", "skos", "wn-lmf", "solr --trust low"])
def test_the_wordnets_pairs_can_be_left_out(export, name):
    assert "mubah" in export(*name.split()).read_text()
    without = export(*name.split(), "--no-wordnet").read_text()
    assert "mubah" not in without and "tanık" in without
