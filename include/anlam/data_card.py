"""What a release says of itself."""

from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

import polars as pl
from jinja2 import Environment, PackageLoader

from anlam.language.base import Language
from anlam.run import Run
from anlam.storage.output import Output
from anlam.storage.statistics import Statistics


class Credit(NamedTuple):
    name: str
    use: str
    licence: str


def describe(tables: Mapping[str, pl.DataFrame], previous: str | None, language: Language) -> Statistics:
    corpus, lexicon = tables["corpus"], tables["lexicon"]
    keys = pl.concat([corpus["key1"], corpus["key2"]]).unique()
    foreign = keys.filter(keys.str.contains(language.foreign_spelling)).implode()
    words = corpus.select(
        pl.sum_horizontal(pl.col("key1", "key2").str.count_matches(" ", literal=True)) + 2
    ).to_series()
    pairs, tokens = max(len(corpus), 1), max(int(words.sum()), 1)
    return Statistics(
        pairs=len(corpus),
        terms=len(lexicon),
        clusters=lexicon["cluster"].n_unique(),
        relations=_counts(corpus["relation"]),
        sources=_counts(corpus["source"]),
        domains=_counts(corpus["domain"]),
        origins=_counts(lexicon["origins"].explode()),
        cluster_sizes=_counts(lexicon["cluster"].unique_counts().cast(pl.String)),
        proposed=int(corpus["proposed"].sum()),
        conflicts=tables["conflicts"].n_unique(["key1", "key2"]),
        unanswered=len(tables["unanswered"]),
        withdrawn=len(tables["withdrawn"]),
        type_token_ratio=round(keys.str.split(" ").explode().n_unique() / tokens, 4),
        mean_words=round(tokens / pairs, 2),
        max_words=words.to_frame().max().item() or 0,
        foreign_share=round(len(corpus.filter(pl.any_horizontal(pl.col("key1", "key2").is_in(foreign)))) / pairs, 4),
        previous=previous,
        changes=_counts(tables["changes"]["change"]),
    )


def _counts(values: pl.Series) -> dict[str, int]:
    return dict(values.rename("value").value_counts().sort("count", "value", descending=[True, False]).rows())


def sources_of(run: Run, inputs: Output, corpus: pl.DataFrame) -> list[Credit]:
    listed = inputs.table("files").group_by("role", pl.col("name").str.extract("^([^/]+)"), maintain_order=True).len()
    credits = [
        Credit("the wordnet", role, run.knowledge.credit)
        if name == "builtin"
        else Credit(name, role if count == 1 else f"{role}, {count:,} files", _licence(run, name))
        for role, name, count in listed.rows()
    ]
    if corpus["source"].str.starts_with("offline").any():
        credits.append(Credit("the offline labeller", "pairs, from the wordnet and from rules", run.knowledge.credit))
    models = corpus.filter(pl.col("source").str.starts_with("llm"))["evidence"].unique().sort()
    return credits + [
        Credit(model, "model-labelled pairs", "Google Cloud's terms for model output") for model in models
    ]


def _licence(run: Run, name: str) -> str:
    stated = {PurePosixPath(source).name: licence for source, licence in run.settings.inputs.licences.items()}
    return stated.get(name, "not stated: give it under inputs.licences")


def data_card(ref: str, language: Language, statistics: Statistics, credits: list[Credit]) -> str:
    templates = Environment(loader=PackageLoader("anlam", "."), trim_blocks=True, keep_trailing_newline=True)
    templates.filters["cell"] = lambda text: " ".join(text.split()).translate({ord(c): f"\\{c}" for c in r"\|<[`*"})
    card = templates.get_template("data_card.md.jinja")
    return card.render(name=ref.removeprefix("releases/"), language=language.name, s=statistics, credits=credits)
