"""What the columns of a dictionary's table mean."""

import re
from collections.abc import Iterator
from functools import cache, partial
from itertools import chain

from anlam.language.abbreviations import is_abbreviation
from anlam.readers.delimited import Row
from anlam.readers.entries import bare_entry, without_markup
from anlam.readers.files import Unreadable
from anlam.readers.headers import Headers, plain
from anlam.readers.tables import Table
from anlam.records import DEFINITION, PLACEHOLDER, RELATIONS, UNRELATED
from anlam.settings.section import Layout

Entry = tuple[str, str, str]
CANDIDATE_ROLES = {"candidate", *RELATIONS}
LABELS = {*RELATIONS, UNRELATED, "other relation"}
STATE_IT = "with --relation and --columns, or under inputs.layouts"
# A comma between digits or within brackets belongs to the term.
LIST_ITEM = re.compile(r"(?:\([^()\n]*\)|\d,\d|[^,;|\n])+")
SENSE = re.compile(r"(?:^|\s)\d[.)]\s(?=[^\W\d])")
SLASH = re.compile(r"(?<=[^\W\d]{3}) ?/ ?(?=[^\W\d]{3})")
NUMBER, SCORE = re.compile(r"-?[\d.,]+%?"), re.compile(r"-?\d*[.,]\d+%?")
SENTENCE_WORDS = 5
GLOSSARY_SHARE = 0.25  # of rows with a sentence, from which the rest of a file's phrases are definitions too


def is_header(row: Row, headers: Headers) -> bool:
    roles = set(map(headers.role, row))
    return "term" in roles and not roles.isdisjoint(CANDIDATE_ROLES)


def table_entries(table: Table, headers: Headers, layout: Layout) -> Iterator[Entry]:
    usual = layout.relation or _titled_relation(table.title, headers) or "synonym"
    if layout.columns:
        rows = list(_stated_rows(table, headers, layout.columns, usual))
    else:
        rows = list((_named_rows if table.names else _bare_rows)(table, headers, usual))
    if not layout.relation and not layout.columns:
        _refuse_scores(table, headers)
    bare, role = cache(partial(bare_entry, headers=headers)), cache(headers.role)
    rows = [(bare(headword), list(map(bare, items)), relation) for headword, items, relation in rows]
    is_glossary = sum(_is_defined(headword, items) for headword, items, _ in rows) > GLOSSARY_SHARE * len(rows)
    for headword, items, relation in rows:
        if is_glossary and not is_abbreviation(headword) and any(" " in item for item in items):
            yield headword, ", ".join(items), DEFINITION
            continue
        for item in items or [""]:
            first, _, rest = item.partition(" ")
            if rest and role(first) == "opposed to":
                yield headword, rest, "antonym"
            else:
                yield headword, item, PLACEHOLDER if role(item) == "nothing" else relation


def _is_defined(headword: str, items: list[str]) -> bool:
    """By a phrase that is too long for a term, and is no name."""
    longest = max(map(str.split, items), key=len, default=[])
    is_long = len(longest) >= max(SENTENCE_WORDS, len(headword.split()) + 3)
    return is_long and longest[-1][0].islower() and not is_abbreviation(headword)


def _split(cells: Row) -> list[str]:
    listed = (item for cell in cells for item in LIST_ITEM.findall(without_markup(cell)))
    senses = (
        sense for item in listed for sense in (SENSE.split(item) if item.lstrip().startswith(("1", "2")) else [item])
    )
    return [item for sense in senses for item in map(str.strip, SLASH.split(sense)) if item]


def _titled_relation(title: str, headers: Headers) -> str | None:
    words = re.findall(r"\w+", title[:300])
    roles = {headers.role("".join(words[start : start + size])) for start in range(len(words)) for size in (1, 2)}
    return next((relation for relation in ("synonym", "antonym") if relation in roles), None)


def _relation(label: str, headers: Headers) -> str:
    return role if (role := headers.role(label)) in RELATIONS else label


