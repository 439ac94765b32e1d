"""What is known of a language's meanings without asking an LLM."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path

from anlam.knowledge.meanings import read_meanings
from anlam.knowledge.senses import SPECIALITIES, Senses
from anlam.language import load_language
from anlam.language.grammar import Grammar
from anlam.language.likeness import skeleton
from anlam.language.wordnet import packaged_wordnet, read_synsets, read_wordnet_pairs
from anlam.records import Domain, Relation

LISTED_WEIGHT = 2  # a word that the meanings lists says more than one that only the wordnet files
HEAD_WEIGHT = 1.5
MIN_BEGINNING = 5  # a listed word this long also speaks for the words that begin with it


class KnowledgeBase:
    def __init__(self, code: str, grammar: Grammar, meanings: Path) -> None:
        self.code, self.grammar, self.meanings = code, grammar, read_meanings(meanings)
        self.credit = self.meanings.credit
        """The wordnet's name, makers and licence, for the data card."""
        self._listed = {word: domain for domain, field in self.meanings.domains.items() for word in field.words.split()}
        self._vote = cache(self._word_domain)

    @cached_property
    def senses(self) -> Senses:
        return Senses(read_synsets(packaged_wordnet(self.meanings.wordnet)), load_language(self.code), self.meanings)

    def starter_terms(self) -> list[str]:
        """The wordnet's terms of law, money, government and technology, the words built on them, and the rules' own."""
        senses, synsets = self.senses, self.senses.synsets
        listed = {word for group in (*self.meanings.synonyms, *self.meanings.antonyms) for word in group}
        terms = {word for word in listed if word in senses}
        for place in filter(self._is_starter, range(len(synsets))):
            own = tuple(term for term in synsets[place].terms if senses.meaning(senses.key(term)) == place)
            derived = (synsets[other] for other in synsets[place].derived if synsets[other].pos in "na")
            terms.update(own, (term for synset in derived for term in synset.terms if term.startswith(own)))
        return sorted(terms)

    def _is_starter(self, place: int) -> bool:
        """A wordnet files only some terms under their domain, so a telling word in the definition counts too."""
        synset = self.senses.synsets[place]
        if synset.pos not in "na" or not any(map(str.islower, synset.terms)):
            return False
        words = re.findall(r"\w+", self.senses.language.lower(f"{synset.terms[0]} {synset.definition}"))
        return place in self.senses.domains or any(self._listed.get(word) in SPECIALITIES for word in words)

    def starter_text(self) -> str:
        """The wordnet's definitions and examples, one a line."""
        return "".join(f"{synset.text}\n" for synset in self.senses.synsets)

    def words(self) -> set[str]:
        """Those of the wordnet's terms, without names."""
        terms = (term for synset in self.senses.synsets if not synset.is_name for term in synset.terms)
        return set(self.senses.language.lower(" ".join(terms)).split())

    def wordnet_pairs(self) -> Iterator[tuple[str, str, Relation]]:
        """The wordnet's synonym and antonym pairs, in natural spelling, each both ways round."""
        return read_wordnet_pairs(packaged_wordnet(self.meanings.wordnet))

    def relations(self, key1: str, key2: str) -> set[Relation]:
        """What the wordnet says of a pair. A wordnet is incomplete, so an empty set proves nothing."""
        return self.senses.relations(key1, key2)

    def domain(self, key: str) -> Domain:
        """The domain of the term's likeliest sense, or else the one that its words vote for."""
        if domain := self._listed_domain(key) or self._filed(key):
            return domain
        votes: dict[Domain, float] = {}
        words = key.split()
        for position, word in enumerate(words, start=1):
            if vote := self._vote(word):
                domain, weight = vote
                votes[domain] = votes.get(domain, 0) + weight * (HEAD_WEIGHT if position == len(words) else 1)
        return max(votes, key=votes.__getitem__, default="general")

    def _word_domain(self, word: str) -> tuple[Domain, float] | None:
        stems = [stem for stem, _ in self.grammar.analyses(word)]
        beginnings = (word[:size] for size in range(len(word) - 1, MIN_BEGINNING - 1, -1))
        if domain := next(filter(None, map(self._listed_domain, [*stems, *beginnings])), None):
            return domain, LISTED_WEIGHT
        # Within a phrase, a word of several senses may have any of them.
        stem = next((stem for stem in stems if stem in self.senses), None)
        domain = self._filed(stem) if stem and self.senses.unambiguous(stem) else None
        return (domain, 1) if domain else None

    def _listed_domain(self, word: str) -> Domain | None:
        return self._listed.get(word) or self._listed.get(skeleton(word))

    def _filed(self, key: str) -> Domain | None:
        place = self.senses.meaning(key)
        return None if place is None else self.senses.domains.get(place)
