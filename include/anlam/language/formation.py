"""The rules of term formation: what two terms' shapes say of their meanings."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import permutations
from unicodedata import normalize
from zlib import crc32

from anlam.language.knowledge import Knowledge
from anlam.records import Relation

REACH = 15  # a term gets up to twice this many co-hyponyms from one family
MAX_MODIFIERS = 2  # longer phrases are often two terms run together
STEM_LETTERS = 4  # words that begin alike this far are taken for forms of one word
_VARIABLE = dict.fromkeys(map(ord, "\u0302\u0307 -.'"))


def skeleton(key: str) -> str:
    """What the variant spellings of a term share: no circumflex or dot, space or hyphen."""
    return normalize("NFD", key).translate(_VARIABLE)


def respelt(key1: str, key2: str) -> bool:
    """Whether they are at most one letter apart, as two spellings of a loanword are."""
    return not _shortened(skeleton(key1)).isdisjoint(_shortened(skeleton(key2)))


def _shortened(text: str) -> set[str]:
    return {text[:at] + text[at + 1 :] for at in range(len(text) + 1)}


def narrows(key1: str, key2: str) -> bool:
    """Whether one term is the other with words added, and so a kind of it or a longer name for it."""
    stems1, stems2 = _stems(key1), _stems(key2)
    return len(stems1) != len(stems2) and (stems1 < stems2 or stems2 < stems1)


def _stems(key: str) -> set[str]:
    return {skeleton(word[:STEM_LETTERS]) for word in key.split()}


def neighbours(family: Iterable[str]) -> dict[str, list[str]]:
    """Each member's co-hyponyms. They are its neighbours on a ring, so that both terms of a pair name each other."""
    ring = sorted(set(family), key=lambda member: (crc32(member.encode()), member))
    steps = range(-REACH, REACH + 1)
    return {key: sorted({ring[(place + step) % len(ring)] for step in steps} - {key}) for place, key in enumerate(ring)}


class Formation:
    def __init__(self, knowledge: Knowledge, is_term: Callable[[str], bool]) -> None:
        self.grammar, self.senses, self.is_term = knowledge.grammar, knowledge.senses, is_term
        self._kinds = frozenset(knowledge.profile.kinds.split())
        self._partners: dict[str, list[tuple[str, Relation]]] = defaultdict(list)
        self._add_partners(knowledge.profile.synonyms, "synonym")
        self._add_partners(knowledge.profile.antonyms, "antonym")
        self._swaps, self._is_kind, self._is_word = cache(self._replacements), cache(self._listed), cache(self._known)

    def _add_partners(self, groups: Iterable[Iterable[str]], relation: Relation) -> None:
        for word, other in (pair for group in groups for pair in permutations(group, 2)):
            self._partners[word].append((other, relation))

    def negated(self, key: str) -> Iterator[tuple[str, str]]:
        """The terms that differ from this one by a negating affix, each with the rule's name."""
        return ((other, rule) for other, rule in self.grammar.negations(key) if self.is_term(other))

    def swapped(self, key: str) -> Iterator[tuple[str, Relation]]:
        """The terms that differ from this one by one known synonym or antonym, itself of one word or two."""
        words = key.split()
        for start in range(len(words)):
            for end in range(start + 1, min(start + 2, len(words)) + 1):
                for replacement, relation in self._swaps(" ".join(words[start:end])):
                    if self.is_term(other := " ".join([*words[:start], replacement, *words[end:]])):
                        yield other, relation

    def same_head(self, cluster: Iterable[str]) -> Iterator[tuple[str, str]]:
        """The cluster's pairs, both ways round, that have one shape and so name kinds of one thing."""
        families = defaultdict(list)
        for key in cluster:
            modifiers, head = self.grammar.compound(key) or ([], "")
            if self._is_kind(head) and len(modifiers) <= MAX_MODIFIERS and all(map(self._is_word, modifiers)):
                families[len(modifiers), head].append(key)
        for family in families.values():
            for key, others in neighbours(family).items():
                yield from ((key, other) for other in others if self._distinct(key, other))

    def _distinct(self, key1: str, key2: str) -> bool:
        """Whether each has a modifier that the other lacks, and has no synonym of."""
        modifiers1, modifiers2 = key1.split()[:-1], key2.split()[:-1]
        return not self._covers(modifiers1, modifiers2) and not self._covers(modifiers2, modifiers1)

    def _covers(self, words: list[str], others: list[str]) -> bool:
        return all(any(self._alike(word, other) for word in words) for other in others)

    def _alike(self, word: str, other: str) -> bool:
        return (
            _stems(word) == _stems(other)
            or respelt(word, other)
            or (other, "synonym") in self._swaps(word)
            or "synonym" in self.senses.relations(word, other)
        )

    def _replacements(self, phrase: str) -> list[tuple[str, Relation]]:
        return [
            (form, relation)
            for stem, ending in self.grammar.analyses(phrase)
            for other, relation in self._partners.get(stem, ())
            for form in self.grammar.forms(other, ending)
        ]

    def _listed(self, head: str) -> bool:
        analyses = self.grammar.analyses(head)
        return any(stem in self._kinds and ending in self.grammar.head_endings for stem, ending in analyses)

    def _known(self, word: str) -> bool:
        return any(stem in self.senses for stem, _ in self.grammar.analyses(word))
