"""The review sheet, filled in."""

from pathlib import Path

import polars as pl

from anlam.language.rules import RuleLanguage
from anlam.readers.delimited import Row, Shape
from anlam.readers.files import Unreadable, naming
from anlam.readers.headers import Headers, load_headers, plain
from anlam.readers.tables import Table, read_tables
from anlam.records import RELATIONS, UNRELATED
from anlam.tables.columns import in_key_order, with_keys

DECISIONS = (*RELATIONS, UNRELATED)
SCHEMA = {"term1": pl.String, "term2": pl.String, "decision": pl.String}


def read_review(path: Path, language: RuleLanguage, *more: str) -> pl.DataFrame:
    """The rows that have a decision, in order. Columns named in `more` are read too, or left empty."""
    headers = load_headers(language.code)
    with naming(path):
        tables = read_tables(path, headers, Shape(lambda row: _columns(row, headers) is not None))
        decisions = [decision for table in tables for decision in _decisions(table, headers, more)]
    return pl.DataFrame(decisions, schema=SCHEMA | dict.fromkeys(more, pl.String), orient="row")


def _columns(names: Row, headers: Headers) -> list[int] | None:
    keys, decision = list(map(plain, names)), headers.find("decision", names)
    if decision is None or not {"TERM1", "TERM2"} <= set(keys):
        return None
    return [keys.index("TERM1"), keys.index("TERM2"), decision]


def _decisions(table: Table, headers: Headers, more: tuple[str, ...]) -> list[tuple[str, ...]]:
    columns = _columns(table.names, headers)
    if columns is None:
        raise Unreadable(f"a review needs the columns {', '.join(SCHEMA)}; it has {table.show_columns() or 'none'}")
    decisions, keys = [], list(map(plain, table.names))
    further = [keys.index(plain(name)) if plain(name) in keys else None for name in more]
    for number, (term1, term2, written, *rest) in enumerate(
        zip(*map(table.column, [*columns, *further]), strict=True), table.first_row
    ):
        if not written:
            continue
        if (decision := headers.role(written)) not in DECISIONS:
            raise Unreadable(f"row {number}: the decision {written[:40]!r} is none of {', '.join(DECISIONS)}")
        if not term1 or not term2:
            raise Unreadable(f"row {number} has a decision but lacks a term")
        decisions.append((term1, term2, decision, *rest))
    return decisions


def read_decisions(path: Path, language: RuleLanguage) -> pl.DataFrame:
    """With each pair's keys, the lesser first."""
    return in_key_order(with_keys(read_review(path, language), language))
