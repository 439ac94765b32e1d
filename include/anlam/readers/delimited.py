"""Text with one row a line."""

import csv
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from anlam.readers.files import Unreadable

Row = list[str]
HEADER_ROWS = 20
SAMPLE_LINES, SAMPLE_WIDTH = 200, 600
SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
CODE_FENCE = re.compile(r"```\w*\s*")


class Shape(NamedTuple):
    """The table that a reader is looking for."""

    is_header: Callable[[Row], bool]
    wide: bool = True
    """Whether it needs several columns."""


def parse_rows(text: str, shape: Shape, *, is_csv: bool) -> list[Row]:
    is_remark = CODE_FENCE.fullmatch if is_csv else lambda line: line.startswith(("# ", "```"))
    lines = ["\n" if is_remark(line) else f"{line}\n" for line in text.split("\n")]
    if declared := SEPARATOR_LINE.fullmatch(lines[0]):
        return _split(["\n", *lines[1:]], declared[1])
    separators = "\t;|," if is_csv else "\t:=;|," if shape.wide else "\t"
    separator = _separator([line[:SAMPLE_WIDTH] for line in lines[:SAMPLE_LINES] if line.strip()], separators, shape)
    if separator is None and not is_csv:
        return [[line.strip()] for line in lines]
    return _split(lines, separator or "\0")


def _separator(sample: list[str], separators: str, shape: Shape) -> str | None:
    """The one that splits a header, or else the most lines. A term may hold a comma, so a list may have none."""
    tables = {separator: list(_reader(sample, separator)) for separator in separators}
    for separator, rows in tables.items():
        if any(len(row) > 1 and shape.is_header(row) for row in rows[:HEADER_ROWS]):
            return separator
    split = {separator: sum(len(row) > 1 for row in rows) for separator, rows in tables.items()}
    best = max(split, key=split.__getitem__)
    is_list = 2 * split[best] <= len(tables[best]) or (best == "," and shape.is_header(tables[best][0]))
    return best if shape.wide or not is_list else None


def _reader(lines: Iterable[str], separator: str) -> Iterable[Row]:
    try:
        yield from csv.reader(lines, delimiter=separator, skipinitialspace=True)
    except csv.Error:
        limit = csv.field_size_limit()
        raise Unreadable(f"a cell runs past the limit of {limit:,} characters: is a quote left open?") from None


def _split(lines: list[str], separator: str) -> list[Row]:
    # An unclosed quote swallows the rest of the file, and with it this last, empty row.
    *rows, last = _reader([*lines, "\n"], separator)
    if last:
        opened = last[-1].strip().partition("\n")[0]
        raise Unreadable(f"the quote before {opened[:40]!r} is never closed: close it or remove it")
    return [[cell.strip() for cell in row] for row in rows]
