"""JSON and JSON Lines, whichever the suffix says."""

import re
from typing import Any

import msgspec

from anlam.readers.files import Unreadable

JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}


def parse_items(text: str) -> list[Any]:
    """The lines, or the items of the one list, or those of the one list in an object."""
    values = _parse_values(text)
    if len(values) != 1:
        return values
    return values[0] if isinstance(values[0], list) else values


def _parse_values(text: str) -> list[Any]:
    try:
        return msgspec.json.Decoder().decode_lines(text)
    except RecursionError:
        raise Unreadable("JSON nested past the limit of about 900 levels") from None
    except msgspec.DecodeError as error:
        offset = re.search(r" \(byte (\d+)\)", str(error))
        if not offset:
            raise Unreadable(f"the JSON is cut short or holds a bad value ({error})") from None
        line = text.encode().count(b"\n", 0, int(offset[1])) + 1
        raise Unreadable(f"line {line}: {str(error).replace(offset[0], '')}") from None
