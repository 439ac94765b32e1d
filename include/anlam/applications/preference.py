"""Which of two synonyms to prefer."""

import polars as pl


def choose_preferred(synonyms: pl.DataFrame, lexicon: pl.DataFrame) -> pl.DataFrame:
    """Each variant, with the best of its direct synonyms that is no variant itself, and whether that one is backed."""
    terms = _ranked(synonyms, lexicon)
    links = synonyms.select("key1", "key2")
    for side in ("key1", "key2"):
        links = links.join(terms.select(pl.col("key").alias(side), "rank"), side).drop(side)
    links = links.select(better=pl.min_horizontal(pl.all()), worse=pl.max_horizontal(pl.all()))
    links = links.sort("better")  # so a term's own fate is settled before it is offered to others
    chosen: dict[int, int] = {}
    for better, worse in zip(links["better"].to_list(), links["worse"].to_list(), strict=True):
        if better not in chosen:
            chosen.setdefault(worse, better)
    variants, preferred = terms[list(chosen)], terms[list(chosen.values())]
    backed = preferred["uses"].is_not_null() | (variants["abbreviation"] & ~preferred["abbreviation"])
    return variants.select("key", other=preferred["key"], term=preferred["term"], backed=backed)


def _ranked(synonyms: pl.DataFrame, lexicon: pl.DataFrame) -> pl.DataFrame:
    sides = pl.concat(synonyms.lazy().select(key=f"key{side}", term=f"term{side}") for side in "12")
    terms = sides.group_by("key").agg(pl.first("term"), synonyms=pl.len().cast(pl.Int64))

    def found_as(origin: str) -> pl.Expr:
        return pl.col("origins").list.contains(origin).fill_null(False)

    in_capitals = pl.col("term").str.contains(r"^\P{Ll}*\p{Lu}\P{Ll}*$")
    order = [
        pl.col("abbreviation"),
        ~found_as("definition"),
        ~found_as("seed"),
        -pl.col("uses").fill_null(0),
        -pl.col("synonyms"),
        pl.col("key").str.len_chars(),
        pl.col("key"),
    ]
    terms = terms.join(lexicon.lazy(), "key", how="left").with_columns(
        abbreviation=found_as("abbreviation") | in_capitals
    )
    return terms.sort(order).with_row_index("rank").collect()
