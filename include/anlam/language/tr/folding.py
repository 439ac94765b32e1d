"""Finds the entry that an inflected term belongs to. Only a term's last word inflects."""

import re
from collections.abc import Collection, Iterator

from anlam.language.tr.morphology import CASE_SUFFIX, NAMES, Reading, analyse
from anlam.language.tr.words import WORDS

_MAX_STEPS = 6
_COPULA = re.compile("(.{3,}?)'?[dt][ıiuü]r(?:l[ae]r)?")
_NAME_AND_SUFFIX = re.compile(f"(.{{2,}})'((?:l[ae]r[ıi]?)?(?:{CASE_SUFFIX})?)")


def entry(key: str, headwords: Collection[str]) -> str:
    """Takes off one suffix at a time, and stops at a true term: `insan haklarının` keeps its plural."""
    for _ in range(_MAX_STEPS):
        if key in headwords and not _is_plain_plural(key):
            break
        simpler = without_case(key)
        if simpler == key and (simpler := _singular(key)) == key:
            break
        key = simpler
    return key


def _is_plain_plural(key: str) -> bool:
    """KeNet lists `memurlar` and `üyeler` as names of groups. The plurals that mean more, the analyser lists too."""
    return " " not in key and key.endswith(("lar", "ler"))


def without_case(key: str) -> str:
    *modifiers, head = key.split(" ")
    if name := _name_before_suffix(head):
        return " ".join([*modifiers, name])
    reading = _head_reading(modifiers, head)
    return " ".join([*modifiers, reading.nominative]) if reading else key


def _singular(key: str) -> str:
    *modifiers, head = key.split(" ")
    reading = _head_reading(modifiers, head)
    if reading is None or " ".join([*modifiers[-1:], head]) in WORDS["fixed_plurals"]:
        return key
    # The possessive binds a compound (iş sözleşmesi). After mere adjectives it points outside the term.
    is_compound = not all(map(is_plain_adjective, modifiers)) or (modifiers and head in WORDS["place_words"])
    return " ".join([*modifiers, reading.singular if is_compound else reading.base])


def is_plain_adjective(word: str) -> bool:
    return (
        word in WORDS["plain_adjectives"]
        or word.endswith("î")
        or (word.endswith(("sal", "sel")) and analyse(word).is_adjective)
    )


def _name_before_suffix(word: str) -> str | None:
    """`türkiye'de` gives `türkiye`, but in `def'i` and `kur'an` the apostrophe is part of the word."""
    if "'" not in word or not (match := _NAME_AND_SUFFIX.fullmatch(word)):
        return None
    name, suffix = match.groups()
    is_old_spelling = (len(name) <= 4 and len(suffix) < 2) or "Noun" in analyse(name + suffix).kinds
    return None if is_old_spelling or not suffix else name


def _head_reading(modifiers: list[str], head: str) -> Reading | None:
    word = analyse(head)
    if not word.readings:
        return None
    reading = word.readings[0]
    if modifiers and word.is_possessed_too and reading.nominative == head and not is_plain_adjective(head):
        return reading
    if word.kinds - NAMES:
        return None
    if word.kinds and not (reading.possessed and reading.kind == "Noun" and len(reading.base) > 5):
        return None  # a name, unless the analyser lists it as part of one: Mahkemesi
    if reading.kind == "Prop" and (reading.nominative != reading.base or len(reading.base) < 7):
        return None
    return reading if not modifiers or _is_noun_phrase(modifiers, head, reading) else None


def _is_noun_phrase(modifiers: list[str], head: str, reading: Reading) -> bool:
    """Idioms and foreign phrases only look inflected: `baştan sona`, `ardı ardına`, `bona fide`."""
    if modifiers[-1] in (reading.nominative, reading.base) or modifiers[-1] in WORDS["determiners"]:
        return False
    if reading.nominative == head or reading.plural or reading.kind == "Compound":
        return True
    before = analyse(modifiers[-1])
    if reading.possessed:  # eli kulağında: an owned word cannot open a compound
        return len(modifiers) > 1 or bool(before.kinds) or not (before.readings and before.readings[0].possessed)
    return before.is_adjective or is_plain_adjective(modifiers[-1]) or bool(before.kinds & {"PresPart", "ActN"})


def head_forms(word: str, in_phrase: bool) -> Iterator[str]:
    """What a key could end in, if this word is an inflection of its end; the closest first."""
    if name := _name_before_suffix(word):
        yield (word := name)
    elif "'" in word:  # VUK'a
        yield word.partition("'")[0]
    if (predicate := _COPULA.fullmatch(word)) and analyse(word).kinds <= NAMES:
        yield from (predicate[1], *head_forms(predicate[1], in_phrase))
    analysis = analyse(word)
    if in_phrase or analysis.kinds <= NAMES:
        for reading in analysis.readings:
            yield from (reading.nominative, reading.singular, reading.base)
