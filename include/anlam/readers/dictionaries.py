"""Dictionaries, as one row for each candidate of each headword."""

import re
from collections.abc import Iterator
from itertools import combinations, product
from pathlib import Path

import polars as pl

from anlam.language.rules import RuleLanguage
from anlam.readers.delimited import Row, Shape
from anlam.readers.dictionary_tables import Entry, is_header, table_entries
from anlam.readers.files import Unreadable, naming, read_text, suffix_of
from anlam.readers.headers import Headers, load_headers, plain
from anlam.readers.tables import is_plain_text, read_tables
from anlam.settings.section import Layout

SCHEMA = {"headword": pl.String, "candidate": pl.String, "relation": pl.String}
MYTHES_HEAD = re.compile(r"(?!\(\w*\)\||-\|)([^|]+)\|\s*\d+\s*")
MYTHES_NOTE = re.compile(r"(.*) \((antonym|(?:generic|similar|related) term)\)")
MAX_SOLR_TERMS = 200
SOLR_TERM, SOLR_ARROW = re.compile(r"(?:\\.|[^,\\])+"), re.compile(r"(?<!\\)=>")


def read_dictionary(path: Path, language: RuleLanguage, layout: Layout | None = None) -> pl.DataFrame:
    """A headword with no candidate, or a relation that is none of ours, is kept for the filter to reject.

    A Solr file also has the column `mapped`, for the rows that lead one way on purpose.
    """
    layout = layout or Layout()
    with naming(path):
        if is_plain_text(path) and not is_mythes(path) and SOLR_ARROW.search(text := read_text(path)):
            entries, schema = list(_solr_entries(text, layout.relation or "synonym")), SCHEMA | {"mapped": pl.Boolean}
        else:
            entries, schema = list(_entries(path, load_headers(language.code), layout)), SCHEMA  # type: ignore[arg-type, assignment]
        if not any(entry[1] for entry in entries):
            raise Unreadable("holds no pairs: each row needs a headword, then its synonyms")
    return pl.DataFrame(dict(zip(schema, zip(*entries, strict=True), strict=True)), schema=schema)


def _entries(path: Path, headers: Headers, layout: Layout) -> Iterator[Entry]:
    stated = {plain(column) for column in layout.columns if not column.isdecimal()}

    def heads_the_table(row: Row) -> bool:
        return stated <= set(map(plain, row)) if stated else is_header(row, headers)

    if is_mythes(path):
        yield from read_mythes(path)
    elif suffix_of(path) == ".xml":
        from anlam.language.wordnet import read_wordnet_pairs

        yield from read_wordnet_pairs(path)
    else:
        for table in read_tables(path, headers, Shape(heads_the_table)):
            yield from table_entries(table, headers, layout)


def _solr_entries(text: str, relation: str) -> Iterator[tuple[str, str, str, bool]]:
    """`a, b => c` leads each of a and b to c; `a, b, c` pairs each with each."""
    for line in text.split("\n"):
        sides = [_solr_terms(side) for side in SOLR_ARROW.split(line, 1)]
        if sides[0] and not line.lstrip().startswith("#"):
            if max(map(len, sides)) > MAX_SOLR_TERMS:
                raise Unreadable(f"a rule has more than the limit of {MAX_SOLR_TERMS} terms on one side: split it")
            pairs = product(*sides) if len(sides) == 2 else combinations(sides[0], 2)
            found = [pair for pair in pairs if pair[0] != pair[1]] or [(sides[0][0], "")]
            yield from ((headword, candidate, relation, len(sides) == 2) for headword, candidate in found)


def _solr_terms(side: str) -> list[str]:
    return [re.sub(r"\\(.)", r"\1", term) for term in map(str.strip, SOLR_TERM.findall(side)) if term]


def is_mythes(path: Path) -> bool:
    return suffix_of(path) == ".dat"


def read_mythes(path: Path) -> Iterator[Entry]:
    """Blocks of `headword|count`, then `(part of speech)|word|word` for each sense. Real files miscount and wrap."""
    headword = ""
    for line in read_text(path).split("\n"):
        if head := MYTHES_HEAD.fullmatch(line):
            headword = head[1].strip()
        elif headword:
            yield from (_mythes_entry(headword, word) for word in map(str.strip, line.split("|")[1:]) if word)
    if not headword:
        raise Unreadable("has no `headword|count` line of a MyThes thesaurus: if it is a plain list, name it .txt")


def _mythes_entry(headword: str, word: str) -> Entry:
    noted = MYTHES_NOTE.fullmatch(word) if word.endswith(")") else None
    return (headword, noted[1], noted[2]) if noted else (headword, word, "synonym")
