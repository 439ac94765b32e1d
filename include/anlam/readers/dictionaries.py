"""Dictionaries, as one row for each candidate of each headword."""

import re
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from anlam.language.rules import RuleLanguage
from anlam.readers.delimited import Row, Shape
from anlam.readers.files import Unreadable, naming, read_text, suffix_of
from anlam.readers.headers import Headers, load_headers, plain
from anlam.readers.tables import Table, read_tables
from anlam.records import RELATIONS

Entry = tuple[str, str, str]
SCHEMA = {"headword": pl.String, "candidate": pl.String, "relation": pl.String}
CANDIDATE_ROLES = {"candidate", *RELATIONS}
# A comma between digits or within brackets belongs to the term.
LIST_ITEM = re.compile(r"(?:\([^()\n]*\)|\d,\d|[^,;|\n])+")
MYTHES_HEAD = re.compile(r"(?!\(\w*\)\||-\|)([^|]+)\|\s*\d+\s*")
MYTHES_NOTE = re.compile(r"(.*) \((antonym|(?:generic|similar|related) term)\)")


def read_dictionary(path: Path, language: RuleLanguage) -> pl.DataFrame:
    """A headword with no candidate, or a relation that is none of ours, is kept for the filter to reject."""
    with naming(path):
        entries = list(_entries(path, load_headers(language.code)))
        if not any(candidate for _, candidate, _ in entries):
            raise Unreadable("holds no pairs: each row needs a headword, then its synonyms")
    return pl.DataFrame(dict(zip(SCHEMA, zip(*entries, strict=True), strict=True)), schema=SCHEMA)


def _entries(path: Path, headers: Headers) -> Iterator[Entry]:
    if is_mythes(path):
        yield from read_mythes(path)
    elif suffix_of(path) == ".xml":
        from anlam.language.wordnet import read_wordnet_pairs

        yield from read_wordnet_pairs(path)
    else:
        for table in read_tables(path, headers, Shape(lambda row: _is_header(row, headers))):
            yield from _named_entries(table, headers) if table.names else _bare_entries(table, headers)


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


def _is_header(row: Row, headers: Headers) -> bool:
    roles = set(map(headers.role, row))
    return "term" in roles and not roles.isdisjoint(CANDIDATE_ROLES)


def _split(cells: Row) -> list[str]:
    """The ">" is what remains of "headword => candidates"."""
    return [item for cell in cells for item in map(str.strip, LIST_ITEM.findall(cell.lstrip(">"))) if item]


def _bare_entries(table: Table, headers: Headers) -> Iterator[Entry]:
    rows = [cells for row in table.rows if (cells := list(filter(None, row)))]
    first, second, *_ = map(headers.role, next((row for row in rows if len(row) > 1), ["", ""]))
    if "term" in (first, second) or second in RELATIONS:  # a header, half understood
        raise _unknown_columns(table)
    for headword, *cells in rows:
        stated = headers.role(cells[-1]) if len(cells) == 2 else None
        relation, cells = (stated, cells[:1]) if stated in RELATIONS else ("synonym", cells)
        yield from ((headword, candidate, relation) for candidate in _split(cells) or [""])


def _named_entries(table: Table, headers: Headers) -> Iterator[Entry]:
    headword_at, relation_at = headers.find("term", table.names), headers.find("relation", table.names)
    if headword_at is None or not _is_header(table.names, headers):
        raise _unknown_columns(table)
    spans = _candidate_spans(table.names, headers)
    written = table.column(relation_at) if relation_at is not None else ["synonym"] * len(table.rows)
    relations = {name: headers.role(name) or name for name in set(written)}
    for row, headword, relation in zip(table.rows, table.column(headword_at), written, strict=True):
        entries = [
            (headword, candidate, relations[relation] if role == "candidate" else role)
            for span, role, listed in spans
            for candidate in (_split(row[span]) if listed else filter(None, row[span]))
        ]
        yield from entries or ([(headword, "", "synonym")] if headword else [])


def _candidate_spans(names: Row, headers: Headers) -> list[tuple[slice, str, bool]]:
    """Each column of candidates with the unnamed columns after it, its role, and whether a cell may list several."""
    starts = [position for position, name in enumerate(names) if name]
    return [
        (slice(start, end), role, plain(names[start]) != "TERM2")
        for start, end in zip(starts, [*starts[1:], None], strict=True)
        if (role := headers.role(names[start]) or "") in CANDIDATE_ROLES
    ]


def _unknown_columns(table: Table) -> Unreadable:
    return Unreadable(
        f"its columns are {table.show_columns()}: call the headwords' column 'term', and the others "
        "'synonyms' or 'antonyms'"
    )
