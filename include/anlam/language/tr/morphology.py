"""What a single word can be. The analyser names the morphemes; this turns them into the forms that terms need."""

import re
from functools import cache, lru_cache
from typing import Any, NamedTuple

from anlam.language.tr.inflection import ENDINGS, VOWELS, harmonised, softened
from anlam.language.tr.words import WORDS

Parse = dict[str, Any]

_LONGEST_WORD = 45
_UNACCENTED = str.maketrans("âîû", "aiu")
NAMES = frozenset({"Prop", "Abbrv"})
_CASES = {"Acc", "Dat", "Loc", "Abl", "Gen", "Ins"}
_INFLECTIONS = {"A3pl", "P3sg", "P3pl", *_CASES}
CASE_SUFFIX = "[yn]?[aeıiuü]|n?[dt][ae]n?|n?[ıiuü]n|y?l[ae]|n?[cç][ae]"
_CASE_AFTER_POSSESSIVE = re.compile("(?:n[aeıiuü]|nd[ae]n?|n[ıiuü]n|yl[ae]|nc[ae])$")
# The derivations that make a noun or an adjective, and how the derived word ends.
_DERIVED = {
    tag: re.compile(f"(.*{end})(?:l[ae]r)?(?:s?[ıiuü])?(?:{CASE_SUFFIX})?")
    for tag, end in {
        "With": "l[ıiuü]",
        "Without": "s[ıiuü]z",
        "Related": "s[ae]l",
        "PresPart": "[ae]n",
        "Ness": "l[ıiuü][kğ]",
        "Agt": "[cç][ıiuü]",
        "ActN": "m[ae]",
        "Manner": "[ıiuü]ş",
    }.items()
}
_IRREGULAR_POSSESSED = dict(pair.split() for pair in WORDS["irregular_possessives"])
_IRREGULAR_BASES = {possessed: base for base, possessed in _IRREGULAR_POSSESSED.items()}


class Reading(NamedTuple):
    """A word as an inflected noun: `sözleşmelerinde` is `sözleşme`, plural and possessed, in a case."""

    base: str
    kind: str  # the base's part of speech, or the derivation that made it
    nominative: str  # the word without its case
    plural: bool = False
    possessed: bool = False

    @property
    def singular(self) -> str:
        if not self.plural:
            return self.nominative
        return possessed_form(self.base, front=self.nominative.endswith("i")) if self.possessed else self.base


class Word(NamedTuple):
    kinds: frozenset[str]  # what it can be as it stands, uninflected: Noun, Adj, Prop, Abbrv, With...
    readings: tuple[Reading, ...]  # the likeliest first
    has_common_root: bool  # comes in some way from a word that is no name

    @property
    def is_adjective(self) -> bool:
        return not self.kinds.isdisjoint({"Adj", "With", "Without", "Related"})

    @property
    def is_possessed_too(self) -> bool:
        """`kurulu` and `borcu` can be adjectives, but at the end of a phrase they seldom are."""
        is_possessed = any(reading.possessed and reading.kind == "Noun" for reading in self.readings[:1])
        return is_possessed and self.kinds.isdisjoint({"Noun", "Adv"})


@cache
def _analyser() -> Any:
    from akana import Morphology

    analyser = Morphology()
    analyser.load_dictionary_str("\n".join(f"{noun} {noun} Noun None" for noun in sorted(WORDS["missing_nouns"])))
    return analyser


def parses_of(word: str) -> list[Parse]:
    return _analyser().analyze(word) if word.isalpha() and len(word) <= _LONGEST_WORD else []


@lru_cache(maxsize=500_000)
def analyse(word: str) -> Word:
    parses = [parse for parse in parses_of(word) if _is_plausible(parse)]
    kinds = set(filter(None, map(_uninflected_kind, parses)))
    if word in WORDS["plain_adjectives"]:
        kinds.add("Adj")
    readings = _irregular_readings(word) or _readings(word, parses)
    if not readings and not kinds:
        readings = _unlisted_readings(word, parses)
    return Word(frozenset(kinds), tuple(readings), bool(readings or {*map(_root_kind, parses)} - NAMES))


def _root_kind(parse: Parse) -> str:
    return parse["secondary_pos"] if parse["secondary_pos"] in NAMES else parse["primary_pos"]


def _is_listed(parse: Parse) -> bool:
    return parse["morphemes"][1:] in ([], ["A3sg", "Nom"])


def _is_plausible(parse: Parse) -> bool:
    """A letter or a short name can be found at the start of almost any word."""
    return _is_listed(parse) or len(parse["root"]) > (3 if _root_kind(parse) in NAMES else 1)


def _uninflected_kind(parse: Parse) -> str | None:
    tags = parse["morphemes"]
    if _is_listed(parse):
        return _root_kind(parse)
    is_derived = tags[-1] in _DERIVED or tags[-1] in ("Inf", "WithoutHavingDoneSo")
    return tags[-1] if is_derived and _INFLECTIONS.isdisjoint(tags) else None


