"""Settling what several sources claim about pairs of terms. Each claim becomes a record or a reject."""

import polars as pl

from anlam.corpus.trust import FROM_GLOSSARY, trust_of
from anlam.language.rules import RuleLanguage
from anlam.records import PAIR, UNRELATED
from anlam.tables.columns import DOMAIN_RANK, as_rejects, each_distinct, with_reasons

CLAIMS = pl.Schema(
    {
        **dict.fromkeys((*PAIR, "term1", "term2", "relation", "source", "domain", "evidence", "hypernym"), pl.String()),
        "reading": pl.String(),  # null unless a second reading refused the claim
        "authority": pl.Int8(),
    }
)
BUILT_IN_GLOSSARY, REVIEW, OWN_GLOSSARY = 1, 2, 3
"""A claim's authority. That of a labeller or a dictionary is 0."""
CONFLICT = "the sources disagree"
REFUSED = "not confirmed by the second reading"
SPAN = 2**32  # a pair is one number, with a half for each term

relation, source, authority = pl.col("relation"), pl.col("source"), pl.col("authority")
from_dictionary, reviewed = source == "dict", source == "review"
is_open, is_refused = pl.col("reason").is_null(), pl.col("reading").is_not_null()


def merge(
    claims: pl.LazyFrame, lexicon: pl.DataFrame, withdrawn: pl.Series, language: RuleLanguage
) -> dict[str, pl.LazyFrame]:
    """Of several reviews or own glossaries on one pair, the last in `claims` counts."""
    forms = _forms(claims, lexicon, language).with_columns(withdrawn=pl.col("key").is_in(withdrawn.implode()))
    numbered = _numbered(claims, forms)
    is_shared = (pl.col("pair") == pl.col("pair").shift(1)) | (pl.col("pair") == pl.col("pair").shift(-1))
    numbered = numbered.with_columns(shared=is_shared.fill_null(False))
    # Nearly all pairs have one claim, and need no settling.
    claims = numbered.lazy().filter(~pl.col("shared")).merge_sorted(_settled(numbered.filter("shared")).lazy(), "pair")
    claims = with_reasons(
        claims,
        {
            "reviewed as unrelated": (relation == UNRELATED) & reviewed,
            "blocked": relation == UNRELATED,
            REFUSED: is_refused & (authority == 0),
        },
    )
    rejected, corpus = _spelled(claims.filter(~is_open), forms).collect(), _spelled(claims.filter(is_open), forms)
    conflicts = rejected.filter(reason=CONFLICT).select(*PAIR, "term1", "term2", "relation", "source", "evidence")
    refused = rejected.filter(is_refused, reason=REFUSED).lazy().join(claims.filter(is_open), "pair", "anti")
    refused = refused.select(pl.col(*PAIR, "term1", "term2", "relation", "reading").cast(pl.String))
    proposed = ~from_dictionary & ~reviewed & ~(pl.col("listed1") & pl.col("listed2"))
    trust = trust_of(numbered.lazy().filter(authority == 0), authority > 0)
    return {
        "corpus": corpus.with_columns(proposed=proposed, trust=trust),
        "conflicts": conflicts.unique().sort(pl.all()).lazy(),
        "refused": refused.sort(pl.all()).unique(PAIR, keep="first", maintain_order=True),
        "rejects": as_rejects(rejected).sort("item", "reason").lazy(),
    }


def _forms(claims: pl.LazyFrame, lexicon: pl.DataFrame, language: RuleLanguage) -> pl.DataFrame:
    """A row for each key that is claimed, in order. An inflected form of a term in the lexicon becomes that term.

    A key has one spelling: the lexicon's, or else the one with the fewest capitals.
    """
    seen = pl.concat(claims.select(form=f"key{side}", written=f"term{side}") for side in "12")
    forms = seen.group_by("form").agg(pl.max("written")).collect()
    listed = lexicon["key"].implode()
    entry = pl.col("form").replace(language.fold(forms.filter(~pl.col("form").is_in(listed))["form"].to_list()))
    forms = forms.with_columns(entry=entry)
    forms = forms.with_columns(key=pl.when(pl.col("entry").is_in(listed)).then("entry").otherwise("form"))
    forms = forms.join(lexicon.select("key", "term"), "key", "left").sort("key").with_row_index("row")
    return forms.with_columns(
        faulty=each_distinct(forms["form"], language.fault).is_not_null(),
        listed=pl.col("term").is_not_null(),
        term=pl.coalesce("term", "written"),
        number=pl.col("row").min().over("key"),
        lexeme=pl.col("row").min().over("entry"),
    )


