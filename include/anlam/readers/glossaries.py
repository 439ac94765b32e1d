"""Glossaries, as one row for each thing that they say of a term."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import polars as pl

from anlam.knowledge.glossary import ENTRIES, RELATIONS, built_in_glossary
from anlam.language import load_language
from anlam.language.rules import RuleLanguage
from anlam.readers.delimited import Row, Shape
from anlam.readers.files import Unreadable, naming
from anlam.readers.headers import Headers, load_headers, plain
from anlam.readers.tables import Table, read_tables
from anlam.records import DOMAINS
from anlam.tables.columns import each_distinct

COLUMNS = ("term", "relation", "other")


def read_glossary(path: Path, language: RuleLanguage, *, check_terms: bool = True) -> pl.DataFrame:
    headers = load_headers(language.code)
    with naming(path):
        tables = read_tables(path, headers, Shape(lambda row: None not in _positions(row, headers)[:3]))
        rows = [entry for table in tables for entry in _entries(table, headers)]
        if not rows:
            raise Unreadable("holds no entries")
        entries = pl.DataFrame(rows, [*ENTRIES.names()[:5], "place"], orient="row")
        for column, key in (("term", "key"), ("other", "other_key")):
            spelled = each_distinct(entries[column], language.tidy)
            entries = entries.with_columns(spelled.alias(column), each_distinct(spelled, language.key).alias(key))
            if check_terms:
                faults = entries.select("place", column, fault=each_distinct(entries[key], language.fault))
                for place, written, fault in faults.drop_nulls().head(1).iter_rows():
                    raise Unreadable(f"{place}: {written[:40]!r} is no term ({fault})")
    return entries.filter(pl.col("key") != pl.col("other_key")).select(ENTRIES.names()).unique(maintain_order=True)


@cache
def read_built_in_glossary(code: str) -> pl.DataFrame:
    """It is read where it was not listed too, so an edited word list must not make it fail."""
    path = built_in_glossary(code)
    return read_glossary(path, load_language(code), check_terms=False) if path else ENTRIES.to_frame()


def _positions(names: Row, headers: Headers) -> list[int | None]:
    term, relation, other, *rest = (headers.find(role, names) for role in (*COLUMNS, "ambiguous", "domain"))
    return [term, relation, headers.find("candidate", names) if other is None else other, *rest]


def _entries(table: Table, headers: Headers) -> Iterator[tuple[str, str, str, bool, str, str]]:
    positions = _positions(table.names, headers)
    if None in positions[:3]:
        raise Unreadable(f"a glossary needs the columns {', '.join(COLUMNS)}; it has {table.show_columns() or 'none'}")
    columns = map(table.column, positions)
    role = cache(headers.role)
    for place, term, relation, others, ambiguous, domain in zip(table.places(), *columns, strict=True):
        if not (term or relation or others):
            continue
        if role(relation) not in RELATIONS:
            raise Unreadable(f"{place}: the relation {relation[:40]!r} is none of {', '.join(RELATIONS)}")
        if not term or not others:
            raise Unreadable(f"{place} needs both a term and an other")
        if ambiguous and role(ambiguous) not in ("yes", "no"):
            raise Unreadable(f"{place}: ambiguous is {ambiguous[:40]!r}, and must be yes, no or empty")
        if not (field := next((name for name in DOMAINS if plain(name) == plain(domain or "legal")), None)):
            raise Unreadable(f"{place}: the domain {domain[:40]!r} is none of {', '.join(DOMAINS)}")
        for other in filter(None, map(str.strip, others.replace("\n", ";").split(";"))):
            yield term, role(relation) or "", other, role(ambiguous) == "yes", field, place
