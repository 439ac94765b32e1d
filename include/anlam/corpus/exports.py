"""The corpus in the formats that other tools read."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from io import BytesIO
from typing import IO

import polars as pl

from anlam.corpus.lmf import lmf
from anlam.corpus.skos import skos
from anlam.corpus.solr import solr_rules
from anlam.corpus.trust import at_least, is_from_wordnet, records_of
from anlam.corpus.wordings import Wordings
from anlam.language import load_language
from anlam.records import RECORD_FIELDS, Trust
from anlam.storage.output import Output
from anlam.storage.releases import release_name

Sink = IO[bytes]
_AS_FILTERED = pl.when(pl.col("kind") == "alias").then("kind").otherwise(pl.lit("synonym"))
"""A glossary's kinds of link, as `--relation` names them."""


@dataclass(frozen=True)
class Selection:
    """A release's pairs, or some of them. A filter that is empty lets all through."""

    release: Output
    language: str
    sources: Collection[str] = ()
    """`dict` takes in `llm+dict`, and so does `llm`."""
    domains: Collection[str] = ()
    relations: Collection[str] = ()
    trust: Trust | None = None
    """The least."""
    wordnet: bool = True
    """Whether to keep the pairs that derive from the wordnet."""

    def of(self, rows: pl.LazyFrame) -> pl.LazyFrame:
        wanted = {"domain": self.domains, "relation": self.relations}
        tests = [pl.col(column).is_in(list(values)) for column, values in wanted.items() if values]
        tests += [pl.col("source").str.contains_any(list(self.sources))] * bool(self.sources)
        tests += [~is_from_wordnet] * (not self.wordnet)
        return rows.filter(*tests, at_least(self.trust) if self.trust else True)

    @property
    def records(self) -> pl.LazyFrame:
        return self.of(records_of(self.release)).select(*RECORD_FIELDS, pl.exclude(RECORD_FIELDS))


def _sentence_pairs(selection: Selection, sink: Sink) -> None:
    _write_json_lines(selection.records.select(sentence1="term1", sentence2="term2", label="relation"), sink)


def _contrastive(selection: Selection, sink: Sink) -> None:
    """Co-hyponyms are not among the negatives: the paper found that they make an embedder worse."""
    pairs = selection.records.filter(pl.col("relation") != "co-hyponym")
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


def _solr(selection: Selection, sink: Sink) -> None:
    """Unless told otherwise, it holds only what is safe to act on."""
    wordings = Wordings(selection.release, selection.language)
    rows = selection.of(wordings.expansions(selection.trust or "medium").lazy().with_columns(relation=_AS_FILTERED))
    sink.write("".join(solr_rules(rows.collect(), wordings.usage["key"], load_language(selection.language))).encode())


def _skos(selection: Selection, sink: Sink) -> None:
    entries = Wordings(selection.release, selection.language).glossary.lazy().rename({"relation": "kind"})
    entries = selection.of(entries.with_columns(relation=_AS_FILTERED, source=pl.lit("dict"), trust=pl.lit("high")))
    glossary, name = entries.with_columns(relation="kind").collect(), release_name(selection.release.ref)
    sink.writelines(map(str.encode, skos(selection.records.collect(), glossary, selection.language, name)))


def _lmf(selection: Selection, sink: Sink) -> None:
    lines = lmf(selection.records.collect(), selection.language, release_name(selection.release.ref))
    sink.writelines(map(str.encode, lines))


def _write_json_lines(rows: pl.LazyFrame, sink: Sink) -> None:
    for batch in rows.collect_batches(chunk_size=20_000):
        _relay(batch.write_ndjson, sink)


def _relay(write: Callable[[Sink], object], sink: Sink) -> None:
    """Through Python's own write, so that a closed pipe or a full disk is the usual OSError."""
    write(buffer := BytesIO())
    sink.write(buffer.getbuffer())


WRITERS: dict[str, Callable[[Selection, Sink], None]] = {
    "jsonl": lambda selection, sink: _write_json_lines(selection.records, sink),
    "sentence-pairs": _sentence_pairs,
    "contrastive": _contrastive,
    "solr": _solr,
    "skos": _skos,
    "wn-lmf": _lmf,
    "parquet": lambda selection, sink: _relay(selection.records.sink_parquet, sink),
}
