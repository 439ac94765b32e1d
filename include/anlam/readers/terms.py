"""Term lists."""

import re
from pathlib import Path

from anlam.language.rules import RuleLanguage
from anlam.readers.delimited import Row, Shape
from anlam.readers.dictionaries import is_mythes, read_mythes
from anlam.readers.entries import bare_entry
from anlam.readers.files import Unreadable, naming, read_text, suffix_of
from anlam.readers.headers import Headers, load_headers
from anlam.readers.tables import Table, read_tables

SETTING = "with inputs.term_column in the settings, or --column"


def read_terms(path: Path, language: RuleLanguage, column: str | None = None) -> list[str]:
    """The entries as written, in order. `column` is a header, or a position from 1; a single column needs neither."""
    return [term for term, _ in read_placed_terms(path, language, column)]


def read_placed_terms(path: Path, language: RuleLanguage, column: str | None = None) -> list[tuple[str, str]]:
    """Each entry with its place, such as `line 7`."""
    headers = load_headers(language.code)

    def is_header(row: Row) -> bool:
        return _named(column, row) is not None or any(headers.role(cell) == "term" for cell in row)

    with naming(path):
        if is_mythes(path):
            headwords = dict.fromkeys(headword for headword, _, _ in read_mythes(path))
            return [(headword, f"headword {number}") for number, headword in enumerate(headwords, 1)]
        if suffix_of(path) == ".dic":  # Hunspell's: a count, then a word and its flags on each line
            lines = enumerate(read_text(path).split("\n"), 1)
            words = ((re.split("[/\t]", line)[0].strip(), f"line {number}") for number, line in lines)
            return [(word, place) for word, place in words if word and not word.isdecimal()]
        tables = read_tables(path, headers, Shape(is_header, wide=False))
        columns = (
            zip(table.column(_term_column(table, headers, column)), table.places(), strict=True) for table in tables
        )
        terms = [(bare_entry(term, headers), place) for cells in columns for term, place in cells if term]
        if not terms:
            raise Unreadable("holds no terms")
        return terms


def _named(column: str | None, names: Row) -> int | None:
    return Table(names, []).position(column) if column and not column.isdecimal() else None


def _term_column(table: Table, headers: Headers, column: str | None) -> int:
    if (position := _named(column, table.names)) is not None:
        return position
    filled = table.filled_columns()
    known = headers.find("term", table.names)
    if len(filled) <= 1 and known is None:
        return min(filled, default=0)
    if column and column.isdecimal() and int(column) - 1 in filled:
        return int(column) - 1
    if known is not None and (not column or len(filled) <= 1):
        return known
    problem = f"has no column {column!r}" if column else "has no known header"
    raise Unreadable(f"{problem}; its columns are {table.show_columns()}: name the one with the terms {SETTING}")
