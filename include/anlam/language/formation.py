"""The rules of term formation: what two terms' shapes say of their meanings."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import permutations

from anlam.language.knowledge import Knowledge
from anlam.language.likeness import narrows, respelt, stems
from anlam.records import Relation


class Formation:
    def __init__(self, knowledge: Knowledge, is_term: Callable[[str], bool]) -> None:
        self.grammar, self.senses, self.is_term = knowledge.grammar, knowledge.senses, is_term
        self._heads = {form for kind in knowledge.profile.kinds.split() for form in self.grammar.head_forms(kind)}
        self._partners: dict[str, list[tuple[str, Relation]]] = defaultdict(list)
        self._add_partners(knowledge.profile.synonyms, "synonym")
        self._add_partners(knowledge.profile.antonyms, "antonym")
        self._swaps = cache(self._replacements)

    def _add_partners(self, groups: Iterable[Iterable[str]], relation: Relation) -> None:
        for word, other in (pair for group in groups for pair in permutations(group, 2)):
            self._partners[word].append((other, relation))

    def negated(self, key: str) -> Iterator[tuple[str, str]]:
        """The terms that differ from this one by a negating affix, each with the rule's name."""
        return ((other, rule) for other, rule in self.grammar.negations(key) if self.is_term(other))

    def swapped(self, key: str) -> Iterator[tuple[str, Relation]]:
        """The terms that differ from this one by one known synonym or antonym, itself of one word or two."""
        yield from ((other, relation) for other, relation in self._partners.get(key, ()) if self.is_term(other))
        words = key.split()
        for size in range(1, min(3, len(words))):
            for start in range(len(words) - size + 1):
                for replacement, relation in self._swaps(" ".join(words[start : start + size])):
                    if self.is_term(other := " ".join([*words[:start], replacement, *words[start + size :]])):
                        yield other, relation

    def _replacements(self, phrase: str) -> list[tuple[str, Relation]]:
        return [
            (form, relation)
            for stem, ending in self.grammar.analyses(phrase)
            for other, relation in self._partners.get(stem, ())
            for form in self.grammar.forms(other, ending)
        ]

    def same_head(self, cluster: Iterable[str]) -> Iterator[tuple[str, str]]:
        """The cluster's pairs, both ways round, that put different nouns before one head and so name kinds of it."""
        families = defaultdict(list)
        for key in cluster:
            modifier, _, head = key.rpartition(" ")
            if head in self._heads and self._is_common_noun(modifier) and not self._may_be_idiom(key):
                families[head].append(modifier)
        for head, modifiers in families.items():
            pairs = (pair for pair in permutations(modifiers, 2) if not self._alike(*pair))
            yield from ((f"{first} {head}", f"{second} {head}") for first, second in pairs)

    def _is_common_noun(self, key: str) -> bool:
        """Adjectives and names cut across the kinds: "current law" and "Swiss law" are no siblings of "tax law"."""
        place = self.senses.meaning(key)
        return place is not None and self.senses.synsets[place].pos == "n" and self.senses.spelling(key).islower()

    def _may_be_idiom(self, key: str) -> bool:
        """The wordnet has it, but not as a term of law, money or government: "tennis court"."""
        place = self.senses.meaning(key)
        return place is not None and self.senses.domains.get(place, "technical") == "technical"

    def _alike(self, key1: str, key2: str) -> bool:
        return (
            stems(key1) == stems(key2)
            or narrows(key1, key2)
            or respelt(key1, key2)
            or (key2, "synonym") in self._partners.get(key1, ())
            or "synonym" in self.senses.relations(key1, key2)
        )
