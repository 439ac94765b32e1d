"""What a wordnet says of a term, kept to the senses and the families that can be trusted."""

from collections.abc import Container, Iterable
from functools import cache
from zlib import crc32

from anlam.knowledge.base import KnowledgeBase
from anlam.knowledge.senses import SPECIALITIES
from anlam.language.likeness import narrows, respelt, skeleton

SENSE_LEAD = 1.5  # how much likelier than the next a sense must be
MAX_LINKS = 7  # a synset with more is a broad meaning, which each of its words covers only in part
REACH = 20  # a term gets up to twice this many co-hyponyms from one family


class Lookup:
    def __init__(self, knowledge: KnowledgeBase, lexicon: Container[str]) -> None:
        self.senses, self.grammar, self.lexicon = knowledge.senses, knowledge.grammar, lexicon
        self.synsets, self.meanings = self.senses.synsets, knowledge.meanings
        self._crisp = frozenset(knowledge.meanings.families)
        self._genera = self._crisp.union(knowledge.meanings.kinds.split())
        self._names, self._family = cache(self._trusted_names), cache(self._kinds)

    def synonyms(self, key: str) -> list[str]:
        place = self._place(key)
        return [] if place is None else [other for other in self._names(place) if self._exchange(place, key, other)]

    def antonyms(self, key: str) -> list[str]:
        place = self._place(key)
        if place is None or not (other := self._opposite(place)):
            return []
        return [other] if self._opposite(self.synsets[place].antonyms[0][2]) == key else []

    def co_hyponyms(self, key: str) -> list[str]:
        place = self._place(key)
        parents = () if place is None else self.synsets[place].hypernyms
        genera = (*parents, *(above for parent in parents for above in self.synsets[parent].hypernyms))
        return [other for genus in genera for other in self._family(genus).get(key, ()) if not narrows(key, other)]

    def _place(self, key: str) -> int | None:
        place = self.senses.meaning(key, SENSE_LEAD)
        return place if place is not None and key in self._names(place) else None

    def _trusted_names(self, place: int) -> list[str]:
        """The keys that mean this synset above all, without the variant spellings that the lexicon lacks."""
        keys = [self.senses.key(term) for term in self.synsets[place].terms]
        skeletons = [skeleton(key) for key in keys]
        spellings = (key for at, key in enumerate(keys) if key in self.lexicon or skeletons[at] not in skeletons[:at])
        return [key for key in spellings if self.senses.meaning(key, SENSE_LEAD) == place]

    def _exchange(self, place: int, *pair: str) -> bool:
        synset = self.synsets[place]
        if (
            synset.pos == "v"
            or len(synset.terms) > self.meanings.max_specialist_synset
            or narrows(*pair)
            or respelt(*pair)
        ):
            return False
        if all(self.senses.spelling(key).istitle() for key in pair):  # often a name and its translation
            return False
        if self.senses.domains.get(place) in SPECIALITIES and all(map(self.senses.unambiguous, pair)):
            return True
        narrow = len(synset.terms) <= self.meanings.max_synset and synset.links <= MAX_LINKS
        return narrow and all(self.senses.rank(key, place) == 1 for key in pair)

    def _opposite(self, place: int) -> str | None:
        """The first name of the one synset that this is opposed to. Other names stray too far to be opposites."""
        synset = self.synsets[place]
        if len({opposite for _, _, opposite in synset.antonyms}) != 1:
            return None
        opposite = synset.antonyms[0][2]
        key, other = self._principal(place), self._principal(opposite)
        negations = {negation for negation, _ in self.grammar.negations(key) if negation in self.senses}
        usable = key in self._names(place) and synset.pos == self.synsets[opposite].pos
        return other if usable and (other in negations or not negations) else None

    def _principal(self, place: int) -> str:
        return self.senses.key(self.synsets[place].terms[0])

    def _kinds(self, genus: int) -> dict[str, list[str]]:
        """Siblings under a vague hypernym, such as "state" or "act", share nothing: it must be a listed one."""
        names = self._names(genus)
        if not names or self._principal(genus) not in self._genera:
            return {}
        forms = {form for name in names for form in self.grammar.head_forms(name)}
        # A kind that has kinds of its own often covers its siblings too, so those stand in for it.
        below = self.senses.hyponyms
        leaves = (leaf for child in below[genus] for leaf in below.get(child, [child]) if leaf not in below)
        crisp = self._principal(genus) in self._crisp
        kinds = {name for leaf in leaves if (name := self._confirmed(leaf, forms, crisp))}
        # Before a bare head stands an adjective, which draws a class across the named kinds.
        classes = {name for name in kinds if name.rpartition(" ")[2] in names}
        return _neighbours(classes) | _neighbours(kinds - classes)

    def _confirmed(self, place: int, genus: set[str], by_definition: bool) -> str | None:
        """The synset's name, if that or its definition repeats the hypernym that it is filed under."""
        words = (name for name in self._names(place) if len(name) > 2)  # not symbols
        name = max(words, key=self.lexicon.__contains__, default=None)
        definition = self.senses.language.lower(self.synsets[place].definition) if by_definition else ""
        text = f" {name} {definition} ".replace(",", " ").replace(";", " ")
        return name if name not in genus and any(f" {form} " in text for form in genus) else None


def _neighbours(family: Iterable[str]) -> dict[str, list[str]]:
    """Each member's co-hyponyms. They are its neighbours on a ring, so that both terms of a pair name each other."""
    ring = sorted(set(family), key=lambda member: (crc32(member.encode()), member))
    steps = range(-REACH, REACH + 1)
    return {key: sorted({ring[(place + step) % len(ring)] for step in steps} - {key}) for place, key in enumerate(ring)}
