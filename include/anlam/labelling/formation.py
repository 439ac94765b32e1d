"""The rules of term formation: what two terms' shapes say of their meanings."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import permutations

from anlam.knowledge.base import KnowledgeBase
from anlam.language.grammar import Grammar
from anlam.language.likeness import narrows, respelt, stems

Partners = Callable[[str], Iterable[str]]


def listed_partners(groups: Iterable[Sequence[str]]) -> Partners:
    partners = defaultdict(list)
    for word, other in (pair for group in groups for pair in permutations(group, 2)):
        partners[word].append(other)
    return lambda word: partners.get(word, ())


@lru_cache  # each kind of swap asks about the same words in turn
def _analyses(grammar: Grammar, phrase: str) -> list[tuple[str, str]]:
    return list(grammar.analyses(phrase))


class Swaps:
    """Exchanges one word of a term, or two, for a synonym or an antonym, inflected alike."""

    def __init__(self, grammar: Grammar, partners: Partners) -> None:
        self.grammar, self.partners = grammar, partners
        self._replacements = cache(self._inflected_partners)

    def of(self, key: str) -> Iterator[str]:
        yield from self.partners(key)
        yield from self.within(key)

    def within(self, key: str) -> Iterator[str]:
        words = key.split()
        for size in range(1, min(3, len(words))):
            for start in range(len(words) - size + 1):
                for replacement in self._replacements(" ".join(words[start : start + size])):
                    yield " ".join([*words[:start], replacement, *words[start + size :]])

    def _inflected_partners(self, phrase: str) -> list[str]:
        return [
            form
            for stem, ending in _analyses(self.grammar, phrase)
            for other in self.partners(stem)
            for form in self.grammar.forms(other, ending)
        ]


class Compounds:
    def __init__(self, knowledge: KnowledgeBase) -> None:
        self.senses, self._synonyms = knowledge.senses, listed_partners(knowledge.meanings.synonyms)
        self._heads = {form for kind in knowledge.meanings.kinds.split() for form in knowledge.grammar.head_forms(kind)}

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
        return place is not None and self.senses.synsets[place].pos == "n" and not self.senses.synsets[place].is_name

    def _may_be_idiom(self, key: str) -> bool:
        """The wordnet has it, but not as a term of law, money or government: "tennis court"."""
        place = self.senses.meaning(key)
        return place is not None and self.senses.domains.get(place, "technical") == "technical"

    def _alike(self, key1: str, key2: str) -> bool:
        return (
            stems(key1) == stems(key2)
            or narrows(key1, key2)
            or respelt(key1, key2)
            or key2 in self._synonyms(key1)
            or "synonym" in self.senses.relations(key1, key2)
        )
