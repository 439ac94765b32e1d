"""A team's own checks on a release: a table of pairs, or a Great Expectations suite as JSON."""

from pathlib import Path
from typing import Any

import polars as pl

from anlam.language.rules import RuleLanguage
from anlam.readers.delimited import Row, Shape
from anlam.readers.files import Unreadable, naming, read_text, suffix_of
from anlam.readers.headers import Headers, load_headers
from anlam.readers.json_values import parse_values
from anlam.readers.tables import read_tables
from anlam.records import RELATIONS
from anlam.tables.columns import in_key_order, with_keys

SCHEMA = {"term1": pl.String, "term2": pl.String, "relation": pl.String, "expected": pl.Boolean, "place": pl.String}


def read_suite(path: Path) -> list[dict[str, Any]] | None:
    """Its expectations, or None if the file is no suite."""
    with naming(path):
        values = parse_values(read_text(path)) if suffix_of(path) == ".json" else []
        if len(values) != 1 or not isinstance(values[0], dict) or "expectations" not in values[0]:
            return None
        found = values[0]["expectations"]
        if (
            not found
            or not isinstance(found, list)
            or not all(isinstance(each, dict) and "type" in each for each in found)
        ):
            raise Unreadable('a suite needs a list of "expectations", each with its "type" and "kwargs"')
        return found


def read_expected_pairs(path: Path, language: RuleLanguage) -> pl.DataFrame:
    """`expected` says whether the pair must be in a release or must not. An empty relation stands for any."""
    headers, rows = load_headers(language.code), []
    with naming(path):
        for table in read_tables(path, headers, Shape(lambda row: None not in _positions(row, headers)[:3])):
            if None in (positions := _positions(table.names, headers))[:3]:
                raise Unreadable(
                    f"needs the columns term1, term2 and expected; it has {table.show_columns() or 'none'}"
                )
            columns = map(table.column, positions)
            rows += [_row(headers, *cells) for cells in zip(table.places(), *columns, strict=True) if any(cells[1:])]
        if not rows:
            raise Unreadable("holds no pairs")
    return in_key_order(with_keys(pl.DataFrame(rows, SCHEMA, orient="row"), language))


def _positions(names: Row, headers: Headers) -> list[int | None]:
    return [headers.find(role, names) for role in ("term", "candidate", "expected", "relation")]


def _row(headers: Headers, place: str, term1: str, term2: str, expected: str, relation: str) -> tuple[object, ...]:
    if not term1 or not term2:
        raise Unreadable(f"{place} lacks a term")
    if headers.role(expected) not in ("yes", "no"):
        raise Unreadable(f"{place}: expected is {expected[:40]!r}, and must be yes or no")
    if relation and headers.role(relation) not in RELATIONS:
        raise Unreadable(f"{place}: the relation {relation[:40]!r} is none of {', '.join(RELATIONS)}")
    return term1, term2, relation and headers.role(relation), headers.role(expected) == "yes", place
