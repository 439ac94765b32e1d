import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING
from unicodedata import normalize

from anlam.language.rules import Definition, PhraseShapes, RuleLanguage, WordType
from anlam.language.wordlists import read_word_lists

if TYPE_CHECKING:
    import polars as pl

WORDS = read_word_lists(Path(__file__).with_name("words.toml"))
_IRREGULAR = dict(pair.split() for pair in WORDS["irregular_plurals"])
_PLURAL_ENDINGS = [("s", ""), ("ies", "y"), ("es", ""), ("ves", "f"), ("ves", "fe"), ("men", "man")]

_QUOTED = r"""["']([^\W_][^"\n]{0,70}?),?["']"""
_MEANS = "(?:means?|shall mean|includes|refers to|(?:has|shall have) the (?:same )?meaning)"
_DEFINED = re.compile(
    rf'(?<!\w){_QUOTED}(?=(?: (?:or|and) "[^"]{{1,70}}")?(?:,[^",]{{1,80}},| \([^()]{{1,40}}\))? {_MEANS}\b)'
    rf"|(?:\((?:each |together,? |collectively,? |hereinafter )?|referred to as )(?:the |an? )?{_QUOTED}"
)
_ARTICLE = re.compile("(?i)^(?:the|this|an?) ")


class English(RuleLanguage):
    code = "en"
    name = "English"
    foreign_spelling = "[à-ÿ]"
    words = WORDS
    # n: noun; s: plural noun; a: adjective; &: a conjunction, or a word that a verb follows
    shapes = PhraseShapes(modifiers="an", heads="ns", binders="an&", pattern=r"a{0,2}n*(?:s\|.|n\|[^ns])")

    @cached_property
    def _wordnet(self) -> dict[str, set[str]]:
        """What each key can be: the wordnet's parts of speech, `name` or `abbreviation`."""
        from anlam.language.wordnet import packaged_wordnet, read_synsets

        kinds = defaultdict(set)
        for synset in read_synsets(packaged_wordnet("english_wordnet_version_31.xml")):
            for term in synset.terms:
                kind = synset.pos if term.islower() else "abbreviation" if term.isupper() else "name"
                kinds[term.lower()].add(kind)
        return dict(kinds)

    def _kinds(self, key: str) -> set[str]:
        return self._wordnet.get(key, set())

    def lower(self, text: str) -> str:
        return normalize("NFC", text.lower())

    def word_type(self, word: str) -> WordType:
        kinds = self._kinds(word) | self._kinds(self._singular(word))
        if kinds - {"name", "abbreviation"} or word in WORDS["loose_words"] or word.endswith(("ed", "ing")):
            return "common"
        return "name" if "name" in kinds else "abbreviation" if kinds else "unknown"

    def tag(self, word: str) -> str:
        word = self.without_case(word)
        if word in WORDS["conjunctions"] or word in WORDS["verb_markers"]:
            return "&"
        if word in WORDS["loose_words"] or len(word) < 3:
            return "x"
        if self._singular(word) != word or word in WORDS["fixed_plurals"]:
            return "s"
        return "n" if self._kinds(word) & {"n", "name"} else "a" if self._kinds(word) & {"a", "s"} else "x"

    def entry(self, key: str) -> str:
        if key not in self._wordnet:
            key = self.without_case(key)
        words = key.split(" ")
        if (len(words) > 1 and key in self._wordnet) or " ".join(words[-2:]) in WORDS["fixed_plurals"]:
            return key
        head = words.index("of", 1) - 1 if "of" in words[1:] else len(words) - 1  # powers of attorney
        return " ".join([*words[:head], self._singular(words[head]), *words[head + 1 :]])

    def _singular(self, word: str) -> str:
        is_listed = "n" in self._kinds(word) or "a" in self._kinds(word)
        if word in WORDS["fixed_plurals"] or (is_listed and word not in WORDS["plain_plurals"]):
            return word
        return next((form for form in _singulars(word) if "n" in self._kinds(form)), word)

    def without_case(self, key: str) -> str:
        return re.sub(r"(?<=\w\w)(?:'s|(?<=s)')$", "", key)

    def head_forms(self, word: str, in_phrase: bool) -> Iterator[str]:
        yield (word := self.without_case(word))
        if word not in WORDS["fixed_plurals"] and word not in WORDS["loose_words"]:
            yield from _singulars(word)

    def definitions(self, documents: "pl.Series") -> Iterator[Definition]:
        for text in documents.str.replace_all(r"\s+", " "):
            terms = (match[1] or match[2] for match in _DEFINED.finditer(text))
            yield from (Definition(_ARTICLE.sub("", term)) for term in terms if term.count(" ") < 8)


def _singulars(word: str) -> list[str]:
    if word in _IRREGULAR:
        return [_IRREGULAR[word]]
    if len(word) < 4 or word.endswith(("ss", "us", "is")) or word == "news":
        return []
    return [word.removesuffix(plural) + singular for plural, singular in _PLURAL_ENDINGS if word.endswith(plural)]


LANGUAGE = English()
