"""How often documents use each term, inflected or not. Exact enough to tell the law's wording from a dead word."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache

import polars as pl

from anlam.handoffs.corpus import USAGE
from anlam.language import knowledge_of
from anlam.language.rules import RuleLanguage
from anlam.language.spelling import without_circumflex
from anlam.tables.columns import each_distinct, without_circumflexes

MAX_WORDS = 12
WORD = r"[\p{L}\p{N}]+"


def count_uses(batches: Iterable[pl.Series], keys: pl.Series, language: RuleLanguage) -> pl.DataFrame:
    """Of the keys that occur. A term inside a longer one counts for both."""
    words = pl.col("words")
    terms = keys.unique().to_frame("key").with_columns(words=without_circumflexes("key").str.extract_all(WORD))
    terms = terms.filter(words.list.len().is_between(1, MAX_WORDS)).with_columns(head=words.list.last())
    by_length = [
        terms.filter(words.list.len() == size).select("key", "head", before=_hash_before(size))
        for size in range(1, MAX_WORDS + 1)
    ]
    heads_of, counts = _head_finder(set(terms["head"]), language), [USAGE.to_frame()]
    for texts in batches:
        typed = texts.str.extract_all(rf"{WORD}|[.,;:]").explode().drop_nulls()
        tokens = each_distinct(typed, lambda word: without_circumflex(language.lower(word))).to_frame("word")
        forms = [(word, *found) for word in tokens["word"].unique() for found in heads_of(word)]
        heads = pl.LazyFrame(forms, {"word": pl.String, "head": pl.String, "alone": pl.Boolean}, orient="row")
        tokens = tokens.with_columns(before=pl.lit(0, pl.UInt64), hash=pl.col("word").hash())
        for size, sought in enumerate(by_length, 1):
            if size > 1:
                tokens = tokens.with_columns(pl.col("before").xor(pl.col("hash").shift(size - 1).hash(seed=size - 1)))
            ends = tokens.lazy().join(sought.lazy(), "before", "semi").group_by("before", "word").len()
            found = ends.join(heads.filter(pl.col("alone") | (size > 1)), "word").join(
                sought.lazy(), ["before", "head"]
            )
            counts.append(found.group_by("key").agg(uses=pl.sum("len").cast(pl.Int64)).collect())
    return pl.concat(counts).group_by("key").agg(pl.sum("uses")).sort("key")


def _hash_before(size: int) -> pl.Expr:
    """Of the words that precede the last one of a term of this size."""
    digest = pl.lit(0, pl.UInt64)
    for distance in range(1, size):
        digest = digest.xor(pl.col("words").list.get(-1 - distance).hash().hash(seed=distance))
    return digest


def _head_finder(heads: set[str], language: RuleLanguage) -> Callable[[str], list[tuple[str, bool]]]:
    grammar, by_stem = knowledge_of(language.code).grammar, defaultdict(set)
    for head in heads:
        for stem in grammar.stems(head):
            by_stem[stem].add(head)

    @cache
    def heads_of(word: str) -> list[tuple[str, bool]]:
        """Each last word that this may be a form of, and whether that is its likeliest reading when it stands alone."""
        cuts = (cut for cut in range(len(word) - 1, 1, -1) if word[cut:] in grammar.endings and word[:cut] in by_stem)
        readings = [{word}] * (word in heads) + [by_stem[word[:cut]] for cut in cuts]
        return [(head, head in readings[0]) for head in set().union(*readings)]

    return heads_of
