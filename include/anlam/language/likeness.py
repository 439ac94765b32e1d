"""Tells when two keys are too alike to be two concepts."""

from unicodedata import normalize

STEM_LETTERS = 4  # words that begin alike this far are taken for forms of one word
_VARIABLE = dict.fromkeys(map(ord, "\u0302 -.'"))


def skeleton(key: str) -> str:
    """What the variant spellings of a term share: no circumflex, space or hyphen."""
    return normalize("NFC", normalize("NFD", key).translate(_VARIABLE))


def respelt(key1: str, key2: str) -> bool:
    """Whether they are at most one letter apart, as two spellings of a loanword are."""
    return not _shortened(skeleton(key1)).isdisjoint(_shortened(skeleton(key2)))


def _shortened(text: str) -> set[str]:
    return {text[:at] + text[at + 1 :] for at in range(len(text) + 1)}


def narrows(key1: str, key2: str) -> bool:
    """Whether one term is the other with words added, and so a kind of it or a longer name for it."""
    stems1, stems2 = stems(key1), stems(key2)
    return len(stems1) != len(stems2) and (stems1 < stems2 or stems2 < stems1)


def stems(key: str) -> set[str]:
    return {skeleton(word[:STEM_LETTERS]) for word in key.split()}
