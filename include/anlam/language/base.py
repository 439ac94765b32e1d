"""How a language spells, inflects and introduces its terms."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple


class Found(NamedTuple):
    """A term found in documents. An abbreviation carries its expansion, which is itself found as a term."""

    term: str
    origin: Literal["definition", "abbreviation", "expansion", "phrase"]
    expansion: str = ""


class Occurrence(NamedTuple):
    key: str
    start: int
    end: int


class Language(ABC):
    code: str
    name: str
    foreign_spelling: str
    """A pattern that is found in the keys of foreign terms, for the statistics."""

    @abstractmethod
    def lower(self, text: str) -> str: ...

    def upper(self, text: str) -> str:
        return text.upper()

    @abstractmethod
    def tidy(self, raw: str) -> str:
        """The term without the debris of typing and tokenising, in its own letter case."""

    def key(self, raw: str) -> str:
        """What decides a term's identity."""
        return self.lower(self.tidy(raw))

    @abstractmethod
    def fault(self, key: str) -> str | None:
        """Why this is no term, if it is none."""

    @abstractmethod
    def natural_spelling(self, spellings: Sequence[str]) -> str:
        """How the corpus shows a key, given every tidy spelling that it was seen in."""

    def entry_spelling(self, entry: str, spellings: Sequence[str]) -> str:
        """How the corpus shows an entry of `fold`, given the tidy spellings of its forms and of itself."""
        return self.natural_spelling([self._respell(entry, spelling) for spelling in spellings] or [entry])

    def _respell(self, entry: str, spelling: str) -> str:
        """The entry with the capitals of one of its forms, as far as the two agree."""
        typed = self.lower(spelling)
        shared = next(size for size in range(len(entry), -1, -1) if typed.startswith(entry[:size]))
        respelt = self.upper(entry) if spelling.isupper() else spelling[:shared] + entry[shared:]
        return respelt if self.lower(respelt) == entry else entry

    @abstractmethod
    def fold(self, keys: Collection[str]) -> dict[str, str]:
        """Maps each key that is an inflected form to the key of its entry. Other keys are left out."""

    def word_classes(self, key: str) -> set[Literal["verb", "other"]]:
        """What the key can be as a dictionary's headword. Nothing, if it is a piece of a sentence."""
        return {"verb", "other"}

    @abstractmethod
    def extract(self, documents: Iterable[str]) -> list[Found]: ...

    @abstractmethod
    def occurrences(self, text: str, keys: Collection[str]) -> Iterator[Occurrence]:
        """Where the text uses these terms, inflected or not: longest first, with no overlaps, in order."""
