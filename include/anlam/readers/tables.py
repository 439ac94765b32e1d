"""Any table format as rows of text, with the header found and what surrounds the table left out."""

import logging
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from anlam.readers.delimited import HEADER_ROWS, Row, Shape, parse_rows
from anlam.readers.files import Unreadable, read_bytes, read_text, suffix_of
from anlam.readers.headers import Headers, plain
from anlam.readers.json_values import JSON_SUFFIXES, json_rows, parse_items

log = logging.getLogger(__name__)

DELIMITED = {".csv", ".tsv"}
WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}
NOT_TABLES = {
    *(".pdf", ".docx", ".doc", ".rtf", ".odt", ".udf", ".zip", ".tar", ".parquet"),
    *(".html", ".htm", ".xml", ".tbx", ".tmx", ".rdf", ".owl", ".ttl", ".sql", ".py", ".js", ".php", ".yaml", ".yml"),
}
NOTE_ROWS = 5
REMARKS = re.compile(r"\A(?:\s*#.*)*")
NUMBER = re.compile(r"[-\d.,%\s]*")


class Table(NamedTuple):
    names: Row
    """Empty where the table has no header."""
    rows: list[Row]
    first_row: int = 1
    """The number by which the user's program shows `rows[0]`."""
    unit: str = "line"
    """What that program calls a row."""
    title: str = ""
    """What stands above the table."""

    def places(self) -> Iterator[str]:
        """Of each row. In text, a quoted cell may span lines."""
        number = self.first_row
        for row in self.rows:
            yield f"{self.unit} {number}"
            number += 1 + ("".join(row).count("\n") if self.unit == "line" else 0)

    def column(self, position: int | None) -> list[str]:
        """Empty cells for None, an optional column that the table lacks."""
        return [row[position] if position is not None and position < len(row) else "" for row in self.rows]

    def position(self, column: str) -> int | None:
        """Of a column that a user names by its header, or by its place from 1."""
        if column.isdecimal():
            return int(column) - 1
        return next((at for at, name in enumerate(self.names) if plain(name) == plain(column)), None)

    def filled_columns(self) -> list[int]:
        return sorted({position for row in self.rows for position, cell in enumerate(row) if cell})

    def show_columns(self) -> str:
        """The header, or else the first full row near the top, which is most likely an unknown header."""
        names = self.names or max([row for row in self.rows if any(row)][:HEADER_ROWS], key=_width, default=[])
        return ", ".join(repr(name[:40]) for name in names[:20] if name)


def read_tables(path: Path, headers: Headers, shape: Shape) -> list[Table]:
    """One table, or one for each sheet of a workbook that holds data."""
    suffix = suffix_of(path)
    if suffix in NOT_TABLES:
        raise Unreadable(f"a {suffix} file is not a list: give text, CSV, TSV, xlsx, JSON or JSON Lines")
    if suffix in JSON_SUFFIXES:
        return [Table(*json_rows(parse_items(read_text(path)), shape), unit="item")]
    if suffix in WORKBOOKS:
        from anlam.readers.spreadsheets import read_sheets

        sheets = read_sheets(read_bytes(path), suffix)
        return _data_sheets(path, {name: _framed(rows, headers, shape) for name, rows in sheets.items() if rows})
    text = read_text(path)
    table = _framed(parse_rows(text, shape, is_csv=suffix in DELIMITED), headers, shape)
    return [table._replace(title=table.title + REMARKS.findall(text[:1000])[0])]


def is_plain_text(path: Path) -> bool:
    return suffix_of(path) not in {*NOT_TABLES, *JSON_SUFFIXES, *WORKBOOKS, *DELIMITED}


def _width(row: Row) -> int:
    return sum(map(bool, row))


def _framed(rows: list[Row], headers: Headers, shape: Shape) -> Table:
    top = [(number, row) for number, row in enumerate(rows[:HEADER_ROWS], 1) if any(row)]
    for (number, row), (_, below) in pairwise([*top, (0, [])]):
        is_caption = _width(below) > _width(row) and shape.is_header(below)
        if shape.is_header(row) and not is_caption and _are_titles(rows[: number - 1], row):
            return Table(row, _without_total(rows[number:], headers), number + 1, title=_text_of(rows[: number - 1]))
    return Table([], rows, title=_text_of([row for _, row in top[:1] if _width(row) == 1]))


def _text_of(rows: list[Row]) -> str:
    return "".join(f"{cell} " for row in rows for cell in row)


def _are_titles(above: list[Row], header: Row) -> bool:
    """A word such as "term" can itself be in a list, and must not cost the list the rows above it."""
    set_apart = not above or not any(above[-1])
    if _width(header) > 1:
        return set_apart or all(_width(row) < _width(header) for row in above)
    cells = [cell for row in above for cell in row if cell]
    return all(
        ":" in cell or (not cell[0].islower() and (" " in cell or (set_apart and len(cells) == 1))) for cell in cells
    )


def _without_total(rows: list[Row], headers: Headers) -> list[Row]:
    while rows and not any(rows[-1]):
        rows.pop()
    label, *sums = filter(None, rows[-1]) if rows else [""]
    return rows[:-1] if sums and headers.role(label) == "total" and all(map(NUMBER.fullmatch, sums)) else rows


def _data_sheets(path: Path, sheets: dict[str, Table]) -> list[Table]:
    chosen = [name for name, table in sheets.items() if table.names] or list(sheets)[:1]
    others = [name for name in sheets if name not in chosen]
    if others and not sheets[chosen[0]].names:
        longest_note = min(NOTE_ROWS, len(sheets[chosen[0]].rows))
        if any(len(sheets[name].rows) > longest_note for name in others):
            raise Unreadable(f"none of the sheets {', '.join(map(repr, sheets))} has a known header: give the data one")
    for name in others:
        log.warning("%s: left out the sheet %r, which has no known header", path, name)
    return [sheets[name]._replace(unit=f"sheet {name!r}, row", title=f"{name} {sheets[name].title}") for name in chosen]
