"""The corpus in the formats that other tools read."""

from collections.abc import Callable
from io import BytesIO
from typing import IO

import polars as pl

from anlam.records import RECORD_FIELDS

Sink = IO[bytes]
SENTENCE_PAIR = {"sentence1": "term1", "sentence2": "term2", "label": "relation"}


def _records(corpus: pl.LazyFrame) -> pl.LazyFrame:
    return corpus.select(*RECORD_FIELDS, pl.exclude(RECORD_FIELDS))


def _contrastive(corpus: pl.LazyFrame, sink: Sink) -> None:
    """Co-hyponyms are not among the negatives: the paper found that they make an embedder worse."""
    pairs = corpus.filter(pl.col("relation") != "co-hyponym")
    links = pl.concat(pairs.select("relation", query=a, other=b) for a, b in [("term1", "term2"), ("term2", "term1")])
    grouped = (
        links.sort("query", "other")
        .group_by("query", maintain_order=True)
        .agg(
            positives=pl.col("other").filter(pl.col("relation") == "synonym"),
            hard_negatives=pl.col("other").filter(pl.col("relation") == "antonym"),
        )
    )
    _write_json_lines(grouped.filter(pl.col("positives").list.len() > 0), sink)


def _solr(corpus: pl.LazyFrame, sink: Sink) -> None:
    """One pair a line. A longer line would make synonyms of a word's different senses."""
    escaped = pl.col("term1", "term2").str.replace_all(r"[\\,=>#]", r"\$0")
    lines = corpus.filter(pl.col("relation") == "synonym").select(pl.concat_str(escaped, separator=", "))
    sink.write(lines.collect().write_csv(include_header=False, quote_style="never").encode())


def _write_json_lines(rows: pl.LazyFrame, sink: Sink) -> None:
    for batch in rows.collect_batches(chunk_size=20_000):
        _relay(batch.write_ndjson, sink)


def _relay(write: Callable[[Sink], object], sink: Sink) -> None:
    """Through Python's own write, so that a closed pipe or a full disk is the usual OSError."""
    write(buffer := BytesIO())
    sink.write(buffer.getbuffer())


WRITERS: dict[str, Callable[[pl.LazyFrame, Sink], None]] = {
    "jsonl": lambda corpus, sink: _write_json_lines(_records(corpus), sink),
    "sentence-pairs": lambda corpus, sink: _write_json_lines(corpus.select(**SENTENCE_PAIR), sink),
    "contrastive": _contrastive,
    "solr": _solr,
    "parquet": lambda corpus, sink: _relay(_records(corpus).sink_parquet, sink),
}
