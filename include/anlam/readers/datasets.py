"""Documents as the records of a data set."""

from collections.abc import Iterator
from typing import Any

from anlam.readers.files import Unreadable
from anlam.readers.headers import Headers
from anlam.readers.json_values import nested_objects


def data_set_separator(text: str, headers: Headers) -> str | None:
    """Of a table whose first line names a column of texts."""
    line = text[:1000].partition("\n")[0]
    separator = max(",;\t", key=line.count)
    return None if headers.find("text", line.split(separator)) is None else separator


def delimited_records(text: str, separator: str) -> list[dict[str, Any]]:
    import polars as pl  # a whole statute in one cell is more than the csv module takes

    try:
        return pl.read_csv(text.encode(), separator=separator, infer_schema=False).to_dicts()
    except pl.exceptions.PolarsError as error:
        raise Unreadable(f"is no sound table ({str(error).splitlines()[0][:80]}): quote each text") from None


def record_texts(records: list[Any], headers: Headers) -> Iterator[str]:
    """Each record's text, however deep it lies."""
    names: dict[str, None] = {}
    is_found = False
    for record in nested_objects(records):
        filled = [name for name, value in record.items() if isinstance(value, str)]
        names |= dict.fromkeys(filled)
        if (place := headers.find("text", filled)) is not None:
            is_found = True
            yield _with_lines(record[filled[place]])
    if not is_found:
        shown = ", ".join(repr(name[:40]) for name in list(names)[:20]) or "none"
        raise Unreadable(f"no record has a field for its text, only {shown}: call that field 'text'")


def _with_lines(text: str) -> str:
    """An export that keeps each record on one line writes its line breaks as `\\n`."""
    return text.replace("\r\n", "\n") if "\n" in text else text.replace("\\r\\n", "\n").replace("\\n", "\n")
