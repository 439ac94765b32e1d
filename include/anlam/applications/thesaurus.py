"""A release and the current models, arranged for look-up."""

from collections import defaultdict
from functools import cached_property

import polars as pl

from anlam.applications.finder import TermFinder
from anlam.applications.relations import Related, RelationIndex
from anlam.corpus.trust import at_least
from anlam.corpus.wordings import Wordings
from anlam.extraction.terms import extract_terms
from anlam.language import load_language, stop_words
from anlam.language.spelling import without_circumflex
from anlam.storage.models import Evaluated, promoted_models, read_pointer
from anlam.storage.output import Output
from anlam.storage.releases import release_name

STATUTORY, SET_PHRASE = 3, 20
"""Uses in the documents, from which a phrase counts as a term of the law, and as one whose words cannot change."""


class Thesaurus:
    def __init__(self, release: Output, language_code: str) -> None:
        self.release, self.language = release, load_language(language_code)
        self.wordings, self.stop_words = Wordings(release, language_code), stop_words(language_code)
        self.name = release_name(release.ref)
        self.guesses: dict[str, dict[str, str]] = {}
        """The synonyms that the models have given so far."""

    def read_all(self) -> None:
        """After this, nothing more is read from the store, and no call waits for an index."""
        for name in (name for name, value in vars(Thesaurus).items() if isinstance(value, cached_property)):
            if isinstance(part := getattr(self, name), TermFinder):
                part.build_indexes()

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

    @cached_property
    def expansions(self) -> dict[str, list[tuple[str, str, str]]]:
        """For each key: the key and spelling of each term to add, and the kind of their link."""
        found = defaultdict(list)
        for key, *expansion in self.wordings.expansions().select("key", "term_key", "term", "kind").iter_rows():
            found[key].append(tuple(expansion))
        return dict(found)

    @cached_property
    def replacements(self) -> dict[str, str]:
        return dict(self.wordings.replacements().select("key", "term").iter_rows())

    @cached_property
    def quotations(self) -> set[int]:
        return set(self.wordings.quotations.to_list())

    @cached_property
    def opposites(self) -> dict[str, set[str]]:
        """Every antonym, whatever its trust."""
        return _both_ways(self.wordings.pairs.filter(relation="antonym"))

    @cached_property
    def synonyms_of_opposed(self) -> dict[str, set[str]]:
        """Of the terms that have an antonym."""
        is_opposed = pl.any_horizontal(
            pl.col("key1", "key2").is_in(pl.Series(list(self.opposites), dtype=pl.String).implode())
        )
        return _both_ways(self.wordings.pairs.filter(is_opposed, at_least("medium"), relation="synonym"))

    @cached_property
    def contraries(self) -> dict[str, set[str]]:
        """The antonyms that are safe to act on, without the parties to a relation."""
        parties = set(self.wordings.glossary.filter(relation="party").select("key", "other_key").unpivot()["value"])
        antonyms = self.wordings.pairs.filter(at_least("medium"), relation="antonym")
        return _both_ways(antonyms.filter(~pl.all_horizontal(pl.col("key1", "key2").is_in(list(parties)))))

    @cached_property
    def opposed_terms(self) -> TermFinder:
        return self.finder(pl.Series(sorted(self.contraries), dtype=pl.String))

    @cached_property
    def terms(self) -> TermFinder:
        """Finds every term that the release knows, with a pair or without."""
        pairs, glossary = self.wordings.pairs, self.wordings.glossary
        listed = self.release.table("lexicon", ["key"])["key"]
        return self.finder(pl.concat([glossary["key"], listed, pairs["key1"], pairs["key2"], glossary["other_key"]]))

    @cached_property
    def listed_wordings(self) -> TermFinder:
        """Finds what a glossary leads from."""
        keys = [key for key, found in self.expansions.items() if found[0][2] != "synonym"]
        return TermFinder(self.language, pl.Series(keys, dtype=pl.String), any_word_inflects=True)

    @cached_property
    def preferred(self) -> set[str]:
        return set(self.wordings.glossary["key"].to_list())

    @cached_property
    def accented(self) -> dict[str, str]:
        """The words of preferred terms that have a circumflex, which few people type."""
        words = sorted({word for key in self.preferred for word in key.split()})
        return {bare: word for word in words if (bare := without_circumflex(word)) != word}

    @cached_property
    def statutory(self) -> set[str]:
        return set(self._preferred_or_used(STATUTORY).to_list())

    @cached_property
    def dated_terms(self) -> TermFinder:
        """Finds set phrases too, so that no word is replaced inside one: menkul kıymet."""
        return self.finder(
            pl.concat([pl.Series(list(self.replacements), dtype=pl.String), self._preferred_or_used(SET_PHRASE)])
        )

    def _preferred_or_used(self, times: int) -> pl.Series:
        return pl.concat([self.wordings.glossary["key"], self.wordings.usage.filter(pl.col("uses") >= times)["key"]])

    def finder(self, keys: pl.Series) -> TermFinder:
        """Of keys that look alike without their accents, it finds the one that the documents use most."""
        uses = keys.to_frame("key").join(self.wordings.usage, "key", "left", maintain_order="left")
        return TermFinder(
            self.language, uses.sort("uses", descending=True, nulls_last=True, maintain_order=True)["key"]
        )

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


def _both_ways(pairs: pl.DataFrame) -> dict[str, set[str]]:
    found = defaultdict(set)
    for first, second in pairs.select("key1", "key2").iter_rows():
        found[first].add(second)
        found[second].add(first)
    return dict(found)
