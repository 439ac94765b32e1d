import json
import os
import re
from dataclasses import replace
from io import BytesIO

import polars as pl
import pytest

from anlam.corpus.exports import WRITERS, Selection
from anlam.records import RECORD_FIELDS
from anlam.settings import load_settings
from anlam.storage.releases import open_release
from anlam.storage.store import open_store
from tests.fakes.releases import publish

ROWS = [
    ("alıcı", "kiracı", "co-hyponym"),
    ("alıcı", "müşteri", "synonym", "dict", "low"),
    ("alıcı", "satıcı", "antonym"),
    ("Vergi Usul Kanunu", "VUK", "synonym", "llm+dict", "high"),
]


@pytest.fixture
def selection(tmp_path):
    return selected(tmp_path, ROWS)


def selected(folder, rows, **options):
    return Selection(open_release(open_store(load_settings(publish(folder, rows, **options))), None), "tr")


def exported(name, selection):
    WRITERS[name](selection, sink := BytesIO())
    return sink.getvalue()


def records(name, selection):
    return [json.loads(line) for line in exported(name, selection).splitlines()]


def test_records_start_with_the_five_fields_in_both_formats(selection):
    found = records("jsonl", selection)
    assert [tuple(record.values())[:3] for record in found] == [row[:3] for row in ROWS]
    assert tuple(found[0])[:5] == RECORD_FIELDS
    assert pl.read_parquet(exported("parquet", selection)).to_dicts() == found


@pytest.mark.parametrize(
    ("filters", "kept"),
    [
        ({"sources": ["dict"]}, ["müşteri", "VUK"]),
        ({"relations": ["antonym", "co-hyponym"]}, ["kiracı", "satıcı"]),
        ({"trust": "high"}, ["VUK"]),
        ({"sources": ["llm"], "relations": ["synonym"]}, ["VUK"]),
        ({"domains": ["financial"]}, []),
    ],
)
def test_filters(selection, filters, kept):
    assert [record["term2"] for record in records("jsonl", replace(selection, **filters))] == kept


def test_sentence_pairs_have_the_papers_fields(selection):
    assert records("sentence-pairs", selection) == [
        {"sentence1": a, "sentence2": b, "label": label} for a, b, label, *_ in ROWS
    ]


def test_contrastive_negatives_are_antonyms_only(selection):
    assert records("contrastive", selection) == [
        {"query": "VUK", "positives": ["Vergi Usul Kanunu"], "hard_negatives": []},
        {"query": "Vergi Usul Kanunu", "positives": ["VUK"], "hard_negatives": []},
        {"query": "alıcı", "positives": ["müşteri"], "hard_negatives": ["satıcı"]},
        {"query": "müşteri", "positives": ["alıcı"], "hard_negatives": []},
    ]


def test_solr_leads_one_way_and_leaves_out_what_is_not_trusted(tmp_path):
    selection = selected(tmp_path, ROWS, uses={"vergi usul kanunu": 9, "alıcı": 5})
    assert exported("solr", selection).decode() == "vuk => vuk, vergi usul kanunu\n"
    assert exported("solr", replace(selection, trust="low")).decode().splitlines()[:2] == [
        "müşteri => müşteri, alıcı",
        "musteri => musteri, alıcı",
    ]


@pytest.mark.parametrize("term", ["mal, hizmet", "a => b", '5" boru', "#etiket", "ön\\", "$0 bedel", "$", "ve"])
def test_a_term_with_solr_syntax_in_it_changes_no_rule(tmp_path, term):
    lines = exported("solr", selected(tmp_path, [(term, "ürün", "synonym"), ROWS[-1]])).decode().splitlines()
    assert lines and all(re.fullmatch(r"([\w ]+) => \1, [\w ]+", line) for line in lines)


@pytest.mark.parametrize("name", WRITERS)
def test_a_closed_pipe_is_the_usual_error(name, selection):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb", buffering=0) as sink, pytest.raises(BrokenPipeError):
        WRITERS[name](selection, sink)