def _numbered(claims: pl.LazyFrame, forms: pl.DataFrame) -> pl.DataFrame:
    """Numbers take a fraction of the room of keys, sort and compare far faster, and are in the same order."""
    claims = claims.select(
        pl.col(*PAIR).cast(pl.Enum(forms["form"])).to_physical(),
        pl.exclude(*PAIR, "term1", "term2", "authority").cast(pl.Categorical),
        "authority",
        reason=pl.lit(None, pl.Categorical),
    )
    numbers, lexemes, withdrawn, faulty = (
        [_looked_up(forms[name], pl.col(key)) for key in PAIR] for name in ("number", "lexeme", "withdrawn", "faulty")
    )
    reasons = {
        "forms of one term": lexemes[0] == lexemes[1],
        "a term is withdrawn": withdrawn[0] | withdrawn[1],
        "a term would be rejected from a list": faulty[0] | faulty[1],
    }
    pair = pl.min_horizontal(numbers).cast(pl.UInt64) * SPAN + pl.max_horizontal(numbers)
    return with_reasons(claims, reasons).with_columns(pair=pair).drop(PAIR).collect().sort("pair", maintain_order=True)


def _looked_up(column: pl.Series, rows: pl.Expr) -> pl.Expr:
    """As `gather`, which would hold up a stream until it had all the rows."""
    return rows.map_batches(column.gather, column.dtype, is_elementwise=True)


def _settled(claims: pl.DataFrame) -> pl.DataFrame:
    """Of claims that agree, the labeller's leads, and a dictionary's agreement shows in its source."""
    highest = authority.filter(is_open).max().over("pair")
    is_last_word = (authority == highest) & pl.struct("pair", authority).is_last_distinct()
    reasons = {
        "overruled by a review": (highest == REVIEW) & ~is_last_word,
        "overruled by a glossary": ((highest == OWN_GLOSSARY) & ~is_last_word)
        | ((highest == BUILT_IN_GLOSSARY) & ~_any(authority > 0, relation)),
        REFUSED: (highest == 0) & _any(is_refused, relation),
        "antonym wins over co-hyponym": (relation == "co-hyponym") & _any(relation == "antonym"),
        CONFLICT: _any(relation == "synonym") & _any(relation != "synonym"),
    }
    order = ("pair", ~is_open, from_dictionary, -authority, pl.col("domain").cast(DOMAIN_RANK), "evidence", "hypernym")
    claims, leads = with_reasons(claims, reasons).sort(order), pl.col("pair").is_first_distinct()
    confirmed = pl.format("{}+dict", source).cast(pl.Categorical)
    # The offline labeller draws on the built-in glossary, which cannot confirm itself.
    is_independent = (authority != BUILT_IN_GLOSSARY) | (pl.first("evidence").over("pair") != FROM_GLOSSARY)
    claims = claims.with_columns(confirms=from_dictionary & is_independent)
    is_confirmed = leads & ~from_dictionary & _any(pl.col("confirms"))
    claims = claims.with_columns(
        source=pl.when(is_confirmed).then(confirmed).otherwise(source), authority=highest.fill_null(0)
    )
    return with_reasons(claims, {"a repeat": ~leads}).drop("confirms")


def _any(condition: pl.Expr, *alike: pl.Expr) -> pl.Expr:
    """Whether it holds for some claim on the same pair that has not been rejected."""
    return (condition & is_open).any().over("pair", *alike)


def _spelled(claims: pl.LazyFrame, forms: pl.DataFrame) -> pl.LazyFrame:
    numbers = {"1": pl.col("pair") // SPAN, "2": pl.col("pair") % SPAN}
    return claims.with_columns(
        _looked_up(forms[name], number.cast(pl.UInt32)).alias(name + side)
        for side, number in numbers.items()
        for name in ("key", "term", "listed")
    )
