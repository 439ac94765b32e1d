"""What is to be asked, and what was answered."""

from collections.abc import Iterator

import polars as pl

from anlam.handoffs.checks import Check, Rows, holds, one_of, same_keys, unique, within
from anlam.handoffs.declaration import REJECTS, Handoff
from anlam.handoffs.lexicon import ORIGINS
from anlam.handoffs.quality import QUALITY, expect_quality, failing_jobs
from anlam.handoffs.requests import lost_answers, over_budget
from anlam.records import DOMAINS, PAIR, RELATIONS
from anlam.records.plans import BUDGET, PlanFacts
from anlam.settings import Settings
from anlam.storage.output import Output

ITEMS = pl.Schema({"key": pl.String, "reason": pl.String})
"""The reason why an item has no answer, or "" if it has one."""
PAIRS = pl.Schema(
    dict.fromkeys(
        ("asked", "key1", "key2", "term1", "term2", "relation", "source", "domain", "evidence", "hypernym"), pl.String
    )
)
FLAGS = pl.Schema(dict.fromkeys(("asked", "reason", "correction"), pl.String))
"""The strings that an LLM takes for no terms, or for misspellings."""
CHECKED = pl.Schema({**PAIRS, "reading": pl.String(), "confirmed": pl.Boolean()})
"""The pairs and aliases that went to a second reading. The reading is "" if none came back."""


def _expect_plan(plan: Output, settings: Settings) -> Iterator[Check]:
    facts, items = PlanFacts.model_validate(plan.facts), plan.table("items", ["key", "shard"])
    yield unique("each item is in one shard", items, "key")
    yield one_of("each item's shard is listed", items, "shard", [shard.name for shard in facts.shards] or [""])
    if facts.subject == "labelling":
        yield same_keys("every term is planned", plan.input("lexicon").table("lexicon", ["key"])["key"], items["key"])
    if (budget := settings.budget_usd) is not None and facts.estimate.requests:
        claim = f"the month's spend and this plan's reserve stay within ${budget:,.2f} ({BUDGET})"
        request = over_budget(facts, plan.manifest.settings.get("month", "the month"), budget)
        yield within(claim, facts.needed_usd, most=budget, unit="${:,.2f}", request=request)
    if facts.lost_jobs:
        claim = "no job that may have been billed has lost its answers"
        yield within(claim, len(facts.lost_jobs), most=0, unit="{} lost", request=lost_answers(facts))


def approved_limit(plan: Output | None) -> float:
    """What a person has let the month spend, if they were asked that."""
    if plan and (verdict := plan.verdict) and verdict.state == "approved" and verdict.fails_on(BUDGET):
        return PlanFacts.model_validate(plan.facts).limit_usd
    return 0


def approved_losses(plan: Output | None) -> list[int]:
    return plan.facts.get("lost_jobs", []) if plan and plan.passed else []


def _expect_answers(shard: Output, settings: Settings) -> Iterator[Check]:
    items, planned, quality = shard.table("items"), shard.manifest.settings["items"], shard.table("quality")
    answered = items.filter(reason="")["key"].implode()
    yield unique("each item occurs once", items, "key")
    yield within(f"all {planned:,} planned items are accounted for", len(items), least=planned, most=planned)
    yield holds("all that was found answers a question", shard.table("findings"), pl.col("asked").is_in(answered))
    yield from expect_quality(quality, settings.gates)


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
    confirmed = shard.table("checked").filter("confirmed").select(*PAIR, "relation")
    unread = pairs.filter(pl.col("relation") != "co-hyponym", source="llm").join(confirmed, [*PAIR, "relation"], "anti")
    yield within("a second reading has confirmed each of the LLM's synonyms and antonyms", len(unread), most=0)
    if not failing_jobs(shard.table("quality"), settings.gates):  # the floors were lowered, and only the gate cleared
        claim = "every job has been read a second time (clear the shard's answer, and it will be)"
        yield within(claim, len(shard.manifest.settings.get("unread", ())), most=0, unit="{} unread")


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
ANSWERS = {"items": ITEMS, "rejects": REJECTS, "quality": QUALITY}
EXTRACTED = Handoff(
    "extracted",
    {**ANSWERS, "findings": pl.Schema(dict.fromkeys(("asked", "term", "origin"), pl.String))},
    _expect_extracted,
)
PROPOSALS = Handoff("proposals", {**ANSWERS, "findings": PAIRS, "flags": FLAGS}, _expect_answers)
"""An LLM's pairs and aliases before their second reading. They go on only as LABELS."""
READINGS = Handoff(
    "readings",
    {**ANSWERS, "findings": pl.Schema(dict.fromkeys(("asked", "reading", "model"), pl.String))},
    _expect_answers,
)
LABELS = Handoff("labels", {**PROPOSALS.tables, "checked": CHECKED}, _expect_labels)
