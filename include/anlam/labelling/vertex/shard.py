"""One shard's work. It keeps no state of its own, so a retry, a clear or a rival run simply reads the ledger."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING
from uuid import uuid4

import polars as pl

from anlam.errors import AnlamError
from anlam.labelling.vertex.archive import keep_questions
from anlam.labelling.vertex.bank import Bank
from anlam.labelling.vertex.requests import Request, batch_row, estimate, pack
from anlam.labelling.vertex.topic import Topic, compact
from anlam.run import Run, Waiting
from anlam.settings.labeller import Vertex
from anlam.storage.ledger import Intent
from anlam.storage.output import Output
from anlam.storage.plans import RESERVE, Estimate, PlanFacts

if TYPE_CHECKING:
    from anlam.labelling.vertex.jobs import Courier


@dataclass
class ShardWork:
    topic: Topic
    settings: Vertex
    plan: Output | None
    name: str
    items: pl.DataFrame

    @property
    def run(self) -> Run:
        return self.topic.run

    @cached_property
    def courier(self) -> "Courier":
        from anlam.labelling.vertex.jobs import Courier  # a shard with nothing to ask needs no Google

        return Courier(self.run, self.settings)

    def proceed(self) -> Output | Waiting:
        bank = None
        while True:
            bank = Bank(self.topic, self.settings, self.items["key"], earlier=bank)
            if bank.open_jobs:
                if waiting := self.courier.advance(bank.open_jobs[0]):
                    return waiting
            elif len(asked := self._still_to_ask(bank)):
                self._order(bank, pack(self.topic, asked, self._mates(asked)))
            else:
                self._accept_gaps(bank)
                return bank.gather()

    def estimate_next_job(self) -> Estimate:
        bank = Bank(self.topic, self.settings, self.items["key"])
        asked = self.items.filter("ask").join(bank.not_ordered(bank.wanted), "key")
        requests = pack(self.topic, asked, self._mates(asked)) if len(asked) else []
        return estimate(self.topic, self.settings, requests, bank.current_jobs)

    @property
    def _approved_usd(self) -> float:
        if self.plan and (verdict := self.plan.verdict) and verdict.state == "approved":
            return PlanFacts.model_validate(self.plan.facts).limit_usd
        return 0

    def _still_to_ask(self, bank: Bank) -> pl.DataFrame:
        asked = self.items.filter("ask").join(bank.wanted, "key")
        this_try = (self.run.id, self.run.attempt, self.name)
        own = [job for job in bank.jobs if (job.intent.run_id, job.intent.attempt, job.intent.shard) == this_try]
        if len(asked) and own and own[-1].receipt and own[-1].receipt.problem:
            raise AnlamError(own[-1].receipt.problem)
        return asked if len(own) < self.settings.attempts else asked.clear()

    def _mates(self, asked: pl.DataFrame) -> pl.DataFrame:
        """A plan is sorted by cluster, so little more than the shard's own part of it is read."""
        near = pl.col("cluster").is_between(asked["cluster"].min(), asked["cluster"].max())
        return self.plan.scan("items").filter(near).collect() if self.plan else self.items

    def _order(self, bank: Bank, requests: list[Request]) -> None:
        """If another job is entered first, this one is dropped, and the caller looks again."""
        cost = estimate(self.topic, self.settings, requests, bank.current_jobs)
        self._check_budget(bank, cost)
        name = f"anlam-{self.topic.subject}-{uuid4().hex[:16]}"
        folder = f"{self.settings.staging.rstrip('/')}/{name}"
        with TemporaryDirectory() as scratch:
            with Path(scratch, name).open("w", encoding="utf-8") as rows:
                rows.writelines(f"{compact(batch_row(self.topic, self.settings, request))}\n" for request in requests)
            self.courier.staging.upload(f"{folder}/requests.jsonl", Path(scratch, name))
        intent = Intent(
            name=name,
            topic=self.topic.name,
            month=self.run.month,
            shard=self.name,
            run_id=self.run.id,
            attempt=self.run.attempt,
            parent=self.settings.parent,
            input=f"{folder}/requests.jsonl",
            output=f"{folder}/output",
            model=self.settings.model,
            thinking=self.settings.thinking_level,
            prompt=self.topic.prompt_version,
            instruction=self.topic.instruction_digest,
            price=self.settings.batch_price,
            questions=keep_questions(self.run.store, requests),
            estimate=cost,
            at=datetime.now(UTC),
            approved_usd=self._approved_usd,
        )
        bank.ledger.enter(intent)

    def _check_budget(self, bank: Bank, cost: Estimate) -> None:
        budget, committed = max(self.settings.budget_usd, self._approved_usd), bank.ledger.committed(self.run.month)
        if committed + cost.usd * RESERVE > budget:
            raise AnlamError(
                f"the budget of ${budget:,.2f} for {self.run.month} is used up: ${committed:,.2f} is spent or "
                f"reserved, and {cost.items:,} more items need ${cost.usd * RESERVE:,.2f}. Raise labeller.budget_usd"
            )

    def _accept_gaps(self, bank: Bank) -> None:
        """Judged among what this month asked, so that old answers cannot hide a month in which all failed."""
        this_month = [job.number for job in bank.jobs if job.intent.month == self.run.month]
        asked = bank.history.filter(pl.col("job").is_in(this_month))["key"].unique()
        unanswered = pl.col("job").is_null() & ~pl.col("key").is_in(bank.given_up().implode())
        gaps = bank.outcomes.filter(unanswered, pl.col("key").is_in(asked.implode()))
        share = self.run.settings.gates.max_unanswered
        if len(gaps) > math.ceil(share * len(asked)):
            commonest = gaps["reason"].value_counts(sort=True).head(3).rows()
            reasons = "; ".join(f"{count:,} {reason}" for reason, count in commonest)
            raise AnlamError(
                f"{len(gaps):,} of {len(asked):,} items have no answer after {self.settings.attempts} attempts, "
                f"more than {share:.0%} (gates.max_unanswered): {reasons}"
            )
        if len(gaps):
            bank.give_up(gaps["key"].to_list())
