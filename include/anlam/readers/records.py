"""Corpus records, and pairs to classify."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from anlam.readers.delimited import Row, Shape
from anlam.readers.files import MAX_BYTES, Unreadable, naming, read_bytes, read_text, suffix_of
from anlam.readers.headers import load_headers, plain
from anlam.readers.json_values import parse_items
from anlam.readers.tables import DELIMITED, WORKBOOKS, read_tables

MAX_RECORD_BYTES = 4 * MAX_BYTES


def read_records(path: Path, required: Sequence[str] = ("term1", "term2")) -> list[dict[str, Any]]:
    """Every record has text in each required field. Its other fields are kept as they are."""
    with naming(path):
        records = _records(path, required)
        for number, record in enumerate(records, 1):
            for field in required:
                if not isinstance(record, dict) or not isinstance(value := record.get(field), str) or not value.strip():
                    records[number - 1] = _repaired(record, required, number)
                    break
        return records


def _records(path: Path, required: Sequence[str]) -> list[Any]:
    suffix = suffix_of(path)
    if suffix == ".parquet":
        return parquet_records(read_bytes(path, MAX_RECORD_BYTES))
    if suffix in {*WORKBOOKS, *DELIMITED}:
        return _table_records(path, required)
    return parse_items(read_text(path, MAX_RECORD_BYTES))


def parquet_records(content: bytes) -> list[dict[str, Any]]:
    import polars as pl

    try:
        return pl.read_parquet(content).to_dicts()
    except pl.exceptions.PolarsError as error:
        raise Unreadable(f"is not a Parquet file ({error})") from None


def _table_records(path: Path, required: Sequence[str]) -> list[dict[str, Any]]:
    fields = {plain(field): field for field in required}

    def is_header(row: Row) -> bool:
        return not fields.keys().isdisjoint(map(plain, row))

    records = []
    for table in read_tables(path, load_headers(), Shape(is_header)):
        if not fields.keys() <= set(map(plain, table.names)):
            raise Unreadable(f"needs the columns {', '.join(required)}; it has {table.show_columns() or 'none'}")
        columns = {fields.get(plain(name), name): table.column(at) for at, name in enumerate(table.names) if name}
        records += [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True) if any(row)]
    return records


def _repaired(record: Any, required: Sequence[str], number: int) -> dict[str, Any]:
    """The record with its fields' names in the right case, and numbers as text."""
    if not isinstance(record, dict):
        raise Unreadable(f"record {number} is not an object with {', '.join(required)}")
    fields = {plain(field): field for field in required}
    record = {fields.get(plain(name), name): value for name, value in record.items()}
    for field in required:
        if type(record.get(field)) not in (str, int, float) or not str(record[field]).strip():
            raise Unreadable(f"record {number} has no text in {field!r}; its fields are {', '.join(map(repr, record))}")
    return record | {field: str(record[field]) for field in required}
