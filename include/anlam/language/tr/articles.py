"""Picks out the parts of a legal text that define terms. Line breaks mean nothing: a PDF has them anywhere."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

MEANS = "[İi]fade ed[ei]r|[Aa]nlaşılır|anlamına gel"
IS_CALLED = " [Dd]en[iı](?:r|lir)| adı verilir| olarak (?:anıl|adlandırıl)"

_NUMBER = r"(?:Madde|MADDE)\s*\d+(?:/\p{L})?\s*[-.:]"
_NOTE = (
    r"\( ?(?:Değişik|Ek|Mülga|İptal|Yeniden)\b[^()]*(?:\([^()]*\)[^()]*)?\)"  # (Değişik: 14/7/2004-5226/1 md.)
    r"|\((?:…|\.\.\.)\)(?: ?\d+\b)?|\[\d+\]|#"  # repealed words, footnotes, Markdown
)
_TITLE = "Tanım(?:lamalar)?|[Tt]anımlar|TANIMLAR|[Tt]arifler|TARİFLER|Deyimler|Terimler|Kavramlar|[Kk]ısaltmalar"
_HEADING = rf"(?:{_TITLE})(?:\s+(?:ve|ile)(?:\s+\p{{L}}+){{1,3}})?[\s:\d\[\]()#]*$"
_INNER_HEADING = re.compile(r"\b(?:Tanımlar|TANIMLAR)\b(?: (?:ve|VE) \w+)?+(?!\W{0,9}(?:Amaç|Kapsam|AMAÇ))[ :]*")
_OPENING = re.compile(
    r"\b(?:geçen|uygulanmasında|uygulamasında|yer alan|bakımından|kullanılan)(?: \w{1,9}l[ae]r\w{0,5})? ?[;:]"
)
_UNCLOSED_GLOSSARY = 5000  # characters read after a heading, when nothing marks the end


class Article(NamedTuple):
    text: str
    glossary: str  # the part of it that lists definitions
    is_headed: bool


def defining_articles(documents: pl.Series) -> Iterator[Article]:
    text = pl.col("text")
    split = documents.str.replace_all(_NUMBER, "\0").str.split("\0")
    articles = split.to_frame("text").with_row_index("document").explode("text")
    headed = text.str.tail(100).str.contains(_HEADING).shift(1, fill_value=False).over("document")
    may_define = text.str.contains(f"{MEANS}|{IS_CALLED}|Tanımlar|TANIMLAR".replace(" ", r"\s+"))
    flat = text.str.replace_all(r"\s+", " ").str.replace_all(_NOTE, " ").str.replace_all(" +", " ").str.strip_chars()
    chosen = articles.with_columns(headed=headed).filter(pl.col("headed") | may_define).select(flat, "headed")
    for article, is_headed in chosen.iter_rows():
        glossary = article if is_headed else _glossary_within(article)
        yield Article(article, glossary, is_headed or _INNER_HEADING.match(article) is not None)


def _glossary_within(article: str) -> str:
    if heading := _INNER_HEADING.search(article):
        rest = article[heading.end() :]
        return _up_to_last_verb(rest) or rest[:_UNCLOSED_GLOSSARY]
    opening = _OPENING.search(article)
    return _up_to_last_verb(article[opening.end() :]) if opening else ""


def _up_to_last_verb(text: str) -> str:
    return text[: max((verb.end() for verb in re.finditer(MEANS, text)), default=0)]
