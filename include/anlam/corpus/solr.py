"""A synonyms file for Solr, OpenSearch and Elasticsearch. It has no weights, so it adds less than `expand` does."""

import re
from collections.abc import Iterator

import polars as pl

from anlam.language import stop_words
from anlam.language.rules import RuleLanguage
from anlam.language.spelling import plain, without_circumflex

MOST_ADDED = 2
WORD = re.compile(r"[^\W_]+(?:['.][^\W_]+)*")
"""What the standard tokenizer keeps whole. It has none of the format's own signs."""


def solr_rules(expansions: pl.DataFrame, used: pl.Series, language: RuleLanguage) -> Iterator[str]:
    """`word => word, wording`, which keeps what was typed. `used` are the keys that the documents have."""
    stops, taken = stop_words(language.code, "engine_stop_words"), {*expansions["key"], *used}

    def words(term: str) -> list[str]:
        return WORD.findall(term)

    def is_stop(word: str) -> bool:
        return language.lower(word).partition("'")[0] in stops

    for key, terms in expansions.group_by("key", maintain_order=True).agg("term").iter_rows():
        # The engine runs a rule through the filters before it, and refuses the file if they remove a word.
        added = [text for term in terms if (text := " ".join(word for word in words(term) if not is_stop(word)))]
        for typed in dict.fromkeys([key, without_circumflex(key), plain(key)]):
            if added and (typed == key or typed not in taken) and words(typed) and not any(map(is_stop, words(typed))):
                left = " ".join(words(typed))
                yield f"{left} => {', '.join([left, *map(language.lower, added[:MOST_ADDED])])}\n"