def _bare_rows(table: Table, headers: Headers, usual: str) -> Iterator[tuple[str, list[str], str]]:
    rows = [cells for row in table.rows if (cells := list(filter(None, row)))]
    first, second, *rest = map(headers.role, next((row for row in rows if len(row) > 1), ["", ""]))
    if "term" in (first, second) or (second in RELATIONS and not rest):  # a header, half understood
        raise _unknown_columns(table)
    if (class_at := _column_of({"word class"}, rows, headers)) is not None:
        rows = [row[:class_at] + row[class_at + 1 :] if len(row) > 2 else row for row in rows]
    label_at = _column_of(LABELS, rows, headers)
    has_ids = all(NUMBER.fullmatch(row[0]) for row in rows if len(row) > 1)
    for row in rows:
        if len(row) == 1 and " " in row[0]:  # perhaps a section's heading
            usual = _titled_relation(row[0], headers) or usual
        is_labelled = label_at is not None and len(row) > max(label_at, 2)
        if is_labelled or (len(row) == 3 and headers.role(row[2]) in RELATIONS):
            label = row.pop(label_at if is_labelled else 2)  # type: ignore[arg-type]
            headword, *cells = [cell for cell in row if not NUMBER.fullmatch(cell)] or [""]
            yield headword, _split(cells[:1]), _relation(label, headers)
        else:
            headword, *cells = row[has_ids and len(row) > 1 :]
            yield headword, _split(cells), usual


def _column_of(roles: set[str], rows: list[Row], headers: Headers) -> int | None:
    """The one with such names in a third of the rows or more: a list may have many that we do not know."""
    sample = [row for row in rows[:: len(rows) // 500 + 1] if len(row) > 2]
    counts = [sum(len(row) > at and headers.role(row[at]) in roles for row in sample) for at in range(6)]
    return counts.index(max(counts)) if 3 * max(counts) > len(sample) else None


def _named_rows(table: Table, headers: Headers, usual: str) -> Iterator[tuple[str, list[str], str]]:
    headword_at, relation_at = headers.find("term", table.names), headers.find("relation", table.names)
    if headword_at is None or not is_header(table.names, headers):
        raise _unknown_columns(table)
    spans = _candidate_spans(table.names, headers)
    written = table.column(relation_at) if relation_at is not None else [usual] * len(table.rows)
    relations = {name: _relation(name, headers) for name in set(written)}
    for row, headword, relation in zip(table.rows, table.column(headword_at), written, strict=True):
        found = [
            (headword, items, relations[relation] if role == "candidate" else role)
            for span, role, listed in spans
            if (items := _split(row[span]) if listed else list(filter(None, row[span])))
        ]
        yield from found or ([(headword, [], usual)] if headword else [])


def _candidate_spans(names: Row, headers: Headers) -> list[tuple[slice, str, bool]]:
    """Each column of candidates with the unnamed columns after it, its role, and whether a cell may list several."""
    starts = [position for position, name in enumerate(names) if name]
    return [
        (slice(start, end), role, plain(names[start]) != "TERM2")
        for start, end in zip(starts, [*starts[1:], None], strict=True)
        if (role := headers.role(names[start]) or "") in CANDIDATE_ROLES
    ]


def _stated_rows(
    table: Table, headers: Headers, columns: list[str], usual: str
) -> Iterator[tuple[str, list[str], str]]:
    places, filled = [table.position(column) for column in columns], table.filled_columns()
    for column, place in zip(columns, places, strict=True):
        if place not in filled:
            raise Unreadable(f"has no column {column!r}; its columns are {table.show_columns()}")
    for headword, cell, *label in zip(*map(table.column, places), strict=True):
        if headword or cell:
            yield headword, _split([cell]), _relation(label[0], headers) if label else usual


def _refuse_scores(table: Table, headers: Headers) -> None:
    """A data set of similarity lists unrelated words too."""
    sample = table._replace(rows=[row for row in table.rows[:200] if any(row)])
    if {*map(headers.role, chain(table.names, *sample.rows))} & {*RELATIONS, "relation"}:
        return
    for place in sample.filled_columns():
        cells = list(filter(None, sample.column(place)))
        is_named = place < len(table.names) and headers.role(table.names[place]) == "score"
        is_verdict = set(cells) == {"0", "1"} or set(map(headers.role, cells)) == {"yes", "no"}
        if is_named or is_verdict or (place and 2 * sum(map(bool, map(SCORE.fullmatch, cells))) > len(sample.rows)):
            raise Unreadable(
                f"seems to score pairs of words, related or not (column {place + 1}): keep only its synonyms, "
                f"and say so {STATE_IT}"
            )


def _unknown_columns(table: Table) -> Unreadable:
    return Unreadable(
        f"its columns are {table.show_columns()}: call the headwords' column 'term', and the others "
        f"'synonyms' or 'antonyms', or name them {STATE_IT}"
    )
