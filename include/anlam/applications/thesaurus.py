"""A release, arranged for look-up."""

from collections.abc import Collection
from functools import cached_property
from importlib.resources import files
from pathlib import Path

import polars as pl

from anlam.applications.preference import choose_preferred
from anlam.extraction.terms import extract_terms
from anlam.language import load_language
from anlam.language.rules import Occurrence
from anlam.records import Relation
from anlam.settings import load_settings
from anlam.storage.output import Output
from anlam.storage.releases import open_release, release_language
from anlam.storage.store import open_store

Config = Path | str | None


class Thesaurus:
    def __init__(self, release: Output, language_code: str) -> None:
        self.release, self.language = release, load_language(language_code)
        self._pairs = release.table("corpus", ["key1", "key2", "term1", "term2", "relation"])

    @cached_property
    def stop_words(self) -> frozenset[str]:
        file = files("anlam.language") / self.language.code / "stop_words.txt"
        return frozenset(file.read_text("utf-8").split() if file.is_file() else ())

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(pl.concat([self._pairs["key1"], self._pairs["key2"]]).unique().to_list())

    def spellings(self) -> pl.DataFrame:
        sides = (self._pairs.select(key=f"key{side}", term=f"term{side}") for side in "12")
        return pl.concat(sides).unique("key").sort("key")

    def links(self, relation: Relation) -> pl.DataFrame:
        """Each pair both ways round: a key, the other key, and how that other is spelled."""
        pairs = self._pairs.filter(relation=relation)
        return pl.concat(pairs.select(key=f"key{a}", other=f"key{b}", term=f"term{b}") for a, b in ("12", "21"))

    def related(self, keys: Collection[str], relation: Relation) -> dict[str, dict[str, str]]:
        """For each of the keys, the keys that it has this relation with, and their spellings."""
        found: dict[str, dict[str, str]] = {key: {} for key in keys}
        for key, other, term in self.links(relation).filter(pl.col("key").is_in(list(keys))).sort("other").rows():
            found[key][other] = term
        return found

    def occurrences(self, text: str, keys: Collection[str]) -> list[Occurrence]:
        found = self.language.occurrences(text, keys) if keys else ()
        return [term for term in found if term.key not in self.stop_words]

    def missing_terms(self, text: str) -> set[str]:
        """What the text defines, abbreviates or repeats, and the corpus lacks. Any text has other unknown words."""
        missing = {self.language.key(found.term) for found in extract_terms([text], self.language)} - self.keys
        return missing - {key for key, entry in self.language.fold(missing).items() if entry in self.keys}

    def preferred(self, keys: Collection[str]) -> dict[str, str]:
        """The spelling to prefer for those of a text's keys that are variants.

        A thesaurus is full of dead words, so a term is put forward only if the lexicon has it, or the text itself.
        """
        used = list(keys)
        variants = self._variants.filter(pl.col("key").is_in(used), pl.col("backed") | pl.col("other").is_in(used))
        return dict(variants.select("key", "term").rows())

    def standard(self, keys: Collection[str]) -> set[str]:
        """Those of the keys that are in the lexicon, and no variants."""
        listed = self._lexicon.filter(pl.col("key").is_in(list(keys)))
        return set(listed.join(self._variants, "key", how="anti")["key"]) if keys else set()

    @cached_property
    def _lexicon(self) -> pl.DataFrame:
        return self.release.table("lexicon", ["key", "origins", "uses"])

    @cached_property
    def _variants(self) -> pl.DataFrame:
        return choose_preferred(self._pairs.filter(relation="synonym"), self._lexicon)


_last_opened: dict[tuple[str, str, str], Thesaurus] = {}


def open_thesaurus(config: Config, name: str | None = None) -> Thesaurus:
    """A program that calls again and again reads each release once, and still sees a new one."""
    settings = load_settings(config)
    release = open_release(open_store(settings), name)
    identity = settings.store, release.digest, settings.language
    if (thesaurus := _last_opened.get(identity)) is None:
        _last_opened.clear()
        thesaurus = _last_opened[identity] = Thesaurus(release, release_language(release) or settings.language)
    return thesaurus
