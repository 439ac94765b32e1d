"""How a language forms its terms, as far as the offline labeller's rules need to know."""

from abc import ABC, abstractmethod
from collections.abc import Iterator


class Grammar(ABC):
    """Its methods guess freely: a form counts only if the lexicon or the wordnet has it."""

    head_endings: tuple[str, ...] = ("",)
    """The endings that a compound's head has in a dictionary."""

    @abstractmethod
    def analyses(self, word: str) -> Iterator[tuple[str, str]]:
        """Each stem that the word may be a form of, and a name for its ending. First the word itself, with ""."""

    @abstractmethod
    def forms(self, stem: str, ending: str) -> Iterator[str]:
        """The reverse of `analyses`."""

    @abstractmethod
    def negations(self, key: str) -> Iterator[tuple[str, str]]:
        """Each key that differs from this one by a negating affix, put on or taken off, and the rule's name."""

    @abstractmethod
    def compound(self, key: str) -> tuple[list[str], str] | None:
        """The modifiers and the head of a plain noun compound; None for any other phrase."""
