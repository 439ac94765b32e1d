"""Planning what to ask, and getting one shard's answers."""

import re
from collections.abc import Sequence

import polars as pl

from anlam.errors import AnlamError
from anlam.handoffs.answers import PLAN
from anlam.handoffs.declaration import Recipe
from anlam.labelling import labeller_for
from anlam.labelling.base import Labeller
from anlam.records.plans import PILOT, PlanFacts, PlannedShard
from anlam.run import Run, Waiting
from anlam.storage.output import Output

MAX_SHARDS = 1000  # Airflow maps no more than 1,024 tasks


def plan_extraction(run: Run, documents: Output) -> Output:
    labeller = labeller_for(run, "extraction")
    recipe = PLAN.recipe(run.store, 1, {"documents": documents}, **labeller.plan_settings())
    return recipe.find() or _plan(recipe, labeller, labeller.passages(documents), run.settings.labeller.shard_size)


def plan_labelling(run: Run, lexicon: Output, clusters: Output) -> Output:
    labeller = labeller_for(run, "labelling")
    recipe = PLAN.recipe(run.store, 1, {"lexicon": lexicon, "clusters": clusters}, **labeller.plan_settings())
    if done := recipe.find():
        return done
    terms = lexicon.table("lexicon", ["key", "term"]).rename({"term": "text"}).join(clusters.table("members"), "key")
    return _plan(recipe, labeller, terms.with_columns(title="key"), run.settings.labeller.shard_size)


def _plan(recipe: Recipe, labeller: Labeller, items: pl.DataFrame, shard_size: int) -> Output:
    """An item's shard does not depend on whether it has an answer, so a rerun has the same shards."""
    quote = labeller.quote(_sharded(items.sort("cluster", "key"), shard_size))
    shards = quote.items.group_by(name="shard", maintain_order=True).agg(items=pl.len(), to_ask=pl.sum("ask"))
    pilot_size = int(quote.items["pilot"].sum())
    pilot = [PlannedShard(name=PILOT, items=pilot_size, to_ask=pilot_size)] if pilot_size else []
    facts = PlanFacts(
        subject=labeller.subject,
        shards=[*pilot, *map(PlannedShard.model_validate, shards.to_dicts())],
        estimate=quote.estimate,
        committed_usd=quote.committed_usd,
        pairs_to_check=quote.pairs_to_check,
        lost_jobs=quote.lost_jobs,
    )
    return recipe.write({"items": quote.items}, facts=facts.model_dump())


def _sharded(items: pl.DataFrame, size: int) -> pl.DataFrame:
    """Even shards of whole clusters, named like the volumes of a dictionary."""
    count = min(-(-len(items) // size), MAX_SHARDS)
    items = items.with_row_index().with_columns(
        number=pl.col("index").min().over("cluster").cast(pl.Int64) * count // max(len(items), 1),
        title=pl.col("title").first().over("cluster"),
    )
    bounds = items.group_by("number", maintain_order=True).agg(first=pl.first("title"), last=pl.last("title"))
    names = {number: f"{number + 1:02} {_short(first)} – {_short(last)}" for number, first, last in bounds.rows()}
    return items.with_columns(shard=pl.col("number").replace_strict(names, return_dtype=pl.String))


def _short(title: str) -> str:
    # Letters and digits only: the name passes through templates, logs and alerts.
    return " ".join(re.findall(r"[^\W_]+", title))[:20].strip()


def list_pilot(run: Run, plan: Output) -> list[str]:
    return [shard.name for shard in PlanFacts.model_validate(plan.facts).shards if shard.name == PILOT]


def list_shards(run: Run, plan: Output, pilots: Sequence[Output]) -> list[str]:
    if list_pilot(run, plan) and not pilots:
        raise AnlamError("the pilot has not passed its gate, so the other shards will not be paid for: clear the pilot")
    return [shard.name for shard in PlanFacts.model_validate(plan.facts).shards if shard.name != PILOT]


def answer_shard(run: Run, plan: Output, shard: str) -> Output | Waiting:
    facts = PlanFacts.model_validate(plan.facts)
    if shard not in (planned.name for planned in facts.shards):
        raise AnlamError(f"the plan no longer has the shard {shard!r}: clear the plan with everything downstream")
    if plan.manifest.settings["kind"] != run.settings.labeller.kind:
        raise AnlamError("labeller.kind has changed since the plan was made: clear the plan with everything downstream")
    return labeller_for(run, facts.subject).answer(plan, shard, items_of(plan, shard))


def items_of(plan: Output, shard: str) -> pl.DataFrame:
    return plan.scan("items").filter(pl.col("pilot") if shard == PILOT else pl.col("shard") == shard).collect()
