"""JSON and JSON Lines, whichever the suffix says."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from anlam.readers.delimited import Row, Shape
from anlam.readers.files import Unreadable

JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
MAX_FIELDS = 200
# An object in the place of a word. It has no letters, so it is rejected rather than taken for a term.
NESTED = "{…}"


def parse_items(text: str) -> list[Any]:
    """The lines, or the items of the one list, or the records that one object wraps."""
    values = parse_values(text)
    if len(values) == 1 and isinstance(values[0], dict):
        lists = [value for value in values[0].values() if isinstance(value, list)]
        return lists[0] if len(lists) == 1 and _are_records(lists[0]) else values
    return values[0] if len(values) == 1 and isinstance(values[0], list) else values


def _are_records(items: list[Any]) -> bool:
    return bool(items) and all(isinstance(item, dict | list) for item in items)


def parse_values(text: str) -> list[Any]:
    try:
        return msgspec.json.Decoder().decode_lines(text)
    except RecursionError:
        raise Unreadable("JSON nested past the limit of about 900 levels") from None
    except msgspec.DecodeError as error:
        offset = re.search(r" \(byte (\d+)\)", str(error))
        if not offset:
            raise Unreadable(f"the JSON is cut short or holds a bad value ({error})") from None
        content, at = text.encode(), int(offset[1])
        line, near = content.count(b"\n", 0, at) + 1, content[max(at - 20, 0) : at + 20].decode(errors="ignore")
        raise Unreadable(f"line {line}: {str(error).replace(offset[0], '')}, near {near!r}") from None


def nested_objects(values: list[Any]) -> Iterator[dict[str, Any]]:
    """In the order in which they are written."""
    pending = values[::-1]
    while pending:
        if isinstance(value := pending.pop(), dict):
            yield value
        if isinstance(value, dict | list):
            pending += reversed(value.values() if isinstance(value, dict) else value)


def _records_within(items: list[Any], shape: Shape) -> list[Any]:
    """An export may wrap its records in groups, or in a database's tables."""
    if any(isinstance(item, dict) and shape.is_header(_plain_fields(item)) for item in items[:20]):
        return []
    objects = [each for each in nested_objects(items) if len(each) <= MAX_FIELDS]
    found = [each for each in objects if shape.is_header(_plain_fields(each))]
    return found or [each for each in map(_flattened, objects) if shape.is_header(_plain_fields(each))]


def _flattened(record: dict[str, Any]) -> dict[str, Any]:
    """With the fields of the objects in it."""
    return {
        name: inner for value in record.values() if isinstance(value, dict) for name, inner in value.items()
    } | record


def _plain_fields(record: dict[str, Any]) -> Row:
    return [name for name, value in record.items() if not isinstance(value, dict) and not _are_objects(value)]


def _are_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def json_rows(items: list[Any], shape: Shape) -> tuple[Row, list[Row]]:
    """The header, if there is one, and the rows."""
    items = _records_within(items, shape) or items
    if len(items) == 1 and isinstance(items[0], dict):
        items = _unwrapped(items[0], shape)
    elif not shape.wide:
        items = [term for item in items for term in _listed_terms(item, shape) or [item]]
    if items and all(isinstance(item, dict) for item in items):
        names = list(dict.fromkeys(name for item in items for name in item))
        if len(names) > MAX_FIELDS:
            raise Unreadable(f"its objects have more than the limit of {MAX_FIELDS} different fields")
        return names, [[_cell(item.get(name)) for name in names] for item in items]
    if any(isinstance(item, dict) for item in items):
        raise Unreadable("the JSON mixes objects with other values: make every item alike")
    rows = [list(map(_cell, item)) if isinstance(item, list) else [_cell(item)] for item in items]
    if rows and all(NESTED in row for row in rows):
        raise Unreadable("its JSON has objects where terms should be: give records with a field named 'term'")
    return (rows[0], rows[1:]) if rows and isinstance(items[0], list) and shape.is_header(rows[0]) else ([], rows)


def _listed_terms(item: Any, shape: Shape) -> list[Any] | None:
    fields = item.items() if isinstance(item, dict) else ()
    return next((value for name, value in fields if isinstance(value, list) and shape.is_header([name])), None)


def _unwrapped(whole: dict[str, Any], shape: Shape) -> list[Any]:
    """An object holds the terms under some name, or is one record, or maps each headword to its candidates."""
    if (terms := _listed_terms(whole, shape)) is not None:
        return terms
    if len(whole) <= MAX_FIELDS and shape.is_header(list(whole)):
        return [whole]
    lists = [value for value in whole.values() if isinstance(value, list)]
    if len(lists) == 1 and not shape.wide:
        return lists[0]
    return [[name, value] for name, value in whole.items()]


def _cell(value: Any) -> str:
    """A list becomes lines in one cell, as in a spreadsheet."""
    return "\n".join(map(_word, value)) if isinstance(value, list) else _word(value)


def _word(value: Any) -> str:
    return NESTED if isinstance(value, dict | list) else "" if value is None else str(value).strip()
