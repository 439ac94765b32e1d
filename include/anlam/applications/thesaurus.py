"""A release and the current models, arranged for look-up."""

from collections.abc import Callable, Iterator
from functools import cache, cached_property, partial
from typing import TypeVar

import polars as pl

from anlam.applications.finder import Keep, TermFinder
from anlam.applications.lookups import Lookup, Lookups
from anlam.applications.relations import Related, RelationIndex
from anlam.corpus.trust import at_least
from anlam.corpus.wordings import Wordings
from anlam.extraction.terms import extract_terms
from anlam.language import load_language, stop_words
from anlam.storage.models import Evaluated, promoted_models, read_pointer
from anlam.storage.output import Output
from anlam.storage.releases import release_name
from anlam.tables.columns import without_circumflexes

STATUTORY, SET_PHRASE = 3, 20
"""Uses in the documents, from which a phrase counts as a term of the law, and as one whose words cannot change."""


Part = TypeVar("Part", Lookup, TermFinder)


class Indexed(cached_property[Part]):
    """A part of a thesaurus that is saved in the cache, under its own name."""


def saved(rows: Callable[["Thesaurus"], pl.DataFrame]) -> Indexed[Lookup]:
    return Indexed(lambda self: self._saved.get(rows.__name__, partial(rows, self)))


