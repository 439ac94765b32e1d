"""What a release says of itself."""

from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import polars as pl
from jinja2 import Environment, PackageLoader

from anlam.corpus.trust import FROM_GLOSSARY, is_from_wordnet
from anlam.handoffs.checks import count_rows
from anlam.knowledge import load_knowledge
from anlam.knowledge.glossary import BUILT_IN
from anlam.language.rules import RuleLanguage
from anlam.records import PAIR
from anlam.records.statistics import Statistics
from anlam.run import Run
from anlam.storage.output import Output
from anlam.tables.columns import tally

GLOSSARY_CREDIT = (
    "Part of anlam, Apache-2.0. Model-labelled: written and read again blind by models, unchecked by lawyers"
)


class Credit(NamedTuple):
    name: str
    use: str
    licence: str


def describe(tables: Mapping[str, pl.LazyFrame], facts: Mapping[str, Any], language: RuleLanguage) -> Statistics:
    corpus, lexicon = tables["corpus"], tables["lexicon"].select("origins", "cluster").collect()
    keys = pl.concat(corpus.select(key=key) for key in PAIR).unique().collect()["key"]
    foreign = keys.filter(keys.str.contains(language.foreign_spelling)).implode()
    words = pl.sum_horizontal(pl.col(*PAIR).str.count_matches(" ", literal=True)).cast(pl.Int64) + 2
    totals = corpus.select(
        pairs=pl.len(),
        proposed=pl.sum("proposed"),
        from_wordnet=is_from_wordnet.sum(),
        tokens=words.sum(),
        max_words=words.max().fill_null(0),
        foreign=pl.any_horizontal(pl.col(*PAIR).is_in(foreign)).sum(),
    )
    total = totals.collect().row(0, named=True)
    pairs, tokens = max(total["pairs"], 1), max(total["tokens"], 1)
    return Statistics(
        pairs=total["pairs"],
        terms=len(lexicon),
        clusters=lexicon["cluster"].n_unique(),
        relations=tally(corpus, pl.col("relation")),
        sources=tally(corpus, pl.col("source")),
        domains=tally(corpus, pl.col("domain")),
        trusts=tally(corpus, pl.col("trust")),
        aliases=count_rows(tables["glossary"].filter(relation="alias")),
        origins=tally(lexicon.lazy(), pl.col("origins").explode()),
        cluster_sizes=tally(lexicon.lazy(), pl.col("cluster").unique_counts().cast(pl.String)),
        proposed=total["proposed"],
        from_wordnet=total["from_wordnet"],
        conflicts=count_rows(tables["conflicts"].unique(PAIR)),
        agreement=facts["agreement"],
        refused=count_rows(tables["refused"]),
        cleaned=count_rows(tables["cleaned"]),
        unanswered=count_rows(tables["unanswered"]),
        withdrawn=count_rows(tables["withdrawn"]),
        type_token_ratio=round(keys.str.split(" ").explode().n_unique() / tokens, 4),
        mean_words=round(tokens / pairs, 2),
        max_words=total["max_words"],
        foreign_share=round(total["foreign"] / pairs, 4),
        previous=facts["previous"],
        changes=tally(tables["changes"], pl.col("change")),
        last_month=facts["last_month"],
        month_changes=tally(tables["month_changes"], pl.col("change")),
    )


def sources_of(run: Run, inputs: Output, corpus: pl.LazyFrame) -> list[Credit]:
    listed = (
        inputs.table("files")
        .group_by("role", pl.col("name").str.extract(f"^({BUILT_IN}|[^/]+)"), maintain_order=True)
        .len()
    )
    listed = listed.filter(pl.col("role") != "checks")
    has_glossary, listed = BUILT_IN in listed["name"], listed.filter(pl.col("name") != BUILT_IN)
    credits = [
        Credit("the wordnet", role, run.knowledge.credit)
        if name == "builtin"
        else Credit(name, role if count == 1 else f"{role}, {count:,} files", _licence(run, name))
        for role, name, count in listed.rows()
    ]
    origins = corpus.select("source", "evidence").unique().collect()
    if origins["source"].str.starts_with("offline").any():
        credits.append(Credit("the offline labeller", "pairs, from the wordnet and from rules", run.knowledge.credit))
    if has_glossary or FROM_GLOSSARY in origins["evidence"]:
        credits.append(Credit("the legal glossary", "pairs and aliases" if has_glossary else "pairs", GLOSSARY_CREDIT))
    models = origins.filter(pl.col("source").str.starts_with("llm"))["evidence"].unique().sort()
    return credits + [
        Credit(model, "model-labelled pairs", "The terms of the model's maker for its output") for model in models
    ]


def _licence(run: Run, name: str) -> str:
    stated = {PurePosixPath(source).name: licence for source, licence in run.settings.inputs.licences.items()}
    return stated.get(name, "not stated: give it under inputs.licences")


def data_card(ref: str, language: RuleLanguage, statistics: Statistics, credits: list[Credit]) -> str:
    templates = Environment(loader=PackageLoader(__package__, "."), trim_blocks=True, keep_trailing_newline=True)
    templates.filters["cell"] = lambda text: " ".join(text.split()).translate({ord(c): f"\\{c}" for c in r"\|<[`*"})
    card = templates.get_template("data_card.md.jinja")
    return card.render(
        name=ref.removeprefix("releases/"),
        language=language,
        s=statistics,
        credits=credits,
        wordnet=load_knowledge(language.code).credit,
    )
