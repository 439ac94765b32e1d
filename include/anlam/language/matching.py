"""Finds known terms in running text. The keys are only probed, so their number costs nothing."""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

Key = Callable[[str], str]
Forms = Callable[[str, bool], Sequence[str]]
"""From a typed word, and whether others precede it in the term, to its key and then to what else a key may end in.
It is called for each word several times, so it should be cached."""
MAX_WORDS, START = 16, 12
_WORD = re.compile(r"[^\W_][\w\u0300-\u036f\u00ad\u200b-\u200d]*+(?:['’´ʼ][^\W_][\w\u0300-\u036f]*+)?")
_BREAK = re.compile(r"\n[^\S\n]*\n|[;:!?]|.{80}", re.DOTALL)


class Occurrence(NamedTuple):
    key: str
    start: int
    end: int


def occurrences(
    text: str, keys: Container[str], key: Key, forms: Forms, beginnings: Container[str], starts: Container[str] | None
) -> Iterator[Occurrence]:
    """Where the text uses these terms, inflected or not: longest first, with no overlaps, in order.

    Only a term's last word may be inflected, unless the words up to an earlier one are among the `beginnings`.
    `starts`, the keys' first START letters, saves following a phrase that can become none of them.
    """
    return longest(list(_matches(text, keys, key, forms, beginnings, starts)))


def longest(matches: Sequence[Occurrence]) -> Iterator[Occurrence]:
    """Where two overlap. In order."""
    if all(before.end <= after.start for before, after in pairwise(matches)):
        return iter(matches)
    taken, chosen = bytearray(max((each.end for each in matches), default=0)), []
    for found in sorted(matches, key=lambda each: (each.start - each.end, each.start)):
        if taken.find(1, found.start, found.end) < 0:
            taken[found.start : found.end] = b"\1" * (found.end - found.start)
            chosen.append(found)
    return iter(sorted(chosen, key=lambda each: each.start))


@lru_cache(maxsize=4096)
def _joint(gap: str, key: Key) -> str:
    """What stands between two words in a key; nothing if no term can span the gap."""
    return "" if _BREAK.search(gap) else key(f"xx{gap}xxx")[2:-3]


def _matches(
    text: str, keys: Container[str], key: Key, forms: Forms, beginnings: Container[str], starts: Container[str] | None
) -> Iterator[Occurrence]:
    phrases: list[tuple[int, str]] = []  # where each starts, and its key so far
    previous_end = 0
    for match in _WORD.finditer(text):
        typed, (start, end) = match[0], match.span()
        gap, word = _joint(text[max(previous_end, start - 99) : start], key), forms(typed, False)[0]
        going_on = [(first, so_far + gap) for first, so_far in phrases if gap and so_far.count(" ") < MAX_WORDS - 1]
        phrases = [*going_on[-2 * MAX_WORDS :], (start, "")]
        closed = word + text[end] if text.startswith((")", "."), end) else None  # A.Ş.
        for first, so_far in phrases:
            if closed and so_far + closed in keys:
                yield Occurrence(so_far + closed, first, end + 1)
            for form in forms(typed, first != start):
                if so_far + form in keys:
                    yield Occurrence(so_far + form, first, end)
                    break
        bases = forms(typed, True)[1:] if beginnings else []
        inflected = [
            (first, so_far + base) for first, so_far in phrases for base in bases if so_far + base in beginnings
        ]
        phrases = [(first, so_far + word) for first, so_far in phrases] + inflected
        if starts is not None:
            phrases = [phrase for phrase in phrases if len(phrase[1]) < START or phrase[1][:START] in starts]
        previous_end = end
