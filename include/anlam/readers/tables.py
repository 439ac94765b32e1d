"""Any table format as rows of text, with the header found and what surrounds the table left out."""

import logging
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from anlam.readers.delimited import Row, parse_rows
from anlam.readers.files import Unreadable, read_bytes, read_text, suffix_of
from anlam.readers.headers import Headers
from anlam.readers.json_values import JSON_SUFFIXES, parse_items

log = logging.getLogger(__name__)

WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}
NOT_TABLES = {".pdf", ".docx", ".doc", ".rtf", ".odt", ".html", ".htm", ".xml", ".zip", ".tar", ".parquet"}
SEPARATORS = "\t;,|"
HEADER_ROWS = 20
NOTE_ROWS = 5
NUMBER = re.compile(r"[-\d.,%\s]*")


class Table(NamedTuple):
    names: Row
    """Empty where the table has no header."""
    rows: list[Row]
    first_row: int = 1
    """The number by which the user's program shows `rows[0]`."""

    def column(self, position: int) -> list[str]:
        return [row[position] if position < len(row) else "" for row in self.rows]

    def filled_columns(self) -> list[int]:
        return sorted({position for row in self.rows for position, cell in enumerate(row) if cell})

    def show_columns(self) -> str:
        """The header, or else the first full row near the top, which is most likely an unknown header."""
        names = self.names or max([row for row in self.rows if any(row)][:HEADER_ROWS], key=_width, default=[])
        return ", ".join(repr(name[:40]) for name in names[:20] if name)


def read_tables(
    path: Path, headers: Headers, is_header: Callable[[Row], bool], text_separators: str = "\t"
) -> list[Table]:
    """One table, or one for each sheet of a workbook that holds data."""
    suffix = suffix_of(path)
    if suffix in NOT_TABLES:
        raise Unreadable(f"a {suffix} file is not a list: give text, CSV, TSV, xlsx, JSON or JSON Lines")
    if suffix in JSON_SUFFIXES:
        return [_json_table(parse_items(read_text(path)), is_header)]
    if suffix in WORKBOOKS:
        from anlam.readers.spreadsheets import read_sheets

        sheets = read_sheets(read_bytes(path), suffix)
        return _data_sheets(path, {name: _frame(rows, headers, is_header) for name, rows in sheets.items() if rows})
    quoted = suffix in {".csv", ".tsv"}
    rows = parse_rows(read_text(path), SEPARATORS if quoted else text_separators, is_header, quoted=quoted)
    return [_frame(rows, headers, is_header)]


def _width(row: Row) -> int:
    return sum(map(bool, row))


def _frame(rows: list[Row], headers: Headers, is_header: Callable[[Row], bool]) -> Table:
    for number, row in enumerate(rows[:HEADER_ROWS], 1):
        if is_header(row) and (_width(row) > 1 or _is_title(rows[: number - 1])):
            return Table(row, _without_total(rows[number:], headers), number + 1)
    return Table([], rows)


def _is_title(rows: list[Row]) -> bool:
    """A word such as "term" can itself be in a list, and must not cost the list the terms above it."""
    lines = [" ".join(filter(None, row)) for row in rows]
    return not lines or not lines[-1] or all(not line or (" " in line and not line[0].islower()) for line in lines)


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
    return [sheets[name] for name in chosen]


def _json_table(items: list[Any], is_header: Callable[[Row], bool]) -> Table:
    if len(items) == 1 and isinstance(items[0], dict):
        items = _unwrap(items[0], is_header)
    if items and all(isinstance(item, dict) for item in items):
        names = list(dict.fromkeys(name for item in items for name in item))
        return Table(names, [[_json_cell(item.get(name)) for name in names] for item in items])
    if any(isinstance(item, dict) for item in items):
        raise Unreadable("the JSON mixes objects with other values: make every item alike")
    rows = [list(map(_json_cell, item if isinstance(item, list) else [item])) for item in items]
    return (
        Table(rows[0], rows[1:], 2) if rows and isinstance(items[0], list) and is_header(rows[0]) else Table([], rows)
    )


def _unwrap(whole: dict[str, Any], is_header: Callable[[Row], bool]) -> list[Any]:
    """An object holds the list under some name, or is one record, or maps each headword to its candidates."""
    lists = {name: value for name, value in whole.items() if isinstance(value, list)}
    for name, value in lists.items():
        if is_header([name]):
            return value
    if is_header(list(whole)):
        return [whole]
    if len(lists) == 1 and all(isinstance(item, dict | list) for item in next(iter(lists.values()))):
        return next(iter(lists.values()))
    return [[name, value] for name, value in whole.items()]


def _json_cell(value: Any) -> str:
    """A list becomes lines in one cell, as in a spreadsheet."""
    if isinstance(value, list):
        return "\n".join(str(item) for item in value if item is not None)
    return "" if value is None else str(value).strip()
