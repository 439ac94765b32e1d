"""A language given as word lists and a few rules, from which spelling, folding, matching and extraction follow."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from anlam.language import casing, matching, spelling
from anlam.language.matching import Occurrence

if TYPE_CHECKING:
    import polars as pl


WordType = Literal["common", "name", "abbreviation", "unknown"]
STEM_LETTERS = 5


class Definition(NamedTuple):
    term: str
    expansion: str = ""  # when the term is an abbreviation, and the document only spells it out


class PhraseShapes(NamedTuple):
    """Noun phrases, in the letters of `RuleLanguage.tag`. `x` is no part of one; all `&` words count as one binder."""

    modifiers: str  # may stand before a phrase's last word
    heads: str  # may end a phrase
    binders: str  # before a phrase, these suggest that it is part of something longer
    pattern: str  # a regex over a phrase's tags, then `|`, then the next word's tag


VerbRole = Literal["affirms", "denies", "supposes", "refrains"]
"""The last is a negative within a promise: agrees not to use."""


class RuleLanguage(ABC):
    code: str
    name: str
    words: Mapping[str, frozenset[str]]  # conjunctions, minor_words, name_heads, likely_name_heads, units
    foreign_spelling: str
    """A pattern that is found in the keys of foreign terms, for the statistics."""
    characters: Mapping[int, str] = spelling.translation({})
    shapes: PhraseShapes

    @abstractmethod
    def lower(self, text: str) -> str: ...

    def upper(self, text: str) -> str:
        return text.upper()

    def entry_spelling(self, entry: str, spellings: Sequence[str]) -> str:
        """How the corpus shows an entry of `fold`, given the tidy spellings of its forms and of itself."""
        return self.natural_spelling([self._respell(entry, spelling) for spelling in spellings] or [entry])

    def _respell(self, entry: str, spelling: str) -> str:
        """The entry with the capitals of one of its forms, as far as the two agree."""
        typed = self.lower(spelling)
        shared = next(size for size in range(len(entry), -1, -1) if typed.startswith(entry[:size]))
        respelt = self.upper(entry) if spelling.isupper() else spelling[:shared] + entry[shared:]
        return respelt if self.lower(respelt) == entry else entry

    def word_classes(self, key: str) -> set[Literal["verb", "other"]]:
        """What the key can be as a dictionary's headword. Nothing, if it is a piece of a sentence."""
        return {"verb", "other"}

    @abstractmethod
    def word_type(self, word: str) -> WordType: ...

    def knows(self, word: str) -> bool:
        return self.word_type(self.key(word)) != "unknown"

    @abstractmethod
    def head_forms(self, word: str, in_phrase: bool) -> Iterable[str]:
        """What a key could end in, if this word is an inflection of its end; the closest first."""

    @abstractmethod
    def tag(self, word: str) -> str: ...

    @abstractmethod
    def entry(self, key: str) -> str:
        """The key's base form, whichever other keys there are."""

    @abstractmethod
    def without_case(self, key: str) -> str:
        """The key as it would stand outside its sentence. A plural stays plural."""

    @abstractmethod
    def definitions(self, documents: "pl.Series") -> Iterable[Definition]: ...

    def tidy(self, raw: str) -> str:
        return spelling.tidy(raw, self.characters)

    def key(self, raw: str) -> str:
        """What decides a term's identity."""
        key = self.lower(tidy := self.tidy(raw))
        return key if len(key) == len(tidy) else self.key(key)  # lowering joined or split letters: tidy them again

    def fault(self, key: str) -> str | None:
        """Why this is no term, if it is none."""
        return spelling.fault(key, self.words["conjunctions"])

    def natural_spelling(self, spellings: Sequence[str]) -> str:
        return casing.natural_spelling(spellings, self)

    def fold(self, keys: Collection[str]) -> dict[str, str]:
        """Maps each key that is an inflected form to the key of its entry."""
        return {key: entry for key in keys if (entry := self.entry(key)) != key}

    def occurrences(self, text: str, keys: Collection[str]) -> Iterator[Occurrence]:
        @cache
        def forms(typed: str, in_phrase: bool) -> tuple[str, ...]:
            return (word := self.key(typed)), *self.head_forms(word, in_phrase)

        return matching.occurrences(text, keys, self.key, forms, (), None)

    def guessed_forms(self, word: str, in_phrase: bool, is_query: bool) -> Iterable[str]:
        """Beyond `head_forms`: for words that the rules do not know, and in a query for looser kin too."""
        return ()

    def inflect_like(self, written: str, key: str, term: str) -> str | None:
        """The term with the endings that `written`, a form of `key`, has. None unless that is certain."""
        return term if written == key else None

    def stem(self, word: str) -> str:
        """What the words of one family share, to tell what two statements have in common."""
        return min([word, *self.head_forms(word, True)], key=len)[:STEM_LETTERS]

    def verb(self, word: str) -> VerbRole | None:
        """What the word does, if it can close a clause."""
        return None
