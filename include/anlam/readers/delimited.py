"""Text with one row a line."""

import csv
import re
from collections.abc import Callable, Iterable

from anlam.readers.files import Unreadable

Row = list[str]
SAMPLE_LINES = 200
SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
# A chat's code fence, or a comment.
NOT_A_ROW = re.compile(r"```\w*\s*|# .*\s*")


def parse_rows(text: str, separators: str, is_header: Callable[[Row], bool], *, quoted: bool) -> list[Row]:
    """`quoted` says whether quotes around the cells of a single column are the format's rather than the term's."""
    lines = [f"{line}\n" for line in text.split("\n") if not NOT_A_ROW.fullmatch(line)]
    if lines and (declared := SEPARATOR_LINE.fullmatch(lines[0])):
        return _split(lines[1:], declared[1])
    separator = _separator(lines[:SAMPLE_LINES], separators, is_header)
    if separator is None and not quoted:
        return [[line.strip()] for line in lines]
    return _split(lines, separator or "\0")


def _separator(sample: list[str], separators: str, is_header: Callable[[Row], bool]) -> str | None:
    """The one that splits a header; else the first to split most lines. A term may hold a comma, so it may be none."""
    tables = {separator: list(_reader(sample, separator)) for separator in separators}
    for separator, rows in tables.items():
        if any(len(row) > 1 and is_header(row) for row in rows[:20]):
            return separator
    split = {separator: sum(len(row) > 1 for row in rows) for separator, rows in tables.items()}
    best = max(split, key=split.__getitem__)
    return best if 2 * split[best] > sum(any(map(str.strip, row)) for row in tables[best]) - (split[best] > 1) else None


def _reader(lines: Iterable[str], separator: str) -> Iterable[Row]:
    try:
        yield from csv.reader(lines, delimiter=separator, skipinitialspace=True)
    except csv.Error:
        raise Unreadable(f"a cell is longer than the limit of {csv.field_size_limit():,} characters") from None


def _split(lines: list[str], separator: str) -> list[Row]:
    # An unclosed quote swallows the rest of the file, and with it this last, empty row.
    *rows, last = _reader([*lines, "\n"], separator)
    if last:
        opened = last[-1].strip().partition("\n")[0]
        raise Unreadable(f"the quote before {opened[:40]!r} is never closed: close it or remove it")
    return [[cell.strip() for cell in row] for row in rows]
