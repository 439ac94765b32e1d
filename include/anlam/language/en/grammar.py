"""English term formation."""

import re
from collections.abc import Iterator

from anlam.language.grammar import Grammar

NEGATIVE_PREFIXES = ("non-", "non")
# Before a verb or a noun, un- may reverse or mean nothing at all (unravel, union); before these endings it negates.
ADJECTIVE = re.compile(r"\w{2,}(?:ed|[ai]ble|al|ful|ive|ous|ic|ary|[ae]nt)\b")
WITH_OR_WITHOUT = re.compile(r"(?<=\w{3})(?:ful|less)(?=(?:ness|ly)?\b)")
FALSE_OPPOSITES = re.compile(r"\b(?:help|shame|pity|piti|rest|taste|sin|hate|arm|hand|spoon|meaning)(?:ful|less)")
FUNCTION_WORDS = frozenset("a an and any at by each for from in of on or other such the this to with".split())


class EnglishGrammar(Grammar):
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
        if not FALSE_OPPOSITES.search(key):
            for match in WITH_OR_WITHOUT.finditer(key):
                yield (
                    key[: match.start()] + ("less" if match[0] == "ful" else "ful") + key[match.end() :],
                    "with-without",
                )
        for word in re.finditer(r"\S{4,}", key):
            before, rest = key[: word.start()], key[word.start() :]
            for prefix in (*NEGATIVE_PREFIXES, "un"):
                for positive, other in ((rest, prefix + rest), (rest.removeprefix(prefix),) * 2):
                    if other != rest and (
                        ADJECTIVE.match(positive) if prefix == "un" else re.match(r"\S{4}", positive)
                    ):
                        yield before + other, "negative-prefix"

    def compound(self, key: str) -> tuple[list[str], str] | None:
        *modifiers, head = key.split(" ")
        plain = all(word.replace("-", "").isalpha() and word not in FUNCTION_WORDS for word in modifiers)
        return (modifiers, head) if modifiers and plain else None
