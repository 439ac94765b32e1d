"""Settling what several sources claim about pairs of terms. Each claim becomes a record or a reject."""

import polars as pl

from anlam.columns import DOMAIN_RANK, as_rejects, in_key_order
from anlam.language.base import Language
from anlam.records import UNRELATED

PAIR = ("key1", "key2")
CLAIMS = pl.Schema(
    dict.fromkeys((*PAIR, "term1", "term2", "relation", "source", "domain", "evidence", "hypernym"), pl.String)
)
CONFLICT = "the sources disagree"

relation, source = pl.col("relation"), pl.col("source")
is_open = pl.col("reason").is_null()


def merge(
    claims: pl.DataFrame, lexicon: pl.DataFrame, withdrawn: pl.Series, language: Language
) -> dict[str, pl.DataFrame]:
    """Of several reviews of one pair, the last in `claims` counts. Otherwise their order does not matter."""
    claims = _spelled(_folded(claims, lexicon, language), lexicon)
    claims = claims.sort(*PAIR, maintain_order=True).with_columns(pair=pl.struct(*PAIR).rle_id())
    reviewed = source == "review"
    for reason, condition in {
        "a term is withdrawn": pl.any_horizontal(pl.col(*PAIR).is_in(withdrawn.implode())),
        "overruled by a review": _any(reviewed) & ~(reviewed & pl.struct("pair", reviewed).is_last_distinct()),
        "reviewed as unrelated": relation == UNRELATED,
        "antonym wins over co-hyponym": (relation == "co-hyponym") & _any(relation == "antonym"),
        CONFLICT: _any(relation == "synonym") & _any(relation != "synonym"),
    }.items():
        claims = claims.with_columns(reason=pl.coalesce("reason", pl.when(condition).then(pl.lit(reason))))
    corpus, repeats = _agreed(claims.filter(is_open))
    rejects = pl.concat([as_rejects(claims.filter(~is_open), pl.col("reason")), as_rejects(repeats, "a repeat")])
    conflicts = claims.filter(reason=CONFLICT).select(*PAIR, "term1", "term2", "relation", "source", "evidence")
    return {
        "corpus": corpus.with_columns(proposed=(source != "dict") & (source != "review") & ~pl.col("listed")),
        "conflicts": conflicts.unique().sort(pl.all()),
        "rejects": rejects.sort("item", "reason"),
    }


def _any(condition: pl.Expr) -> pl.Expr:
    """Whether it holds for some claim on the same pair that has not been rejected."""
    return (condition & is_open).any().over("pair")


def _folded(claims: pl.DataFrame, lexicon: pl.DataFrame, language: Language) -> pl.DataFrame:
    """An inflected form of a term in the lexicon becomes that term; two forms of any one term are no pair."""
    keys = pl.concat([claims["key1"], claims["key2"]]).unique()
    entries = language.fold(keys.filter(~keys.is_in(lexicon["key"].implode())).sort().to_list())
    known = set(lexicon["key"].filter(lexicon["key"].is_in(list(entries.values()))))
    into_lexicon = {form: entry for form, entry in entries.items() if entry in known}
    same_term = pl.col("key1").replace(entries) == pl.col("key2").replace(entries)
    reason = pl.when(same_term).then(pl.lit("forms of one term"))
    return in_key_order(claims.with_columns(pl.col(*PAIR).replace(into_lexicon), reason=reason))


def _spelled(claims: pl.DataFrame, lexicon: pl.DataFrame) -> pl.DataFrame:
    """One spelling for each key: the lexicon's, or else the one with the fewest capitals."""
    seen = pl.concat(claims.select(key=f"key{side}", term=f"term{side}") for side in "12")
    others = seen.join(lexicon, "key", how="anti").unique().group_by("key").agg(pl.max("term"))
    spellings = pl.concat([lexicon.select("key", "term"), others])
    return claims.with_columns(
        **{f"term{side}": pl.col(f"key{side}").replace_strict(spellings["key"], spellings["term"]) for side in "12"},
        listed=pl.all_horizontal(pl.col(*PAIR).is_in(lexicon["key"].implode())),
    )


def _agreed(claims: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The labeller's claim leads, and a dictionary's agreement shows in its source."""
    from_dictionary = source == "dict"
    claims = claims.sort("pair", from_dictionary, pl.col("domain").cast(DOMAIN_RANK), "evidence", "hypernym")
    claims = claims.with_columns(leads=pl.col("pair").is_first_distinct(), confirmed=_any(from_dictionary))
    both = pl.when(pl.col("confirmed") & ~from_dictionary).then(source + "+dict").otherwise(source)
    return claims.filter("leads").with_columns(source=both), claims.filter(~pl.col("leads"))
