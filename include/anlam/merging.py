"""Settling what several sources claim about pairs of terms. Each claim becomes a record or a reject."""

import polars as pl

from anlam.columns import DOMAIN_RANK, as_rejects, with_reasons
from anlam.language.base import Language
from anlam.records import PAIR, UNRELATED

CLAIMS = pl.Schema(
    dict.fromkeys((*PAIR, "term1", "term2", "relation", "source", "domain", "evidence", "hypernym"), pl.String)
)
CONFLICT = "the sources disagree"

relation, source = pl.col("relation"), pl.col("source")
from_dictionary, reviewed = source == "dict", source == "review"
is_open = pl.col("reason").is_null()


def merge(
    claims: pl.DataFrame, lexicon: pl.DataFrame, withdrawn: pl.Series, language: Language
) -> dict[str, pl.DataFrame]:
    """Of several reviews of one pair, the last in `claims` counts. Otherwise their order does not matter."""
    forms = _forms(claims, lexicon, language).with_columns(withdrawn=pl.col("key").is_in(withdrawn.implode()))
    claims = _numbered(claims, forms)
    is_shared = (pl.col("pair") == pl.col("pair").shift(1)) | (pl.col("pair") == pl.col("pair").shift(-1))
    claims = claims.with_columns(shared=is_shared.fill_null(False))
    # Nearly all pairs have one claim, and need no settling.
    claims = claims.filter(~pl.col("shared")).merge_sorted(_settled(claims.filter("shared")), "pair")
    claims = _spelled(with_reasons(claims, {"reviewed as unrelated": relation == UNRELATED}), forms)
    rejected = claims.filter(~is_open)
    conflicts = rejected.filter(reason=CONFLICT).select(*PAIR, "term1", "term2", "relation", "source", "evidence")
    return {
        "corpus": claims.filter(is_open).with_columns(proposed=~from_dictionary & ~reviewed & ~pl.col("listed")),
        "conflicts": conflicts.unique().sort(pl.all()),
        "rejects": as_rejects(rejected).sort("item", "reason"),
    }


def _forms(claims: pl.DataFrame, lexicon: pl.DataFrame, language: Language) -> pl.DataFrame:
    """A row for each key that is claimed, in order. An inflected form of a term in the lexicon becomes that term.

    A key has one spelling: the lexicon's, or else the one with the fewest capitals.
    """
    seen = pl.concat(claims.lazy().select(form=f"key{side}", written=f"term{side}") for side in "12")
    forms = seen.group_by("form").agg(pl.max("written")).collect(engine="streaming")
    listed = lexicon["key"].implode()
    entry = pl.col("form").replace(language.fold(forms.filter(~pl.col("form").is_in(listed))["form"].to_list()))
    forms = forms.with_columns(entry=entry)
    forms = forms.with_columns(key=pl.when(pl.col("entry").is_in(listed)).then("entry").otherwise("form"))
    forms = forms.join(lexicon.select("key", "term"), "key", "left").sort("key").with_row_index("row")
    return forms.with_columns(
        listed=pl.col("term").is_not_null(),
        term=pl.coalesce("term", "written"),
        number=pl.col("row").min().over("key"),
        lexeme=pl.col("row").min().over("entry"),
    )


def _numbered(claims: pl.DataFrame, forms: pl.DataFrame) -> pl.DataFrame:
    """Numbers sort and compare far faster than keys, and in the same order."""
    one, other = (
        forms.select("number", "lexeme", "withdrawn")[claims[key].replace_strict(forms["form"], forms["row"])]
        for key in PAIR
    )
    numbers = one["number"], other["number"].alias("other")
    claims = claims.drop(*PAIR, "term1", "term2").with_columns(
        number1=pl.min_horizontal(numbers), number2=pl.max_horizontal(numbers), reason=pl.lit(None, pl.String)
    )
    reasons = {
        "forms of one term": pl.lit(one["lexeme"] == other["lexeme"]),
        "a term is withdrawn": pl.lit(one["withdrawn"] | other["withdrawn"]),
    }
    pair = pl.col("number1").cast(pl.UInt64) * len(forms) + pl.col("number2")
    return with_reasons(claims, reasons).with_columns(pair=pair).sort("pair", maintain_order=True)


def _settled(claims: pl.DataFrame) -> pl.DataFrame:
    """Of claims that agree, the labeller's leads, and a dictionary's agreement shows in its source."""
    is_last_review = reviewed & pl.struct("pair", reviewed).is_last_distinct()
    reasons = {
        "overruled by a review": _any(reviewed) & ~is_last_review,
        "antonym wins over co-hyponym": (relation == "co-hyponym") & _any(relation == "antonym"),
        CONFLICT: _any(relation == "synonym") & _any(relation != "synonym"),
    }
    order = ("pair", ~is_open, from_dictionary, pl.col("domain").cast(DOMAIN_RANK), "evidence", "hypernym")
    claims, leads = with_reasons(claims, reasons).sort(order), pl.col("pair").is_first_distinct()
    is_confirmed = leads & _any(from_dictionary) & ~from_dictionary
    claims = claims.with_columns(source=pl.when(is_confirmed).then(source + "+dict").otherwise(source))
    return with_reasons(claims, {"a repeat": ~leads})


def _any(condition: pl.Expr) -> pl.Expr:
    """Whether it holds for some claim on the same pair that has not been rejected."""
    return (condition & is_open).any().over("pair")


def _spelled(claims: pl.DataFrame, forms: pl.DataFrame) -> pl.DataFrame:
    one, other = (forms.select("key", "term", "listed")[claims[f"number{side}"]] for side in "12")
    return claims.with_columns(
        key1=one["key"],
        key2=other["key"],
        term1=one["term"],
        term2=other["term"],
        listed=one["listed"] & other["listed"],
    )
