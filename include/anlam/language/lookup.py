"""What a wordnet says of a term, kept to the senses and the families that can be trusted."""

from collections.abc import Container, Iterator
from functools import cache

from anlam.language.formation import narrows, neighbours, skeleton
from anlam.language.knowledge import Knowledge
from anlam.records import Relation

SENSE_LEAD = 1.5  # how much likelier than the next a sense must be
MAX_SYNSET = 6  # a larger one gathers words that are merely alike


class Lookup:
    def __init__(self, knowledge: Knowledge, lexicon: Container[str]) -> None:
        self.senses, self.grammar, self.lexicon = knowledge.senses, knowledge.grammar, lexicon
        self.synsets = self.senses.synsets
        self._names, self._family = cache(self._trusted_names), cache(self._kinds)

    def related(self, key: str) -> Iterator[tuple[str, Relation]]:
        place = self.senses.meaning(key, SENSE_LEAD)
        if place is None or key not in self._names(place):
            return
        synset = self.synsets[place]
        if len(synset.terms) <= MAX_SYNSET:
            yield from ((other, "synonym") for other in self._names(place) if not narrows(key, other))
        for term, other, opposite in synset.antonyms:
            if self.senses.key(term) == key and self.senses.key(other) in self._names(opposite):
                yield self.senses.key(other), "antonym"
        for hypernym in synset.hypernyms:
            siblings = self._family(hypernym).get(key, ())
            yield from ((other, "co-hyponym") for other in siblings if not narrows(key, other))

    def _trusted_names(self, place: int) -> list[str]:
        """The keys that mean this synset above all, without variant spellings that the lexicon lacks."""
        keys = [self.senses.key(term) for term in self.synsets[place].terms]
        first = {skeleton(key): key for key in sorted(reversed(keys), key=self.lexicon.__contains__)}
        spellings = (key for key in keys if key in self.lexicon or key in first.values())
        return [key for key in spellings if self.senses.meaning(key, SENSE_LEAD) == place]

    def _kinds(self, hypernym: int) -> dict[str, list[str]]:
        genus = [self.senses.key(term) for term in self.synsets[hypernym].terms]
        places = (place for place in self.senses.hyponyms[hypernym] if self._is_kind(place, genus))
        return neighbours(names[0] for place in places if (names := self._names(place)))

    def _is_kind(self, place: int, genus: list[str]) -> bool:
        synset = self.synsets[place]
        text = (
            self.senses.language.lower(synset.terms[0] + " , " + synset.text.partition("\n")[0]) if synset.terms else ""
        )
        return any(f" {name}" in text for name in genus)
