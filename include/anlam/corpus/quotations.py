"""Where statutes themselves use a dated term, so that a text that quotes them is left as it is.

A release keeps only digests of the words around it, never a document's text.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b

import polars as pl

from anlam.handoffs.corpus import QUOTATIONS
from anlam.language import knowledge_of
from anlam.language.rules import RuleLanguage
from anlam.tables.columns import each_distinct

CONTEXT = 6
"""Words before the term, or after it, that must be the statute's."""
TITLE_PAGE = 2000  # characters
WORD = re.compile(r"\w+")


def quotations_in(batches: Iterable[pl.Series], dated: pl.Series, language: RuleLanguage) -> pl.DataFrame:
    stems = knowledge_of(language.code).grammar.stems
    beginnings = (WORD.findall(key)[:2] for key in dated)
    patterns = sorted({"^" + " ".join([*first, stem]) for *first, last in beginnings for stem in stems(last)})
    marks = "(?i)" + "|".join(language.words.get("statute_marks", ["$^"])).replace(" ", r"\s+")
    digests = set[int]()
    for texts in batches if patterns else ():
        statutes = texts.filter(texts.str.head(TITLE_PAGE).str.contains(marks))
        words = each_distinct(statutes.str.extract_all(WORD.pattern).explode().drop_nulls(), language.lower)
        for at in ("^" + words + " " + words.shift(-1).fill_null("")).str.contains_any(patterns).arg_true():
            digests.update(_digests(words[max(at - CONTEXT, 0) : at + CONTEXT + 1].to_list(), min(at, CONTEXT)))
    return pl.DataFrame({"digest": sorted(digests)}, QUOTATIONS)


def digests_at(text: str, start: int, language: RuleLanguage) -> Iterator[int]:
    """For the term that begins at this character."""
    reach = 40 * CONTEXT
    before, after = (
        WORD.findall(language.lower(part))
        for part in (text[max(start - reach, 0) : start], text[start : start + reach])
    )
    return _digests(before + after, len(before))


def _digests(words: Sequence[str], at: int) -> Iterator[int]:
    for window in (words[max(at - CONTEXT, 0) : at + 1], words[at : at + CONTEXT + 1]):
        if len(window) > CONTEXT:
            yield int.from_bytes(blake2b(" ".join(window).encode(), digest_size=8).digest())