class Thesaurus:
    def __init__(self, release: Output, language_code: str) -> None:
        self.release, self.language = release, load_language(language_code)
        self.wordings, self.stop_words = Wordings(release, language_code), stop_words(language_code)
        self.name, self._saved = release_name(release.ref), Lookups(release)
        self._expansions = cache(self.wordings.expansions)
        self.guesses: dict[str, dict[str, str]] = {}
        """The synonyms that the models have given so far."""

    def lookups(self) -> Iterator[Lookup]:
        """Builds those that this machine does not have yet."""
        for part in (getattr(self, name) for name, value in vars(Thesaurus).items() if isinstance(value, Indexed)):
            yield from part.lookups() if isinstance(part, TermFinder) else [part]

    def read_all(self) -> None:
        """After this, nothing more is read from the store or the cache, and no call waits for an index."""
        for lookup in self.lookups():
            lookup.read_all()
        for name in (name for name, value in vars(Thesaurus).items() if isinstance(value, cached_property)):
            getattr(self, name)

    @cached_property
    def models(self) -> dict[str, Evaluated]:
        return promoted_models(self.release.store)

    @cached_property
    def model_names(self) -> dict[str, str]:
        names = {ref: name for name, ref in read_pointer(self.release.store).promoted.items()}
        return {kind: names[model.evaluation.ref] for kind, model in self.models.items()}

    @cached_property
    def relations(self) -> RelationIndex:
        return RelationIndex(self.release)

    def relations_of(self, term: str) -> tuple[str, list[Related]]:
        """With the key of the term that was meant: the one typed, or else one that all of it is a form of."""
        key, typed = self.language.key(term), term.strip()
        meant = [key, *(found.key for found in self.terms.in_query(typed) if found.end - found.start == len(typed))]
        return next(((each, found) for each in meant if (found := self.relations.of(each))), (key, []))

    @saved
    def expansions(self) -> pl.DataFrame:
        """For each key, the key and the spelling of each term to add, with a tab between them."""
        return self._expansions().select("key", pl.concat_str("term_key", "term", separator="\t"))

    @saved
    def listed(self) -> pl.DataFrame:
        """What a glossary leads from, with the kind of its best link."""
        best = self._expansions().unique("key", keep="first", maintain_order=True)
        return best.filter(pl.col("kind") != "synonym").select("key", "kind")

    @saved
    def replacements(self) -> pl.DataFrame:
        return self.wordings.replacements().select("key", "term")

    @cached_property
    def quotations(self) -> set[int]:
        return set(self.wordings.quotations.to_list())

    @saved
    def opposites(self) -> pl.DataFrame:
        """Every antonym, whatever its trust."""
        return _both_ways(self.wordings.pairs.filter(relation="antonym"))

    @saved
    def synonyms_of_opposed(self) -> pl.DataFrame:
        """Of the terms that have an antonym."""
        synonyms = _both_ways(self.wordings.pairs.filter(at_least("medium"), relation="synonym"))
        return synonyms.filter(pl.first().is_in(_keys_of(self.opposites).implode()))

    @saved
    def contraries(self) -> pl.DataFrame:
        """The antonyms that are safe to act on, without the parties to a relation."""
        parties = set(self.wordings.glossary.filter(relation="party").select("key", "other_key").unpivot()["value"])
        antonyms = self.wordings.pairs.filter(at_least("medium"), relation="antonym")
        return _both_ways(antonyms.filter(~pl.all_horizontal(pl.col("key1", "key2").is_in(list(parties)))))

    @Indexed
    def opposed_terms(self) -> TermFinder:
        return self._saved_finder("opposed", lambda: _keys_of(self.contraries))

    @Indexed
    def terms(self) -> TermFinder:
        """Finds every term that the release knows, with a pair or without."""

        def keys() -> pl.Series:
            pairs, glossary = self.wordings.pairs, self.wordings.glossary
            listed = self.release.table("lexicon", ["key"])["key"]
            return pl.concat([glossary["key"], listed, pairs["key1"], pairs["key2"], glossary["other_key"]])

        return self._saved_finder("terms", keys)

    @Indexed
    def listed_wordings(self) -> TermFinder:
        return TermFinder(self.language, lambda: _keys_of(self.listed), self._keep("listed"), any_word_inflects=True)

    @saved
    def preferred(self) -> pl.DataFrame:
        return self.wordings.glossary.select(pl.col("key").unique())

    @saved
    def accented(self) -> pl.DataFrame:
        """The words of preferred terms that have a circumflex, which few people type."""
        words = self.wordings.glossary.select(word=pl.col("key").str.split(" ").explode().unique().sort())
        return words.select(without_circumflexes("word").alias("bare"), "word").filter(pl.first() != pl.last())

    @saved
    def statutory(self) -> pl.DataFrame:
        return self._preferred_or_used(STATUTORY).unique().to_frame()

    @Indexed
    def dated_terms(self) -> TermFinder:
        """Finds set phrases too, so that no word is replaced inside one: menkul kıymet."""
        return self._saved_finder(
            "dated", lambda: pl.concat([_keys_of(self.replacements), self._preferred_or_used(SET_PHRASE)])
        )

    def _preferred_or_used(self, times: int) -> pl.Series:
        return pl.concat([self.wordings.glossary["key"], self.wordings.usage.filter(pl.col("uses") >= times)["key"]])

    def _saved_finder(self, name: str, keys: Callable[[], pl.Series]) -> TermFinder:
        """Of keys that look alike without their accents, it finds the one that the documents use most."""

        def by_use() -> pl.Series:
            uses = keys().unique(maintain_order=True).to_frame("key")
            uses = uses.join(self.wordings.usage, "key", "left", maintain_order="left")
            return uses.sort("uses", descending=True, nulls_last=True, maintain_order=True)["key"]

        return TermFinder(self.language, by_use, self._keep(name))

    def _keep(self, finder: str) -> Keep:
        return lambda name, rows: self._saved.get(f"{finder}-{name}", rows)

    @cached_property
    def spellings(self) -> tuple[pl.Series, pl.Series]:
        """Each key of the corpus, in order, and its term."""
        sides = (self.release.scan("corpus").select(key=f"key{side}", term=f"term{side}") for side in "12")
        rows = pl.concat(sides).unique("key").sort("key").collect()
        return rows["key"], rows["term"]

    def missing_terms(self, text: str) -> set[str]:
        """What the text defines, abbreviates or repeats, and the release lacks. Any text has other unknown words."""
        found = {self.language.key(each.term) for each in extract_terms([text], self.language)}
        entries = self.language.fold(found)
        return {key for key in found if key not in self.terms and entries.get(key, key) not in self.terms}


def _both_ways(pairs: pl.DataFrame) -> pl.DataFrame:
    return pl.concat(pairs.select(key=f"key{own}", other=f"key{other}") for own, other in ("12", "21"))


def _keys_of(lookup: Lookup) -> pl.Series:
    return pl.Series(list(lookup), dtype=pl.String)
