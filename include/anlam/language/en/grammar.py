"""English term formation."""

import re
from collections.abc import Iterator

from anlam.language.grammar import Grammar

WORD = re.compile(r"\w{4,}")
# Before a verb or a noun, un- may reverse or mean nothing at all (unravel, union); before these endings it negates.
ADJECTIVE = re.compile(r"\w{2,}(?:ed|[ai]ble|al|ful|ive|ous|ic|ary|[ae]nt)")
NEGATIVE_PREFIXES = {"non-": WORD, "non": WORD, "un": ADJECTIVE}
WITH_OR_WITHOUT = re.compile(r"\b(\w{3,})(ful|less)(?=(?:ness|ly)?\b)")
NO_OPPOSITES = {"arm", "hand", "hate", "help", "mouth", "piti", "rest", "shame", "spoon"}  # helpful and helpless


class EnglishGrammar(Grammar):
    endings = frozenset({"s", "es", "ies"})

    def stems(self, word: str) -> set[str]:
        return {word, word.removesuffix("y")}

    def analyses(self, word: str) -> Iterator[tuple[str, str]]:
        yield word, ""
        stems = (word[:-1], word[:-2], word[:-3] + "y")
        yield from ((stem, "plural") for stem in stems if word in self.forms(stem, "plural"))

    def forms(self, stem: str, ending: str) -> Iterator[str]:
        if not ending:
            yield stem
        elif re.search(r"[^aeiou]y$", stem):
            yield f"{stem[:-1]}ies"
        else:
            yield f"{stem}es" if stem.endswith(("s", "x", "z", "ch", "sh")) else f"{stem}s"

    def negations(self, key: str) -> Iterator[tuple[str, str]]:
        for match in WITH_OR_WITHOUT.finditer(key):
            if match[1] not in NO_OPPOSITES:
                suffix = "less" if match[2] == "ful" else "ful"
                yield key[: match.start(2)] + suffix + key[match.end(2) :], "with-without"
        for word in re.finditer(r"\S+", key):
            yield from (
                (key[: word.start()] + other + key[word.end() :], "negative-prefix") for other in _flip(word[0])
            )


def _flip(word: str) -> Iterator[str]:
    for prefix, negatable in NEGATIVE_PREFIXES.items():
        if negatable.fullmatch(word):
            yield prefix + word
        if word.startswith(prefix) and negatable.fullmatch(word[len(prefix) :]):
            yield word[len(prefix) :]
