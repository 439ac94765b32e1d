"""A wordnet, indexed by key."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from anlam.knowledge.meanings import Meanings
from anlam.language.rules import RuleLanguage
from anlam.language.wordnet import Synset
from anlam.records import Domain, Relation

SPECIALITIES: tuple[Domain, ...] = ("legal", "financial")
SPECIALITY_BONUS = 3


class Senses:
    def __init__(self, synsets: list[Synset], language: RuleLanguage, meanings: Meanings) -> None:
        self.synsets, self.language, self.meanings = synsets, language, meanings
        self._of: dict[str, tuple[int, ...]] = {}
        for place, synset in enumerate(synsets):
            for term in synset.terms:
                key = self.key(term)
                self._of[key] = (*self._of.get(key, ()), place)

    def __contains__(self, key: str) -> bool:
        return key in self._of

    def key(self, term: str) -> str:
        # Plain words need no tidying, which would be most of the time that loading takes.
        return self.language.lower(term) if term.replace(" ", "").isalpha() else self.language.key(term)

    def spelling(self, key: str) -> str:
        terms = (term for place in self._of[key] for term in self.synsets[place].terms if self.key(term) == key)
        return max(terms)  # lower case sorts last

    def relations(self, key1: str, key2: str) -> set[Relation]:
        found: set[Relation] = set()
        if key1 != key2 and key1 in self._of and key2 in self._of:
            for place1 in self._of[key1]:
                for place2 in self._of[key2]:
                    if relation := self._relation(place1, place2):
                        found.add(relation)
        return found

    def _relation(self, place1: int, place2: int) -> Relation | None:
        first, second = self.synsets[place1], self.synsets[place2]
        if place1 == place2:
            return "synonym"
        if first.antonyms and any(place == place2 for _, _, place in first.antonyms):
            return "antonym"
        return None if set(first.hypernyms).isdisjoint(second.hypernyms) else "co-hyponym"

    def meaning(self, key: str, lead: float = 1) -> int | None:
        """The synset that a legal lexicon most likely means, if it is at least `lead` times as likely as the next."""
        places = self._of.get(key, ())
        if len(places) < 2:
            return places[0] if places else None
        weights = sorted((self._weight(key, place), -place) for place in set(places))
        return -weights[-1][1] if len(weights) == 1 or weights[-1][0] >= lead * weights[-2][0] else None

    def unambiguous(self, key: str) -> bool:
        return len(set(self._of[key])) == 1

    def rank(self, key: str, place: int) -> int:
        """1 for the key's commonest sense, and for every sense where the wordnet does not say."""
        synset = self.synsets[place]
        ranks = (rank for term, rank in zip(synset.terms, synset.ranks, strict=True) if self.key(term) == key)
        return max(1, min(ranks)) if self.meanings.ranked_senses else 1

    def _weight(self, key: str, place: int) -> float:
        bonus = SPECIALITY_BONUS if self.domains.get(place) in SPECIALITIES else 1
        return bonus * (1 + self.synsets[place].links) ** 0.5 / self.rank(key, place)

    @cached_property
    def hyponyms(self) -> dict[int, list[int]]:
        below = defaultdict(list)
        for place, synset in enumerate(self.synsets):
            for hypernym in synset.hypernyms:
                below[hypernym].append(place)
        return dict(below)

    @cached_property
    def domains(self) -> dict[int, Domain]:
        """Each synset filed under one of a domain's topics, or descended from one of its roots."""
        marks = {id_: domain for domain, field in self.meanings.domains.items() for id_ in field.synsets}
        roots = {place: marks[synset.id] for place, synset in enumerate(self.synsets) if synset.id in marks}
        found: dict[int, Domain] = {}
        for domain in reversed(self.meanings.domains):  # the first listed has the last word
            own = {place for place in roots if roots[place] == domain}
            found |= dict.fromkeys(self.descendants(own), domain)
            found |= {place: domain for place, synset in enumerate(self.synsets) if not own.isdisjoint(synset.topics)}
        return found

    def descendants(self, places: Iterable[int]) -> set[int]:
        """These synsets, and all below them."""
        found, level = set[int](), set(places)
        while level:
            found |= level
            level = {hyponym for place in level for hyponym in self.hyponyms.get(place, ())} - found
        return found
