"""Chooses how the corpus shows a term that was typed in several ways."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Literal

WordType = Literal["common", "name", "abbreviation", "unknown"]
_PIECES = re.compile(r"(\W+)")


@dataclass(frozen=True)
class Casing:
    lower: Callable[[str], str]
    upper: Callable[[str], str]
    word_type: Callable[[str], WordType]
    words: dict[str, frozenset[str]]  # minor_words, name_heads and likely_name_heads

    def natural_spelling(self, spellings: Sequence[str]) -> str:
        key = self.lower(spellings[0])
        seen = sorted({*spellings})
        if seen == [key]:
            return key
        pieces = _PIECES.split(key)
        typed = [split for split in map(_PIECES.split, seen) if len(split) == len(pieces)]
        capitalise = self._is_name(key, seen, pieces[::2])
        for place in range(0, len(pieces), 2):
            before, after = pieces[place - 1] if place else "", "".join(pieces[place + 1 : place + 2])
            if before not in ("'", "-") or any(split[place].isupper() for split in typed) or capitalise:
                variants = {split[place] for split in typed}
                may_rise = before != "'" and (place == 0 or pieces[place] not in self.words["minor_words"])
                if may_rise:
                    pieces[place] = self._spell(pieces[place], variants, capitalise, after == "'")
        natural = "".join(pieces)
        return natural if self.lower(natural) == key else key

    def _is_name(self, key: str, seen: Collection[str], words: list[str]) -> bool:
        if not any(spelling.rpartition(" ")[2][:1].isupper() for spelling in seen):
            return False
        head = key.rpartition(" ")[2] if " " in key else ""
        if head in self.words["name_heads"] or key in self.words["name_heads"] and " " in key:
            return True
        types = [self.word_type(word) for word in words if word.isalpha()]
        opens_with_name = len(types) > 2 and types[0] == "name"
        return key not in seen and (head in self.words["likely_name_heads"] or opens_with_name or "common" not in types)

    def _spell(self, word: str, variants: set[str], in_name: bool, before_apostrophe: bool) -> str:
        if variants <= {word} or not word[:1].isalpha():
            return word
        kind = self.word_type(word)
        if mixed := [each for each in variants if not each.isupper() and each[1:] != word[1:]]:  # kW, iPhone
            return min(mixed)
        shouted = {each for each in variants if each.isupper()}
        if kind == "abbreviation" and (shouted or len(word) > 2):
            return self.upper(word)
        if shouted and (
            kind == "unknown" and len(word) <= 7 or shouted == variants and len(word) <= 2 and kind != "common"
        ):
            return min(shouted)
        is_capital = in_name or kind == "name" or (before_apostrophe and kind != "common")
        return self.upper(word[0]) + word[1:] if is_capital else word
