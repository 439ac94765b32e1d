"""One shard's work. It keeps no state of its own, so a retry, a clear or another run simply reads the ledger."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from uuid import uuid4

import polars as pl

from anlam.errors import AnlamError
from anlam.llm.answers import StoredAnswers
from anlam.llm.archive import keep_questions
from anlam.llm.budget import check_budget, estimate
from anlam.llm.jobs import JobRunner
from anlam.llm.ledger import Intent
from anlam.llm.providers import provider_for
from anlam.llm.providers.base import Provider
from anlam.llm.requests import Request, pack
from anlam.llm.tasks.base import Task
from anlam.records.plans import Estimate, PlanFacts
from anlam.run import Run, Waiting
from anlam.settings.labeller import Llm
from anlam.storage.output import Output


@dataclass
class ShardWork:
    task: Task
    settings: Llm
    plan: Output | None
    name: str
    items: pl.DataFrame

    @property
    def run(self) -> Run:
        return self.task.run

    @cached_property
    def provider(self) -> Provider:
        return provider_for(self.settings, self.run.access)

    def proceed(self) -> Output | Waiting:
        stored = None
        while True:
            stored = StoredAnswers(self.task, self.settings, self.items["key"], earlier=stored)
            if stored.open_jobs:
                if waiting := JobRunner(self.run.store, self.provider).advance(stored.open_jobs[0]):
                    return waiting
            elif len(asked := self._still_to_ask(stored)):
                self._order(stored, pack(self.task, asked, self._mates(asked)))
            else:
                self._accept_gaps(stored)
                return stored.gather()

    def estimate_next_job(self) -> Estimate:
        stored = StoredAnswers(self.task, self.settings, self.items["key"])
        asked = self.items.filter("ask").join(stored.not_ordered(stored.wanted), "key")
        requests = pack(self.task, asked, self._mates(asked)) if len(asked) else []
        return estimate(self.task, self.provider, requests, stored.current_jobs)

    @property
    def _approved_usd(self) -> float:
        if self.plan and (verdict := self.plan.verdict) and verdict.state == "approved":
            return PlanFacts.model_validate(self.plan.facts).limit_usd
        return 0

    def _still_to_ask(self, stored: StoredAnswers) -> pl.DataFrame:
        asked = self.items.filter("ask").join(stored.wanted, "key")
        this_try = (self.run.id, self.run.attempt, self.name)
        own = [job for job in stored.jobs if (job.intent.run_id, job.intent.attempt, job.intent.shard) == this_try]
        if len(asked) and own and own[-1].receipt and own[-1].receipt.problem:
            raise AnlamError(own[-1].receipt.problem)
        return asked if len(own) < self.settings.attempts else asked.clear()

    def _mates(self, asked: pl.DataFrame) -> pl.DataFrame:
        """A plan is sorted by cluster, so little more than the shard's own part of it is read."""
        near = pl.col("cluster").is_between(asked["cluster"].min(), asked["cluster"].max())
        return self.plan.scan("items").filter(near).collect() if self.plan else self.items

    def _order(self, stored: StoredAnswers, requests: list[Request]) -> None:
        """If another job is entered first, this one is dropped, and the caller looks again."""
        cost = estimate(self.task, self.provider, requests, stored.current_jobs)
        check_budget(stored.ledger, self.run.month, max(self.settings.budget_usd, self._approved_usd), cost)
        name = f"anlam-{self.task.subject}-{uuid4().hex[:16]}"
        intent = Intent(
            name=name,
            topic=self.task.name,
            month=self.run.month,
            shard=self.name,
            run_id=self.run.id,
            attempt=self.run.attempt,
            **self.provider.stage(name, self.task, requests),
            provider=self.settings.kind,
            model=self.settings.model,
            thinking=self.settings.thinking_level,
            prompt=self.task.prompt_version,
            instruction=self.task.instruction_digest,
            price=self.settings.batch_price,
            questions=keep_questions(self.run.store, requests),
            estimate=cost,
            at=datetime.now(UTC),
            approved_usd=self._approved_usd,
        )
        stored.ledger.enter(intent)

    def _accept_gaps(self, stored: StoredAnswers) -> None:
        """Judged among what this month asked, so that old answers cannot hide a month in which all failed."""
        this_month = [job.number for job in stored.jobs if job.intent.month == self.run.month]
        asked = stored.history.filter(pl.col("job").is_in(this_month))["key"].unique()
        unanswered = pl.col("job").is_null() & ~pl.col("key").is_in(stored.given_up().implode())
        gaps = stored.outcomes.filter(unanswered, pl.col("key").is_in(asked.implode()))
        share = self.run.settings.gates.max_unanswered
        if len(gaps) > math.ceil(share * len(asked)):
            commonest = gaps["reason"].value_counts(sort=True).head(3).rows()
            reasons = "; ".join(f"{count:,} {reason}" for reason, count in commonest)
            raise AnlamError(
                f"{len(gaps):,} of {len(asked):,} items have no answer after {self.settings.attempts} attempts, "
                f"more than {share:.0%} (gates.max_unanswered): {reasons}"
            )
        if len(gaps):
            stored.give_up(gaps["key"].to_list())
