"""Getting answers for some items. It keeps no state of its own, so a retry or another run simply reads the ledger."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from uuid import uuid4

import polars as pl

from anlam.errors import AnlamError
from anlam.handoffs.answers import approved_limit, approved_losses
from anlam.llm.answers import StoredAnswers
from anlam.llm.archive import WASTED, keep_questions, questions_of
from anlam.llm.budget import affordable, ceiling, estimate, used_up
from anlam.llm.ledger import Intent, Job
from anlam.llm.providers.base import NO_REPLY
from anlam.llm.receipts import close_job
from anlam.llm.requests import Request, pack
from anlam.llm.runners import advance, runner_for
from anlam.llm.runners.batch import Lost
from anlam.llm.tasks.base import Task
from anlam.records.plans import Estimate
from anlam.run import Run, Waiting
from anlam.settings.labeller import Llm
from anlam.storage.output import Output

# A model has shown that it cannot answer once it has wasted this share of its items, in this many requests.
WASTED_SHARE, WASTED_REQUESTS = 0.8, 3


@dataclass
class ShardWork:
    task: Task
    settings: Llm
    plan: Output | None
    name: str
    items: pl.DataFrame
    """A key, text and cluster for each, and whether the plan lets it be asked."""
    mates: pl.DataFrame | None = None
    """The items and their cluster mates."""

    @property
    def run(self) -> Run:
        return self.task.run

    def proceed(self) -> StoredAnswers | Waiting:
        stored = None
        while True:
            stored = StoredAnswers(self.task, self.settings, self.items["key"], earlier=stored)
            if stored.open_jobs:
                job: Job | None = stored.open_jobs[0]
            elif len(asked := self._still_to_ask(stored)):
                job = self._order(stored, self._requests(asked))
            else:
                self._accept_gaps(stored)
                return stored
            if job and (waiting := self._advance(job)):
                return waiting

    def estimate_next_job(self) -> Estimate:
        stored = StoredAnswers(self.task, self.settings, self.items["key"])
        asked = self.items.filter("ask").join(stored.not_ordered(stored.wanted), "key")
        return estimate(self.task, self.settings, self._requests(asked), stored.current_jobs)

    def _requests(self, asked: pl.DataFrame) -> list[Request]:
        return pack(self.task, self.settings, asked, self.items if self.mates is None else self.mates)

    def _advance(self, job: Job) -> Waiting | None:
        try:
            return advance(self.run, job)
        except Lost as lost:
            if job.number in approved_losses(self.plan):
                close_job(self.run.store, job, "LOST", rows=lost.rows, rows_run=lost.rows_run)
                return None
            advice = f". To pay for it again, run again or clear {job.subject}.plan, which then asks for approval"
            raise AnlamError(f"{lost}{advice * bool(self.plan)}") from None

    def _still_to_ask(self, stored: StoredAnswers) -> pl.DataFrame:
        asked = self.items.filter("ask").join(stored.wanted, "key")
        if asked.is_empty():
            return asked
        this_try = (self.run.id, self.run.attempt, self.name)
        own = [job for job in stored.jobs if (job.intent.run_id, job.intent.attempt, job.intent.shard) == this_try]
        if own and own[-1].receipt and own[-1].receipt.problem:
            raise AnlamError(own[-1].receipt.problem)
        self._stop_if_wasteful(stored)
        attempts = stored.history.filter(pl.col("job").is_in([job.number for job in own])).group_by("key").len()
        return asked.join(attempts.filter(pl.col("len") >= self.settings.attempts), "key", "anti")

    def _stop_if_wasteful(self, stored: StoredAnswers) -> None:
        """By the last month in which this model answered. The ledger tells, so a rerun stops here too."""
        counted = set(stored.history.filter("counts")["job"].unique())
        jobs = [job for job in stored.jobs if job.number in counted]
        jobs = [job for job in jobs if job.intent.month == jobs[-1].intent.month]
        replied = stored.history.filter(
            pl.col("job").is_in([job.number for job in jobs]), ~pl.col("reason").str.starts_with(NO_REPLY)
        )
        last = replied.filter(~pl.col("key").is_in(stored.given_up().implode())).unique("key", keep="last")
        wasted = last.filter(pl.col("reason").is_in(WASTED))
        if wasted.is_empty() or len(wasted) < WASTED_SHARE * len(last):
            return
        asked = pl.concat(questions_of(self.run.store, job).select("request", "key") for job in jobs).collect()
        if asked.join(wasted, "key", "semi")["request"].n_unique() >= WASTED_REQUESTS:
            raise AnlamError(
                f"{self.settings.model} gave no usable answer for {len(wasted):,} of {len(last):,} items "
                f"({_commonest(wasted)}), so nothing more is ordered. Change labeller.model, or labeller.thinking if "
                "the model thinks at length. If the server has been fixed, run with --ask-again failed"
            )

    def _order(self, stored: StoredAnswers, requests: Sequence[Request]) -> Job | None:
        """As many as the budget is sure to cover. If that is none, returns a job whose end will leave more of it."""
        ledger, month, price = stored.ledger, self.run.month, self.settings.token_price
        limit, committed = max(self.run.settings.llm.budget_usd, approved_limit(self.plan)), ledger.committed(month)
        if wave := affordable(price, requests, limit - committed):
            ledger.enter(self._intent(stored, wave))  # if another job is entered first, the caller looks again
            return None
        if running := [job for job in ledger.jobs if job.intent.month == month and job.is_running]:
            return running[0]
        cost = estimate(self.task, self.settings, requests, stored.current_jobs)
        raise used_up(month, limit, committed, cost, ceiling(price, requests[:1]))

    def _intent(self, stored: StoredAnswers, requests: Sequence[Request]) -> Intent:
        name = f"anlam-{self.task.subject}-{uuid4().hex[:16]}"
        return Intent(
            name=name,
            topic=self.task.name,
            month=self.run.month,
            shard=self.name,
            run_id=self.run.id,
            attempt=self.run.attempt,
            **runner_for(self.run, self.settings).stage(name, self.task, requests),
            provider=self.settings.kind,
            model=self.settings.model,
            thinking=self.settings.thinking_level,
            prompt=self.task.prompt_version,
            instruction=self.task.instruction_digest,
            price=self.settings.token_price,
            questions=keep_questions(self.run.store, requests),
            estimate=estimate(self.task, self.settings, requests, stored.current_jobs),
            ceiling_usd=ceiling(self.settings.token_price, requests),
            at=datetime.now(UTC),
            approved_usd=approved_limit(self.plan),
        )

    def _accept_gaps(self, stored: StoredAnswers) -> None:
        """Judged among what this month asked, so that old answers cannot hide a month in which all failed."""
        this_month = [job.number for job in stored.jobs if job.intent.month == self.run.month]
        asked = stored.history.filter(pl.col("job").is_in(this_month))["key"].unique()
        unanswered = pl.col("job").is_null() & ~pl.col("key").is_in(stored.given_up().implode())
        gaps = stored.outcomes.filter(unanswered, pl.col("key").is_in(asked.implode()))
        share = self.run.settings.gates.max_unanswered
        if len(gaps) > math.ceil(share * len(asked)):
            raise AnlamError(
                f"{len(gaps):,} of {len(asked):,} items have no answer after {self.settings.attempts} attempts, "
                f"more than {share:.0%} (gates.max_unanswered): {_commonest(gaps)}"
            )
        if len(gaps):
            stored.give_up(gaps["key"].to_list())


def _commonest(items: pl.DataFrame) -> str:
    return "; ".join(f"{count:,} {reason}" for reason, count in items["reason"].value_counts(sort=True).head(3).rows())
