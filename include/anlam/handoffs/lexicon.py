"""From the user's files to the lexicon."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import polars as pl

from anlam.errors import AnlamError
from anlam.handoffs.checks import Check, few, holds, nothing_vanished, one_of, row_count, same_keys, unique
from anlam.handoffs.declaration import REJECTS, Handoff
from anlam.language import load_language
from anlam.settings import Settings
from anlam.storage.base import REQUESTS, Damaged
from anlam.storage.digests import digest_of
from anlam.storage.output import Output

Content = TypeVar("Content")

ROLES = ("terms", "documents", "dictionaries", "glossaries", "reviews", "checks", "vectors")
ORIGINS = ("seed", "definition", "abbreviation", "expansion", "phrase", "concept", "technical", "name", "event", "fact")


def input_key(name: str, sha256: str) -> str:
    return f"inputs/{sha256}/{Path(name).name}"


def input_files(inputs: Output, role: str) -> list[tuple[str, str]]:
    """The name and SHA-256 of each."""
    return inputs.table("files").filter(role=role).select("name", "sha256").rows()


def input_digest(inputs: Output, role: str) -> str:
    return digest_of(input_files(inputs, role))


def input_paths(inputs: Output, role: str) -> list[tuple[str, Path]]:
    files = input_files(inputs, role)
    with ThreadPoolExecutor(REQUESTS) as pool:
        return list(pool.map(lambda file: (file[0], inputs.store.fetch(input_key(*file), file[1])), files))


def read_inputs(inputs: Output, role: str, read: Callable[[Path], Content]) -> list[tuple[str, Content]]:
    contents = []
    for name, path in input_paths(inputs, role):
        try:
            contents.append((name, read(path)))
        except AnlamError as error:
            raise AnlamError(by_own_name(error, name, path)) from error
    return contents


def by_own_name(error: AnlamError, name: str, path: Path) -> str:
    """Users know a file by its own name, not by that of its copy in the store."""
    return str(error).replace(str(path), name)


def _expect_inputs(inputs: Output, settings: Settings) -> Iterator[Check]:
    def is_stored(role: str, name: str, sha256: str) -> bool:
        if role == "vectors":  # gigabytes, and checked by the one task that reads it
            return bool(inputs.store.keys(f"inputs/{sha256}"))
        try:
            return bool(inputs.store.fetch(input_key(name, sha256), sha256))
        except Damaged:
            return False

    files = inputs.table("files")
    with ThreadPoolExecutor(REQUESTS) as pool:
        stored = pl.Series(list(pool.map(is_stored, files["role"], files["name"], files["sha256"])), dtype=pl.Boolean)
    yield one_of("every file has a known role", files, "role", ROLES)
    yield row_count("there is a term list", files.filter(role="terms"), 1)
    yield holds("every file's copy is in the store, whole", files.with_columns(stored=stored), pl.col("stored"))


def _expect_documents(documents: Output, settings: Settings) -> Iterator[Check]:
    texts = documents.scan("documents").select("name", length=pl.col("text").str.len_bytes()).collect()
    found, rejects, given = documents.table("found"), documents.table("rejects"), documents.facts["files"]
    yield nothing_vanished(given, len(texts), rejects)
    yield few("the documents are unreadable", rejects, given, settings.gates.max_unreadable, "max_unreadable")
    yield holds("every document has text", texts, pl.col("length") > 0)
    yield one_of("every term found has a known origin", found, "origin", ORIGINS)


def _expect_lexicon(lexicon: Output, settings: Settings) -> Iterator[Check]:
    terms, rejects, language = lexicon.table("lexicon"), lexicon.table("rejects"), load_language(settings.language)
    rows_in, spelled = lexicon.facts["rows_in"], pl.Series(map(language.key, terms["term"]), dtype=pl.String)
    yield row_count("there are terms", terms, 1)
    yield unique("each key occurs once", terms, "key")
    yield holds("each term spells its key", terms, pl.col("key") == spelled)
    yield one_of("each term has a known origin", terms.select("key", "origins").explode("origins"), "origins", ORIGINS)
    yield nothing_vanished(rows_in, int(terms["mentions"].sum()), rejects)
    listed, share = rejects.filter(pl.col("origin") == "seed"), settings.gates.max_rejected
    reasons = listed.group_by("reason").agg(count=pl.len(), example=pl.first("item"), where=pl.first("place"))
    reasons = reasons.sort("count", "reason", descending=[True, False])
    yield few("the listed terms are rejected", listed, lexicon.facts["listed"], share, "max_rejected", reasons)
    yield asked_about("passage", lexicon, lexicon.input("plan").table("items", ["key"])["key"])


def asked_about(item: str, output: Output, keys: pl.Series) -> Check:
    found = (shard.table("items", ["key"])["key"] for shard in output.numbered("shard"))
    return same_keys(f"every {item} was asked about, in exactly one shard", keys, keys.clear(), *found)


INPUTS = Handoff(
    "inputs",
    {"files": pl.Schema({"role": pl.String, "name": pl.String, "sha256": pl.String})},
    _expect_inputs,
)
DOCUMENTS = Handoff(
    "documents",
    {
        "documents": pl.Schema({"name": pl.String, "text": pl.String}),
        "found": pl.Schema({"term": pl.String, "origin": pl.String, "expansion": pl.String}),
        "rejects": REJECTS,
    },
    _expect_documents,
)
TERMS = pl.Schema(
    {
        "key": pl.String(),
        "term": pl.String(),
        "origins": pl.List(pl.String),
        "forms": pl.List(pl.String),
        "expansion": pl.String(),
        "mentions": pl.Int64(),
        "uses": pl.Int64(),
    }
)
LEXICON = Handoff(
    "lexicon",
    {"lexicon": TERMS, "rejects": pl.Schema({**REJECTS, "origin": pl.String(), "place": pl.String()})},
    _expect_lexicon,
)
