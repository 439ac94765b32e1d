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
DASH, COLON = re.compile(r" [-–—]{1,2} "), re.compile(r": ")
COUNT = re.compile(r" (?=\d+\s*$)")
LFS_POINTER = "version https://git-lfs"
MARKUP = re.compile(r"(?i)\s*(?:<\?xml|<!doctype|<html|(?:</?[a-z][^<>]*>\s*)+$)")
CODE = re.compile(
    r"(?i)^\s*(?:create table|insert into|drop table|#include|@prefix"
    r"|(?:import|from|def|class|function|const|var|let) \w.*[.:=({;])"
    r"|[{}][,;]?\s*$|\w\(.*\);\s*$|^\s*\(.*'.*\)[,;]\s*$|`\w+`"
)
CODE_SHARE = 0.25  # of the lines


class Shape(NamedTuple):
    """The table that a reader is looking for."""

    is_header: Callable[[Row], bool]
    wide: bool = True
    """Whether it needs several columns."""


def parse_rows(text: str, shape: Shape, *, is_csv: bool) -> list[Row]:
    remarks = ("# ", "```", *["#"] * shape.wide)
    is_remark = CODE_FENCE.fullmatch if is_csv else lambda line: line.startswith(remarks)
    lines = ["\n" if is_remark(line) else f"{line}\n" for line in text.split("\n")]
    sample = [line[:SAMPLE_WIDTH] for line in lines[:SAMPLE_LINES] if line.strip()]
    _refuse_code(sample)
    if not shape.wide and len(sample) == 1 and len(listed := re.split("[,;]", "".join(lines).strip())) > 4:
        return [[term.strip()] for term in listed]
    if not is_csv and (gap := _gap_after_headword(sample, shape)):
        return [list(map(str.strip, gap.split(line, 1)))[: 1 + shape.wide] for line in lines]
    if declared := SEPARATOR_LINE.fullmatch(lines[0]):
        return _split(["\n", *lines[1:]], declared[1])
    separators = "\t;|," if is_csv else "\t:=;|," if shape.wide else "\t"
    separator = _separator(sample, separators, shape)
    if separator is None and not is_csv:
        return [[line.strip()] for line in lines]
    return _split(lines, separator or "\0")


def _refuse_code(sample: list[str]) -> None:
    if sample and sample[0].startswith(LFS_POINTER):
        raise Unreadable("is only a pointer to a file in Git LFS: fetch the file with `git lfs pull`")
    for kind, found in (("markup", MARKUP.match), ("code", CODE.search)):
        if len(lines := list(filter(found, sample))) > max(1, CODE_SHARE * len(sample)):
            raise Unreadable(f"is {kind}, not a list ({lines[0].strip()[:40]!r}): export it as CSV, xlsx or plain text")


def _gap_after_headword(sample: list[str], shape: Shape) -> re.Pattern[str] | None:
    """As a glossary is typed: `headword: meaning`, or with a dash; or as a frequency list is."""
    if any("\t" in line or (COLON.search(line) and shape.is_header(line.split(":"))) for line in sample[:HEADER_ROWS]):
        return None
    gaps, least = ((COLON, DASH), 0) if shape.wide else ((COLON, DASH, COUNT), 2)
    return next((gap for gap in gaps if 2 * len(list(filter(gap.search, sample))) > max(len(sample), least)), None)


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
