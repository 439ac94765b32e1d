import json
import os
import re
from io import BytesIO

import polars as pl
import pytest

from anlam.corpus.exports import WRITERS
from anlam.records import RECORD_FIELDS

ROWS = [
    ("alıcı", "müşteri", "synonym"),
    ("alıcı", "satıcı", "antonym"),
    ("alıcı", "kiracı", "co-hyponym"),
    ("VUK", "Vergi Usul Kanunu", "synonym"),
]


def exported(name, rows=ROWS):
    write(name, sink := BytesIO(), rows)
    return sink.getvalue()


def write(name, sink, rows=ROWS):
    corpus = pl.LazyFrame(rows, schema=["term1", "term2", "relation"], orient="row")
    WRITERS[name](
        corpus.select(pl.lit("x").alias("evidence"), pl.all(), source=pl.lit("llm"), domain=pl.lit("legal")), sink
    )


def records(name):
    return [json.loads(line) for line in exported(name).splitlines()]


def test_records_start_with_the_five_fields_in_both_formats():
    assert [tuple(record.values())[:3] for record in records("jsonl")] == ROWS
    assert list(records("jsonl")[0]) == [*RECORD_FIELDS, "evidence"]
    assert pl.read_parquet(exported("parquet")).to_dicts() == records("jsonl")


def test_sentence_pairs_have_the_papers_fields():
    assert records("sentence-pairs") == [{"sentence1": a, "sentence2": b, "label": label} for a, b, label in ROWS]


def test_contrastive_negatives_are_antonyms_only():
    assert records("contrastive") == [
        {"query": "VUK", "positives": ["Vergi Usul Kanunu"], "hard_negatives": []},
        {"query": "Vergi Usul Kanunu", "positives": ["VUK"], "hard_negatives": []},
        {"query": "alıcı", "positives": ["müşteri"], "hard_negatives": ["satıcı"]},
        {"query": "müşteri", "positives": ["alıcı"], "hard_negatives": []},
    ]


def test_solr_has_one_line_for_each_pair_of_synonyms():
    assert exported("solr").decode() == "alıcı, müşteri\nVUK, Vergi Usul Kanunu\n"


@pytest.mark.parametrize("term", ["mal, hizmet", "a => b", '5" boru', "alım OR satım", "#etiket", "ön\\", "$0 bedel"])
def test_a_term_with_solr_syntax_in_it_stays_one_term(term):
    (line,) = exported("solr", [(term, "ürün", "synonym")]).decode().splitlines()
    assert not line.startswith("#") and "=>" not in line
    terms = re.findall(r"(?:\\.|[^\\,])+", line)  # as Solr splits it
    assert [re.sub(r"\\(.)", r"\1", each).strip() for each in terms] == [term, "ürün"]


@pytest.mark.parametrize("name", WRITERS)
def test_a_closed_pipe_is_the_usual_error(name):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb", buffering=0) as sink, pytest.raises(BrokenPipeError):
        write(name, sink)
