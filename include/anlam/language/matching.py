"""Finds known terms in running text. The keys are only probed, so their number costs nothing."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from typing import NamedTuple

Key = Callable[[str], str]
HeadForms = Callable[[str, bool], Iterable[str]]
MAX_WORDS = 16
_WORD = re.compile(r"[^\W_][\w\u0300-\u036f\u00ad\u200b-\u200d]*+(?:['’´ʼ][^\W_][\w\u0300-\u036f]*+)?")
_BREAK = re.compile(r"\n[^\S\n]*\n|[;:!?]|.{80}", re.DOTALL)


class Occurrence(NamedTuple):
    key: str
    start: int
    end: int


def occurrences(text: str, keys: Collection[str], key: Key, head_forms: HeadForms) -> Iterator[Occurrence]:
    """Where the text uses these terms, inflected or not: longest first, with no overlaps, in order."""
    taken, chosen = bytearray(len(text)), []
    for found in sorted(_matches(text, keys, key, head_forms), key=lambda each: (each.start - each.end, each.start)):
        if taken.find(1, found.start, found.end) < 0:
            taken[found.start : found.end] = b"\1" * (found.end - found.start)
            chosen.append(found)
    return iter(sorted(chosen, key=lambda each: each.start))


def _matches(text: str, keys: Collection[str], key: Key, head_forms: HeadForms) -> Iterator[Occurrence]:
    @cache
    def forms(typed: str, in_phrase: bool) -> list[str]:
        word = key(typed)
        return list(dict.fromkeys([word, *head_forms(word, in_phrase)]))

    @cache
    def joint(gap: str) -> str:
        """What stands between two words in a key; nothing if no term can span the gap."""
        return "" if _BREAK.search(gap) else key(f"xx{gap}xxx")[2:-3]

    phrases: list[tuple[int, str]] = []  # where each starts, and its key so far
    previous_end = 0
    for match in _WORD.finditer(text):
        typed, (start, end) = match[0], match.span()
        gap, word = joint(text[previous_end:start]), forms(typed, False)[0]
        phrases = [(first, so_far + gap) for first, so_far in phrases[1 - MAX_WORDS :] if gap] + [(start, "")]
        closed = word + text[end] if text.startswith((")", "."), end) else None  # A.Ş.
        for first, so_far in phrases:
            if closed and so_far + closed in keys:
                yield Occurrence(so_far + closed, first, end + 1)
            for form in forms(typed, first != start):
                if so_far + form in keys:
                    yield Occurrence(so_far + form, first, end)
                    break
        phrases, previous_end = [(first, so_far + word) for first, so_far in phrases], end
