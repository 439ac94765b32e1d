"""The shapes of Turkish noun phrases.

| Tag | Word | Example |
|---|---|---|
| a | an adjective that cannot be a noun | `ticari` |
| j | another adjective | `belirsiz` |
| b | an adjective or a noun | `ortak` |
| n | a noun | `vergi` |
| l | a plural that opens compounds | `borçlar` |
| c | a noun in the plural or in a case | `işletmede` |
| p | a possessed noun | `vergisi` |
| q | a possessed noun in a case | `vergisinden` |
| & | a conjunction, a number or the like | `ve` |
| v | a noun too vague to end a phrase | `kapsamında` |
| x | anything else | |
"""

from anlam.language.rules import PhraseShapes
from anlam.language.tr.folding import is_plain_adjective
from anlam.language.tr.morphology import NAMES, Word, analyse
from anlam.language.tr.words import WORDS

_COMPOUND = r"[aj]?a?[bnl](?:[bn]{0,2}|[bn]?p|a|pa|p[bn])[pq]\|."  # katma değer vergisi, kamu tüzel kişisi
_QUALIFIED = r"[ajb]a?[lc]\|.|[aj]a?[bn]\|x|aa?[pq]\|."  # ticari işletmede; a bare noun may belong to what follows
SHAPES = PhraseShapes(modifiers="ajbnlp", heads="bnlcpq", binders="ajbnlpv&", pattern=f"{_COMPOUND}|{_QUALIFIED}")
_NOUNS = {"Noun", "Ness", "Agt", "ActN", "Manner", "Prop"}
_GRAMMATICAL = {"Conj", "Det", "Num", "Postp", "Pron", "Q"}


def tag(key: str) -> str:
    if key in WORDS["conjunctions"] or key in WORDS["binding_words"]:
        return "&"
    if key in WORDS["loose_words"] or key in WORDS["determiners"] or len(key) < 2:
        return "x"
    if is_plain_adjective(key):
        return "a"
    if key in WORDS["adjectives"]:
        return "j"
    word = analyse(key)
    if word.kinds & _GRAMMATICAL:
        return "&" if "Num" in word.kinds else "x"
    if word.readings and (word.kinds <= NAMES or word.is_possessed_too) and key not in WORDS["names"]:
        return _inflected_tag(key, word)
    if key in WORDS["vague_nouns"]:
        return "v"
    if word.is_adjective and word.kinds.isdisjoint({"Noun", "Agt"}):
        return "j"
    if key in WORDS["adjectival_nouns"]:
        return "b"
    return "n" if word.kinds & _NOUNS else "x"


def _inflected_tag(key: str, word: Word) -> str:
    reading = word.readings[0]
    if any(reading.base in WORDS[name] for name in ("vague_nouns", "vague_heads", "loose_words")):
        return "v"
    if reading.kind not in ("Noun", "Compound", "Ness", "Agt"):
        return "v"
    if reading.possessed:
        return "p" if reading.nominative == key else "q"
    return "l" if key in WORDS["plural_modifiers"] else "c"
