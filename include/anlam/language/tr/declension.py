"""Giving one term the endings that another has in a text."""

from collections.abc import Iterator
from itertools import product

from anlam.language.tr.inflection import VOWELS, before_vowel, harmonised, harmony_of
from anlam.language.tr.morphology import analyse, possessed_form
from anlam.language.tr.words import WORDS

# As each follows a consonant, a vowel, and a possessive.
CASES = [
    ("", "", ""),
    ("I", "yI", "nI"),
    ("A", "yA", "nA"),
    ("DA", "dA", "ndA"),
    ("DAn", "dAn", "ndAn"),
    ("In", "nIn", "nIn"),
    ("lA", "ylA", "ylA"),
    ("CA", "cA", "ncA"),
    ("DAki", "dAki", "ndAki"),
    ("DIr", "dIr", "dIr"),
]
HIDDEN = dict(map(str.split, WORDS["hidden_possessives"]))
Form = tuple[bool, bool, tuple[str, str, str]]
"""Plural, possessed, and the case."""


def inflect_like(written: str, key: str, term: str) -> str | None:
    """`written` is a form of `key`. None if it can be read in two ways that the term would tell apart."""
    if written == key:
        return term
    word, (modifiers, _, head) = written.rpartition(" ")[2], term.rpartition(" ")
    (old, was_compound), (new, is_compound) = _base(key), _base(term)
    if not new.islower() or not (analyse(new).kinds or head in HIDDEN):
        return None
    forms = (form for form in product((False, True), (False, True), CASES) if word in _guesses(old, form))
    # A compound's possessive is part of the term, and hides whether the text meant one too.
    meant = [
        (plural, (owned and not was_compound) or is_compound, case)
        for plural, owned, case in forms
        if owned >= was_compound
    ]
    found = {_declined(new, form) for form in meant if form[0] or not head.startswith((f"{new}lar", f"{new}ler"))}
    return f"{modifiers} {found.pop()}".lstrip() if len(found) == 1 else None


def _base(term: str) -> tuple[str, bool]:
    """Its last word, without the possessive of a compound."""
    head = term.rpartition(" ")[2]
    if head in HIDDEN:
        return HIDDEN[head], True
    word = analyse(head)
    reading = next((each for each in word.readings if each.possessed and each.nominative == head), None)
    is_compound = reading is not None and " " in term and (not word.kinds - {"Prop"} or word.is_possessed_too)
    return (reading.base, True) if reading and is_compound else (head, False)


def _guesses(base: str, form: Form) -> Iterator[str]:
    """For an old word, which the analyser may not know."""
    return (_with_endings(base, stem, vowel, form) for stem in before_vowel(base) for vowel in harmony_of(base))


def _declined(base: str, form: Form) -> str:
    back, *front = harmony_of(base)
    is_front = back in "eiîöü" or bool(front and analyse(possessed_form(base, True)).readings)
    possessed = possessed_form(base, is_front)
    return _with_endings(base, possessed[:-1], possessed[-1], form)


def _with_endings(base: str, stem: str, vowel: str, form: Form) -> str:
    """`stem` is the base as it stands before a vowel, and `vowel` the one that its endings follow."""
    plural, possessed, (after_consonant, after_vowel, after_possessive) = form
    is_open = base[-1] in VOWELS and not plural
    shape = "lAr" * plural + (
        ("sI" if is_open else "I") + after_possessive if possessed else after_vowel if is_open else after_consonant
    )
    if plural:
        shape = shape.replace("D", "d").replace("C", "c")
    return (stem if shape[:1] in ("I", "A") else base) + harmonised(shape, vowel, base[-1])
