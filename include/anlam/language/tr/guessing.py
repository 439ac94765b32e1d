"""What a word may be a form of, where the analyser does not say: old words, plain letters, and how people ask."""

import re
from collections.abc import Iterator

from anlam.language.rules import VerbRole
from anlam.language.spelling import plain
from anlam.language.tr.grammar import TurkishGrammar
from anlam.language.tr.inflection import inflect, stems_of
from anlam.language.tr.morphology import NAMES, analyse, parses_of

_ENDINGS = frozenset(map(plain, TurkishGrammar.endings))
_MINE = re.compile("(?:l[ae]r)?[iu]?m(?:[iu]z)?(?:[aeiu]|d[ae]n?|[iu]n|l[ae])?")
_OURS = re.compile("(?:l[ae]r)?[iu]?m[iu]z(?:[aeiu]|d[ae]n?|[iu]n|l[ae])?")
_VERB = re.compile(
    "(.{2,}?)(?:m[ae](?:k|kt[ae]|s[ıiuü]|s[ıi]n[ıiae]n?|y[ıiae]|d[ae]n?|n[ıi]n)?|[dt][ıiuü](?:[mk]|l[ae]r)?|m[ıiuü][şs]"
    "|[ıiuü]?yor(?:um|uz|lar)?|y?[ae]c[ae](?:k|[ğg][ıi]m)|y?[ae]bil[ıi]r|[aeıiuü]?r(?:s[ae]m?)?|y?[ae]n)"
)
_FINITE = {"Aor", "Fut", "Past", "Narr", "Prog", "Prog1", "Prog2", "Pres", "Neces", "CopPres3sg"}
_REFRAINS = re.compile(r".{2,}m[ae](?:y[ae]c[ae](?:ğ[ıi]n[ıi]|kl[ae]r[ıi]n[ıi])|m[ae]y[ıi]|m[ae]kl[ae])")
_CONDITIONAL = re.compile(r".+(?:[rz]|[dt][ıiuü]y|m[ıiuü]ş|c[ae]k|[dt][ae]y|yok|değil)s[ae]")


def guessed_forms(word: str, in_phrase: bool, is_query: bool) -> Iterator[str]:
    analysis = analyse(word)
    if is_query and (verb := _VERB.fullmatch(word)) and analysis.kinds <= {*NAMES, "Inf", "ActN", "PresPart"}:
        yield from (verb[1] + ending for ending in ("ma", "me"))  # kovuldum, kovulma
    is_unknown = not (analysis.kinds - NAMES or (analysis.has_common_root and not is_query))
    for cut in range(len(word) - 1, 2, -1) if is_unknown or "z" in word else ():
        ending = plain(word[cut:])
        # A petition speaks of "our witnesses", and the analyser's forms leave those out.
        if _OURS.fullmatch(ending) or (is_unknown and (ending in _ENDINGS or (is_query and _MINE.fullmatch(ending)))):
            for stem in (*stems_of(word[:cut]), re.sub("g$", "k", word[:cut])):
                yield from (stem, *(inflect(stem, "possessive") if in_phrase else ()))


def root(word: str) -> str:
    """The shortest that the analyser finds, but for chance ones of a letter or two."""
    roots = {
        parse["root"]
        for parse in parses_of(word)
        if len(parse["root"]) > 2 or parse["root"] in ("al", "et", "ol", "aç", "ay", "iş", "ek", "ön")
    }
    return min(roots, key=lambda each: (len(each), each), default=word)


def verb(word: str) -> VerbRole | None:
    if _CONDITIONAL.fullmatch(word):
        return "supposes"
    if _REFRAINS.fullmatch(word):
        return "refrains"
    if analyse(word).kinds - NAMES and not word.endswith(("maz", "mez")):
        return None  # gider, yarar, değer
    tags = [parse["morphemes"] for parse in parses_of(word) if _FINITE & {*parse["morphemes"][-2:]}]
    if not tags or not re.search("(?:r|m[ae]z)(?:l[ae]r)?$|c[ae]k$|[dt][ıiuü]$", word):
        return None
    return "denies" if all({"Neg", "NegAbil"} & set(each) for each in tags) else "affirms"
