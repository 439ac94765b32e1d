"""Documents as the records of a data set."""

from collections.abc import Iterator
from typing import Any

from anlam.readers.files import Unreadable
from anlam.readers.headers import Headers
from anlam.readers.json_values import nested_objects


def record_texts(records: list[Any], headers: Headers) -> Iterator[str]:
    """Each record's text, however deep it lies."""
    names: dict[str, None] = {}
    is_found = False
    for record in nested_objects(records):
        filled = [name for name, value in record.items() if isinstance(value, str)]
        names |= dict.fromkeys(filled)
        if (place := headers.find("text", filled)) is not None:
            is_found = True
            yield record[filled[place]].replace("\r\n", "\n")
    if not is_found:
        shown = ", ".join(repr(name[:40]) for name in list(names)[:20]) or "none"
        raise Unreadable(f"no record has a field for its text, only {shown}: call that field 'text'")
