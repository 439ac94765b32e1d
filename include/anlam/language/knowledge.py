"""What is known of a language's meanings without asking an LLM."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from anlam.records import Domain, Relation


class Knowledge(ABC):
    credit: str
    """The wordnet's name, makers and licence, for the data card."""

    @abstractmethod
    def starter_terms(self) -> list[str]: ...

    @abstractmethod
    def starter_text(self) -> str: ...

    @abstractmethod
    def wordnet_pairs(self) -> Iterator[tuple[str, str, Relation]]:
        """The wordnet's synonym and antonym pairs, in natural spelling."""

    @abstractmethod
    def relations(self, key1: str, key2: str) -> set[Relation]:
        """What the wordnet says of a pair. A wordnet is incomplete, so an empty set proves nothing."""

    @abstractmethod
    def domain(self, key: str) -> Domain: ...
