"""The shapes of Turkish noun phrases.

| Tag | Word | Example |
|---|---|---|
| a | an adjective that cannot be a noun | `ticari` |
| j | another adjective | `belirsiz` |
| b | an adjective or a noun | `ortak` |
| n | a noun | `vergi` |
| l | a plural | `borçlar` |
| c | a noun in a case | `işletmede` |
| p | a possessed noun | `vergisi` |
| q | a possessed noun in a case | `vergisinden` |
| & | a conjunction or a comma | `ve` |
| v | a noun too vague to end a phrase | `kapsamında` |
| x | anything else | |
"""

from anlam.language.tr.folding import is_plain_adjective
from anlam.language.tr.morphology import NAMES, Word, analyse
from anlam.language.tr.words import WORDS

MODIFIERS, HEADS, BINDERS = "ajbnlp", "bnlcpq", "ajbnlp&"
_COMPOUND = r"a?a?[bnl](?:[bn]{0,2}|[bn]?p|a|pa|p[bn])[pq]\|."  # katma değer vergisi, kamu tüzel kişisi
_QUALIFIED = r"[ajb]a?(?:[lc]\|.|[bn]\|x)|aa?[pq]\|."  # ticari işletmede; a bare noun may belong to what follows
SHAPE = f"{_COMPOUND}|{_QUALIFIED}"
_NOUNS = {"Noun", "Ness", "Agt", "ActN", "Manner", "Prop"}
_GRAMMATICAL = {"Conj", "Det", "Num", "Postp", "Pron", "Q"}


def tag(key: str) -> str:
    if key == "," or key in WORDS["conjunctions"]:
        return "&"
    if key in WORDS["loose_words"] or key in WORDS["determiners"] or len(key) < 2:
        return "x"
    if is_plain_adjective(key):
        return "a"
    word = analyse(key)
    if word.kinds & _GRAMMATICAL:
        return "x"
    if word.readings and (not word.kinds - NAMES or _is_possessed_too(word)):
        return _inflected_tag(key, word)
    if key in WORDS["vague_nouns"]:
        return "v"
    if word.is_adjective:
        return "b" if "Noun" in word.kinds else "j"
    return "n" if word.kinds & _NOUNS else "x"


def _is_possessed_too(word: Word) -> bool:
    """`kurulu` and `borcu` can be adjectives, but seldom are."""
    return word.readings[0].possessed and word.readings[0].kind == "Noun" and word.kinds.isdisjoint({"Noun", "Adv"})


def _inflected_tag(key: str, word: Word) -> str:
    reading = word.readings[0]
    if reading.base in WORDS["vague_nouns"] or reading.base in WORDS["loose_words"]:
        return "v"
    if reading.kind not in ("Noun", "Compound", "Ness", "Agt"):
        return "v"
    if reading.possessed:
        return "p" if reading.nominative == key else "q"
    return "l" if reading.plural and reading.nominative == key else "c"
