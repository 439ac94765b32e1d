"""What is to be asked, and what was answered."""

from collections.abc import Iterator

import polars as pl

from anlam.handoffs.checks import Check, Rows, holds, one_of, same_keys, unique, within
from anlam.handoffs.declaration import REJECTS, Handoff
from anlam.handoffs.lexicon import ORIGINS
from anlam.handoffs.requests import over_budget
from anlam.records import DOMAINS, RELATIONS
from anlam.records.plans import PlanFacts
from anlam.settings import Gates, Settings
from anlam.storage.output import Output

ITEMS = pl.Schema({"key": pl.String, "reason": pl.String})
"""The reason why an item has no answer, or "" if it has one."""
QUALITY = pl.Schema({"job": pl.Int64, "model": pl.String, "measure": pl.String, "hits": pl.Int64, "trials": pl.Int64})
PAIRS = pl.Schema(
    dict.fromkeys(
        ("asked", "key1", "key2", "term1", "term2", "relation", "source", "domain", "evidence", "hypernym"), pl.String
    )
)


def quality_floors(gates: Gates) -> dict[str, float]:
    return {"agreement": gates.min_agreement, "recognition": gates.min_recognised, "occurrence": 1 - gates.max_rejected}


def is_good_enough(gates: Gates) -> pl.Expr:
    """Over rows of QUALITY. Two standard deviations of grace keep a small job from failing by chance."""
    floor, trials = pl.col("measure").replace_strict(quality_floors(gates), return_dtype=pl.Float64), pl.col("trials")
    return pl.col("hits") >= floor * trials - 2 * (trials * floor * (1 - floor)).sqrt()


def _expect_plan(plan: Output, settings: Settings) -> Iterator[Check]:
    facts, items = PlanFacts.model_validate(plan.facts), plan.table("items", ["key", "shard"])
    yield unique("each item is in one shard", items, "key")
    yield one_of("each item's shard is listed", items, "shard", [shard.name for shard in facts.shards] or [""])
    if facts.subject == "labelling":
        yield same_keys("every term is planned", plan.input("lexicon").table("lexicon", ["key"])["key"], items["key"])
    if (budget := settings.budget_usd) is not None and facts.estimate.items:
        claim = f"the month's spend and this plan's reserve stay within ${budget:,.2f} (labeller.budget_usd)"
        request = over_budget(facts, plan.manifest.settings.get("month", "the month"), budget)
        yield within(claim, facts.needed_usd, most=budget, unit="${:,.2f}", request=request)


def _expect_answers(shard: Output, settings: Settings) -> Iterator[Check]:
    items, planned, quality = shard.table("items"), shard.manifest.settings["items"], shard.table("quality")
    answered = items.filter(reason="")["key"].implode()
    yield unique("each item occurs once", items, "key")
    yield within(f"all {planned:,} planned items are accounted for", len(items), least=planned, most=planned)
    yield holds("all that was found answers a question", shard.table("findings"), pl.col("asked").is_in(answered))
    for measure, floor in quality_floors(settings.gates).items():
        if len(rows := quality.filter(measure=measure)):
            yield holds(_QUALITY_CLAIMS[measure].format(floor), rows, is_good_enough(settings.gates))


_QUALITY_CLAIMS = {
    "agreement": "each job agrees with the wordnet on {:.0%} of the pairs that it knows (gates.min_agreement)",
    "recognition": "each job gives a known pair for {:.0%} of the terms that the wordnet knows (gates.min_recognised)",
    "occurrence": "{:.0%} of each job's terms occur in their passages (gates.max_rejected)",
}


def expect_pairs(pairs: Rows) -> Iterator[Check]:
    yield one_of("every relation is known", pairs, "relation", RELATIONS)
    yield one_of("every domain is known", pairs, "domain", DOMAINS)
    yield holds("no term is paired with itself, and the lesser key comes first", pairs, pl.col("key1") < pl.col("key2"))
    yield holds("no term is empty", pairs, (pl.col("term1") != "") & (pl.col("term2") != ""))


def _expect_labels(shard: Output, settings: Settings) -> Iterator[Check]:
    pairs = shard.table("findings")
    yield from _expect_answers(shard, settings)
    yield from expect_pairs(pairs)
    yield one_of("every pair names its labeller", pairs, "source", ["llm", "offline"])


def _expect_extracted(shard: Output, settings: Settings) -> Iterator[Check]:
    yield from _expect_answers(shard, settings)
    yield one_of("every term is of a known kind", shard.table("findings"), "origin", ORIGINS)


PLAN = Handoff(
    "plan",
    {
        "items": pl.Schema(
            {
                "key": pl.String,
                "text": pl.String,
                "cluster": pl.Int64,
                "shard": pl.String,
                "ask": pl.Boolean,
                "pilot": pl.Boolean,
            }
        )
    },
    _expect_plan,
)
LABELS = Handoff("labels", {"items": ITEMS, "findings": PAIRS, "rejects": REJECTS, "quality": QUALITY}, _expect_labels)
EXTRACTED = Handoff(
    "extracted",
    {**LABELS.tables, "findings": pl.Schema({"asked": pl.String, "term": pl.String, "origin": pl.String})},
    _expect_extracted,
)
