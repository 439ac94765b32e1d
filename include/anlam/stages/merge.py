"""One corpus from the labeller's pairs, the dictionaries' and the reviewers'."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from anlam.corpus.baseline import find_baseline, listed_terms, wrongly_withdrawn
from anlam.corpus.cleaning import cleaned_terms, corrected
from anlam.corpus.entries import standing, with_aliases
from anlam.corpus.merging import BUILT_IN_GLOSSARY, CLAIMS, OWN_GLOSSARY, REVIEW, merge
from anlam.handoffs.answers import LABELS
from anlam.handoffs.checks import count_rows
from anlam.handoffs.corpus import CORPUS, WITHDRAWN
from anlam.handoffs.lexicon import input_digest, read_inputs
from anlam.knowledge.glossary import BUILT_IN, pairs_of
from anlam.records import PAIR
from anlam.records.statistics import Agreement
from anlam.run import Run
from anlam.storage.digests import digest_of
from anlam.storage.output import Output, numbered
from anlam.tables.columns import with_domain


def merge_pairs(run: Run, inputs: Output, lexicon: Output, dictionary: Output, shards: Sequence[Output]) -> Output:
    terms = lexicon.table("lexicon", ["key", "term", "forms"])
    withdrawn = _withdrawn(run, terms)
    recipe = CORPUS.recipe(
        run.store,
        3,
        {"lexicon": lexicon, "dictionary": dictionary, **numbered("shard", shards)},
        rules=run.rules,
        reviews=input_digest(inputs, "reviews"),
        withdrawn=digest_of(withdrawn["key"].to_list()),
    )
    if done := recipe.find():
        return done
    reviews = read_inputs(inputs, "reviews", lambda path: _decisions(run, path))
    checked, flags = (
        pl.concat([LABELS.tables[name].to_frame(), *(shard.table(name) for shard in shards)])
        for name in ("checked", "flags")
    )
    parts = [
        CLAIMS.to_frame(eager=False),
        *(shard.scan("findings") for shard in shards),
        checked.lazy().filter(~pl.col("confirmed"), pl.col("relation") != "alias"),
        dictionary.scan("pairs"),
        _glossary_claims(dictionary.table("glossary")),
        *(
            decisions.lazy().with_columns(evidence=pl.lit(name), authority=pl.lit(REVIEW, pl.Int8))
            for name, decisions in reviews
        ),
    ]
    claims = (
        pl.concat(parts, how="diagonal")
        .select(CLAIMS.names())
        .with_columns(pl.col("hypernym").fill_null(""), pl.col("authority").fill_null(0))
    )
    cleaned = cleaned_terms(run, flags, claims)
    tables = merge(corrected(claims, cleaned), terms, withdrawn["key"], run.language)
    entries = with_aliases(
        run, dictionary.table("glossary"), checked.join(cleaned, left_on="asked", right_on="key", how="anti"), terms
    )
    glossary = standing(entries, withdrawn, [decisions for _, decisions in reviews])
    facts = {"rows_in": count_rows(claims), "agreement": _agreement(checked)}
    return recipe.write({**tables, "withdrawn": withdrawn, "glossary": glossary, "cleaned": cleaned}, facts=facts)


def _agreement(checked: pl.DataFrame) -> dict[str, dict[str, float]]:
    read = checked.filter(pl.col("reading") != "").unique([*PAIR, "relation"])
    counts = read.group_by("relation").agg(pl.sum("confirmed"), pl.len()).sort("relation")
    return {relation: Agreement.of(agreed, total).model_dump() for relation, agreed, total in counts.rows()}


def _glossary_claims(entries: pl.DataFrame) -> pl.LazyFrame:
    authority = pl.when(pl.col("evidence") == BUILT_IN).then(BUILT_IN_GLOSSARY).otherwise(OWN_GLOSSARY)
    return pairs_of(entries).lazy().with_columns(source=pl.lit("dict"), authority=authority.cast(pl.Int8))


def _withdrawn(run: Run, terms: pl.DataFrame) -> pl.DataFrame:
    """Terms that were once listed and are now not in the lexicon. No source may bring them back."""
    previous = find_baseline(run).release
    if previous is None:
        return WITHDRAWN.to_frame()
    withdrawn = previous.table("withdrawn").join(wrongly_withdrawn(previous), "key", "anti")
    present = pl.concat([terms["key"], terms["forms"].explode().drop_nulls()]).implode()
    return pl.concat([listed_terms(previous), withdrawn]).filter(~pl.col("key").is_in(present)).unique().sort("key")


def _decisions(run: Run, path: Path) -> pl.DataFrame:
    from anlam.readers.reviews import read_decisions

    rows = read_decisions(path, run.language).rename({"decision": "relation"})
    return with_domain(rows, run.knowledge).with_columns(source=pl.lit("review"))