def _readings(word: str, parses: list[Parse]) -> list[Reading]:
    if word.endswith("î"):  # the mark of an adjective, never a suffix
        return []
    return sorted({reading for parse in parses if (reading := _reading(word, parse))}, key=_unlikeliness)


def _reading(word: str, parse: Parse) -> Reading | None:
    tags, ending = list(parse["morphemes"]), set()
    while tags[-1] in _INFLECTIONS:
        ending.add(tags.pop())
    if not ending or not _INFLECTIONS.isdisjoint(tags) or not (base := _base(word, parse, tags)):
        return None
    kind = tags[-1] if len(tags) > 1 else _root_kind(parse)
    plural, possessed = bool(ending & {"A3pl", "P3pl"}), bool(ending & {"P3sg", "P3pl"})
    if possessed and base[-1] not in VOWELS and word.startswith(base + "s"):  # odunsu is an adjective
        return None
    if ending.isdisjoint(_CASES):
        nominative = word
    elif possessed:
        nominative = _CASE_AFTER_POSSESSIVE.sub("", word)
    else:
        nominative = word[: len(base) + 3] if plural else base
    return Reading(base, kind, nominative, plural, possessed)


def _base(word: str, parse: Parse, tags: list[str]) -> str | None:
    if len(tags) == 1:
        return _accented_like(word, parse["lemma"]) if _root_kind(parse) in ("Noun", "Adj", "Prop") else None
    match = _DERIVED[tags[-1]].fullmatch(word) if tags[-1] in _DERIVED else None
    return match and re.sub("ğ$", "k", match[1])


def _accented_like(word: str, lemma: str) -> str:
    """The analyser drops circumflexes, but `kâr` is not `kar`."""
    pairs = zip(lemma.translate(_UNACCENTED), word.ljust(len(lemma)), strict=False)
    return "".join(typed if typed.translate(_UNACCENTED) == plain else plain for plain, typed in pairs)


def _unlikeliness(reading: Reading) -> tuple:
    """The longest listed noun wins: `oyunu` is more often `oyun` than `oy`."""
    doubt = {"Noun": 0, "Adj": 1.5, "Prop": 4}.get(reading.kind, 2.5) + 9 * (reading.base in WORDS["rare_stems"])
    return doubt - len(reading.base), not reading.possessed, -len(reading.nominative), reading


def _irregular_readings(word: str) -> list[Reading]:
    nominative = word if word in _IRREGULAR_BASES else _CASE_AFTER_POSSESSIVE.sub("", word)
    base = _IRREGULAR_BASES.get(nominative)
    return [Reading(base, "Noun", nominative, possessed=True)] if base else []


def _unlisted_readings(word: str, parses: list[Parse]) -> list[Reading]:
    """Forms that statutes are full of and the analyser lacks."""
    if agent := re.fullmatch("(.+(?:[ıiuü]n|l[ae]r))c([ae])", word):  # bakanlığınca inflects as bakanlığında does
        is_verb = any("AdvInce" in parse["morphemes"] for parse in parses)
        alike = analyse(f"{agent[1]}d{agent[2]}").readings[:1]
        return [each for each in alike if (each.possessed or each.plural) and not (is_verb and len(each.base) < 5)]
    # In işyeri the possessive is part of the word: işyerinde, işyerleri.
    base = _CASE_AFTER_POSSESSIVE.sub("", word)
    if base.endswith(("ları", "leri")) and len(base) > 7:
        base = possessed_form(base[:-4], front=base.endswith("i"))
    is_compound = len(base) > 5 and base[-1] in "ıiuü" and "Noun" in map(_uninflected_kind, parses_of(base))
    return [Reading(base, "Compound", base)] if is_compound else []


@lru_cache(maxsize=100_000)
def possessed_form(base: str, front: bool) -> str:
    """The analyser's own generator misspells many of these, so each spelling is put to the analyser instead."""
    if base in _IRREGULAR_POSSESSED:
        return _IRREGULAR_POSSESSED[base]
    rounded = re.search("[oöuûü][^aâeıiî]*$", base) is not None
    vowel = harmonised(ENDINGS["possessive"][base[-1] in VOWELS], "aoeö"[2 * front + rounded], base[-1])
    if base[-1] in VOWELS:
        return base + vowel
    voiced = f"{base[:-1]}g" if base.endswith("nk") else softened(base)
    if re.search("l[ıiuü]k$", base):
        return voiced + vowel
    doubled = [] if base[-1] == "s" else [voiced + voiced[-1], base + base[-1]]  # it would accept derssi
    wanted = (base.translate(_UNACCENTED), ["Noun", "P3sg"])
    for stem in [base[:-2] + voiced[-1], base[:-2] + base[-1], *doubled, voiced]:
        if any((parse["lemma"], parse["morphemes"]) == wanted for parse in parses_of(stem + vowel)):
            return stem + vowel
    return base + vowel
