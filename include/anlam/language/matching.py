"""Finds known terms in running text, by probing the keys: their number costs nothing."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache

from anlam.language.base import Occurrence

MAX_WORDS = 16
_WORD = re.compile(r"[^\W_][\w\u0300-\u036f\u00ad\u200b-\u200d]*+(?:['’´ʼ][^\W_][\w\u0300-\u036f]*+)?")
_BREAK = re.compile(r"\n\s*\n|[;:!?]")

HeadForms = Callable[[str, bool], Iterable[str]]


def find_terms(
    text: str, keys: Collection[str], key: Callable[[str], str], head_forms: HeadForms
) -> Iterator[Occurrence]:
    """`head_forms(word, in_phrase)` gives the base forms of a term's last word."""
    taken, chosen = bytearray(len(text)), []
    for found in sorted(_matches(text, keys, key, head_forms), key=lambda each: (each.start - each.end, each.start)):
        if taken.find(1, found.start, found.end) < 0:
            taken[found.start : found.end] = b"\1" * (found.end - found.start)
            chosen.append(found)
    return iter(sorted(chosen, key=lambda each: each.start))


def _matches(
    text: str, keys: Collection[str], key: Callable[[str], str], head_forms: HeadForms
) -> Iterator[Occurrence]:
    key_of = cache(key)
    forms = cache(lambda word, in_phrase: tuple(dict.fromkeys([word, *head_forms(word, in_phrase)])))
    open_phrases: list[tuple[int, str]] = []  # where each starts, and its key so far
    previous_end = 0
    for match in _WORD.finditer(text):
        word, (start, end) = key_of(match[0]), match.span()
        gap = _as_in_a_key(text[previous_end:start], key_of)
        open_phrases = [(first, so_far + gap) for first, so_far in open_phrases[1 - MAX_WORDS :] if gap]
        open_phrases.append((start, ""))
        closer = text[end : end + 1] if text.startswith((")", "."), end) else ""
        for first, so_far in open_phrases:
            for form in forms(word, first != start):
                if so_far + form in keys:
                    yield Occurrence(so_far + form, first, end)
                    break
            if closer and so_far + word + closer in keys:  # A.Ş.
                yield Occurrence(so_far + word + closer, first, end + 1)
        open_phrases, previous_end = [(first, so_far + word) for first, so_far in open_phrases], end


def _as_in_a_key(gap: str, key: Callable[[str], str]) -> str:
    """What stands between two words of a term; nothing if no term can span it."""
    if gap == " ":
        return gap
    return "" if len(gap) > 80 or _BREAK.search(gap) else key(f"xx{gap}xxx")[2:-3]
