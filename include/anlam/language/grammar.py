"""How a language forms its terms, as far as the offline labeller's rules need to know."""

from abc import ABC, abstractmethod
from collections.abc import Iterator


class Grammar(ABC):
    """Its methods guess freely: a form counts only if the lexicon or the wordnet has it."""

    head_endings: tuple[str, ...] = ("",)
    """The endings that a compound's head has in a dictionary."""
    endings: frozenset[str] = frozenset()
    """Every spelling of every chain of inflections, for a search box."""

    def stems(self, word: str) -> set[str]:
        """The shapes that a term's last word takes before one of the `endings`."""
        return {word}

    @abstractmethod
    def analyses(self, word: str) -> Iterator[tuple[str, str]]:
        """Each stem that the word may be a form of, and a name for its ending. First the word itself, with ""."""

    @abstractmethod
    def forms(self, stem: str, ending: str) -> Iterator[str]:
        """The reverse of `analyses`."""

    @abstractmethod
    def negations(self, key: str) -> Iterator[tuple[str, str]]:
        """Each key that differs from this one by a negating affix, put on or taken off, and the rule's name."""

    def head_forms(self, noun: str) -> Iterator[str]:
        return (form for ending in self.head_endings for form in self.forms(noun, ending))

    def inflects(self, key1: str, key2: str) -> bool:
        """Whether they differ only in how their last word is inflected."""
        return not {stem for stem, _ in self.analyses(key1)}.isdisjoint(stem for stem, _ in self.analyses(key2))
