"""Finds the terms that a statute or a contract defines. Line breaks mean nothing: a PDF has them anywhere."""

import re
from collections.abc import Iterator

import polars as pl

from anlam.language.abbreviations import expansion_of, is_abbreviation
from anlam.language.extraction import Definition
from anlam.language.tr.letters import lower
from anlam.language.tr.morphology import NAMES, analyse
from anlam.language.tr.words import WORDS

_ARTICLE = r"(?:Madde|MADDE)\s*\d+(?:/\p{L})?\s*[-.:]"
_NOTE = r"\(\s*(?:Değişik|Ek|Mülga|İptal|Yeniden)\b[^()]{0,300}(?:\([^()]{0,20}\)[^()]{0,200})?\)|\[\d+\]"
_TITLE = r"(?:Tanım|Tarif|Deyim|Terim|Kavram|Kısaltma)(?:l[ae]r)?|(?i:tan[ıi]mlar|tar[iİ]fler|kısaltmalar|deyimler)"
_HEADING = rf"\b(?:{_TITLE})\b[^.]{{0,40}}$"
_OPENING = (
    r"\b(?:Tanımlar|TANIMLAR)\b|\b(?:geçen|uygulanmasında|uygulamasında|yer alan|bakımından|kullanılan)"
    r"(?: (?:deyim|terim|tabir|kavram)l[ae]r\w*)? ?[;:]"
)
_VERB = r"(?:[İi]fade ed[ei]|anlaşılır|anlamına gel|\bden[iı](?:r|lir)\b|anılacak|anılır)"

_TERM = r'"?[^\W_][^:;"]{0,110}?"?'
_MARKER = r"(?:\(?(?:[a-zçğıöşü]{1,3}|[A-ZÇĞİÖŞÜ]|\d{1,3})\)|(?:\d{1,2}|[a-zçğıöşü]) ?[.-]|[-•])"
_NAMING = r"(?:deyim|terim|tabir|ibare)(?:i|si|leri)(?:nden|yle| ile)?\b"
_LISTED = re.compile(rf"(?<!\S){_MARKER} ?(?=({_TERM})(?: ?[:;]| {_NAMING}))")
_UNLISTED = re.compile(r'(?:^|[,;:.]|Tanımlar|TANIMLAR) ?(?=("?[A-ZÇĞİÖŞÜÂ][^:;,.]{1,70}?) ?:)')
_QUOTED = re.compile(r'"([^\W_][^"]{1,70})"(?= ?[;:,]| (?:ve|veya|ya da) ")|\(([A-ZÇĞİÖŞÜ][^()]{2,40})\)(?= ?[;,]| ve)')
_NAMED = re.compile(rf'["(]([^\W_][^"()]{{1,70}})[")] ?(?:den[iı](?:r|lir)\b|adı verilir|olarak (?:anıl|adlandırıl))')
_CALLED = re.compile(r'"([^\W_][^"]{1,70})" (?:deyim|terim|tabir)(?:i|inden)\b(?=[^"]{0,400}?' + _VERB + ")")
_SAID = re.compile(r"((?:[^\W\d_]+ ){1,5}?)den[iı](?:r|lir)\b")
_SPELT_OUT = re.compile(r"\W*([^;:.()]{4,150}?)(?:[,;.] (?:\w{1,2}\)|[İi]fade)|,? ?[İi]fade|[,.;]? ?$)")
_MAX_WORDS = 9


def definitions(documents: pl.Series) -> Iterator[Definition]:
    for article, is_glossary in _articles(documents):
        if is_glossary:
            yield from _glossary(article)
        elif opening := re.search(_OPENING, article):
            if re.search(_VERB, article[opening.end() :]) or opening[0].lower().startswith("tan"):
                yield from _glossary(article[opening.start() :])
        for pattern in (_NAMED, _CALLED):
            for match in pattern.finditer(article):
                yield from _terms(match[1])
        yield from _said(article)


def _articles(documents: pl.Series) -> Iterator[tuple[str, bool]]:
    """The articles that may define something, and whether the heading says that they do."""
    text = pl.col("text")
    articles = (
        documents.str.replace_all(_ARTICLE, "\0").str.split("\0").to_frame("text").with_row_index().explode("text")
    )
    headed = text.str.tail(100).str.contains(_HEADING).shift(1, fill_value=False).over("index")
    articles = articles.with_columns(headed=headed)
    may_define = text.str.contains(
        f"{_VERB}|Tanımlar|TANIMLAR|verilir|adlandırıl".replace(" ", r"\s+").replace(r"\b", "")
    )
    flat = text.str.replace_all(r"\s+", " ").str.replace_all(_NOTE, " ").str.replace_all(" +", " ").str.strip_chars()
    return articles.filter(pl.col("headed") | may_define).select(flat, "headed").iter_rows()


def _glossary(article: str) -> Iterator[Definition]:
    for match in _LISTED.finditer(article):
        yield from _terms(match[1], article[match.end(1) : match.end(1) + 200])
    for match in _UNLISTED.finditer(article):
        yield from _terms(match[1], article[match.end(1) : match.end(1) + 200])
    for match in _QUOTED.finditer(article):
        yield from _terms(match[1] or match[2])


def _said(article: str) -> Iterator[Definition]:
    return iter(())


def _terms(heading: str, meaning: str = "") -> Iterator[Definition]:
    """`Radyodifüzyon (Radyo yayını)` defines two terms."""
    heading = heading.replace('"', "").strip(" ,")
    aside = re.fullmatch(r"([^()]+)\(([^()]+)\)", heading)
    for term in map(str.strip, aside.groups() if aside else [heading]):
        if _is_term(term):
            expansion = _spelt_out(term, meaning) if is_abbreviation(term) and " " not in term else ""
            yield Definition(term, expansion)


def _spelt_out(short: str, meaning: str) -> str:
    match = _SPELT_OUT.match(meaning)
    if not match:
        return ""
    words = match[1].split()
    is_name = len(words) > 1 and all(word[0].isupper() or word in WORDS["minor_words"] for word in words)
    return match[1] if is_name or expansion_of(short, words, lower, WORDS["minor_words"]) == match[1] else ""


def _is_term(text: str) -> bool:
    words = lower(text).split()
    if not 0 < len(words) <= _MAX_WORDS or words[0] in WORDS["determiners"] - {"ön"}:
        return False
    head = analyse(words[-1])
    if head.kinds - NAMES - {"Verb", "Postp", "Conj", "Inf"} or head.kinds & NAMES:
        return True
    return any(reading.nominative == words[-1] for reading in head.readings) or not head.roots
