"""Term lists."""

import logging
import re
from pathlib import Path

from anlam.language.rules import RuleLanguage
from anlam.readers.delimited import Row, Shape
from anlam.readers.dictionaries import is_mythes, read_mythes
from anlam.readers.entries import bare_entry
from anlam.readers.files import Unreadable, naming, read_text, suffix_of
from anlam.readers.headers import Headers, load_headers
from anlam.readers.tables import Table, read_tables

log = logging.getLogger(__name__)

BULLET = re.compile(r"[-*+] ")
SENTENCE_END = re.compile(r"[^\W\d]{4}\)?[.!?](?: |$)")
SENTENCE_WORDS, SAMPLE, PROSE_SHARE = 5, 500, 0.06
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
        entries = [(term, place) for cells in columns for term, place in cells if not _is_blank(term, headers)]
        if suffix_of(path) == ".md":
            entries = _without_prose(path, entries)
        _refuse_document([term for term, _ in entries])
        if not entries:
            raise Unreadable("holds no terms")
        return [(bare_entry(term, headers), place) for term, place in entries]


def _is_blank(cell: str, headers: Headers) -> bool:
    """Or what a pivot table shows for an empty cell."""
    return not cell or (cell[0] == "(" and headers.role(cell) == "blank")


def _without_prose(path: Path, entries: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Around a list of bullets, a page has headings and notes."""
    bullets = [entry for entry in entries if BULLET.match(entry[0])]
    others = [term for term, _ in entries if not BULLET.match(term) and not term.startswith("#")]
    if len(bullets) <= len(others):
        return entries
    if others:
        log.warning("%s: left out %s lines that are not in its lists, such as %r", path, len(others), others[0][:40])
    return bullets


def _refuse_document(entries: list[str]) -> None:
    sample = entries[:: len(entries) // SAMPLE + 1]
    sentences = [entry for entry in sample if len(entry.split()) >= SENTENCE_WORDS and SENTENCE_END.search(entry)]
    if len(sentences) > max(3, PROSE_SHARE * len(sample)):
        raise Unreadable(f"is running text, not a list ({sentences[0][:40]!r}): give it as a document")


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
