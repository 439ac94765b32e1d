"""How far a pair can be trusted. docs/trust.md has the measurements behind the rule."""

import polars as pl

from anlam.records import TRUSTS, Trust
from anlam.storage.output import Output

GENERAL_DICTIONARY = 2000
"""A dictionary that gives more pairs than this is taken for a general one, whose senses need not be the field's."""
FROM_GLOSSARY = "glossary"
"""The offline labeller's evidence for a pair from the built-in glossary."""
WORDNET = ("wordnet", "rule:wordnet-swap")

source, evidence = pl.col("source").cast(pl.String), pl.col("evidence").cast(pl.String)
is_from_wordnet = evidence.is_in([*WORDNET, "builtin/wordnet.xml"])
"""Whether the wordnet's licence applies to a pair."""


def trust_of(pairs: pl.LazyFrame, is_vouched: pl.Expr) -> pl.Expr:
    """`pairs` are all that there are, and `is_vouched` says which a glossary or a review gives."""
    sizes = pairs.filter(source == "dict").group_by(evidence).len().collect()
    general = sizes.filter(pl.col("len") > GENERAL_DICTIONARY)["evidence"].implode()
    is_general = evidence.is_in(WORDNET) | ((source == "dict") & evidence.is_in(general))
    is_confirmed = source.str.ends_with("+dict")
    return (
        pl.when(is_vouched | (source == "review") | (evidence == FROM_GLOSSARY) | (is_confirmed & ~is_general))
        .then(pl.lit("high"))
        .when(is_general & ~is_confirmed)
        .then(pl.lit("low"))
        .otherwise(pl.lit("medium"))
    )


def records_of(release: Output) -> pl.LazyFrame:
    """With `trust`, which the releases of version 0.1 lack."""
    corpus = release.scan("corpus")
    return corpus if "trust" in corpus.collect_schema() else corpus.with_columns(trust=trust_of(corpus, pl.lit(False)))


def at_least(trust: Trust) -> pl.Expr:
    return pl.col("trust").is_in(TRUSTS[TRUSTS.index(trust) :])
