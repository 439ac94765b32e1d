"""The LLM labeller for relations: it has its pairs read a second time before it hands them on."""

from dataclasses import replace
from typing import Any

import polars as pl

from anlam.handoffs.answers import LABELS
from anlam.handoffs.quality import failing_jobs
from anlam.labelling.base import Quote
from anlam.labelling.llm import LlmLabeller
from anlam.llm.answers import StoredAnswers
from anlam.llm.budget import estimate
from anlam.llm.requests import pack
from anlam.llm.second_reading import Claims, settled
from anlam.llm.shard import ShardWork
from anlam.llm.tasks.base import compact
from anlam.llm.tasks.checking import Checking
from anlam.records.plans import Estimate
from anlam.run import Run, Waiting
from anlam.settings.labeller import Llm
from anlam.storage.output import Output

CHECKS_A_TERM = 0.9  # as tests.benchmarks.cost counts them in recorded answers
STAND_IN_PAIR = compact(["x" * 18] * 2)


class CheckedLabeller(LlmLabeller):
    def __init__(self, run: Run, settings: Llm) -> None:
        super().__init__(run, "labelling", settings)
        self.checking, self.reader = Checking(run), settings.second_reader

    def plan_settings(self) -> dict[str, Any]:
        return super().plan_settings() | {"checking": self.checking.versions}

    def quote(self, items: pl.DataFrame) -> Quote:
        stored = StoredAnswers(self.task, self.settings, items["key"])
        quote = self._quote(items, stored)
        checks, lost = self._estimate_checks(stored, len(quote.items.filter("ask")))
        cost = quote.estimate.plus(checks)
        return replace(quote, estimate=cost, pairs_to_check=checks.items, lost_jobs=quote.lost_jobs + lost)

    def estimate_retry(self, plan: Output, shard: str, items: pl.DataFrame) -> Estimate:
        cost = super().estimate_retry(plan, shard, items)
        return cost.plus(self._estimate_checks(StoredAnswers(self.task, self.settings, items["key"]), cost.items)[0])

    def _estimate_checks(self, stored: StoredAnswers, new_terms: int) -> tuple[Estimate, list[int]]:
        """Of stored pairs that have had no reading, and of those that new terms should bring. And the lost jobs."""
        is_asked_again = not {"checking", "failed"}.isdisjoint(self.run.ask_again)
        read_in_full = [job.number for job in stored.jobs if "passed" in job.marks and not is_asked_again]
        pairs = self._claims(stored, stored.settled.filter(~pl.col("job").is_in(read_in_full))).questions()
        read = StoredAnswers(self.checking, self.reader, pairs["key"])
        numbers = pl.int_range(round(CHECKS_A_TERM * new_terms), eager=True)
        expected = pl.select(key=numbers.cast(pl.String), text=pl.lit(STAND_IN_PAIR), cluster=-1 - numbers, tries=0)
        asked = pl.concat([pairs.join(read.not_ordered(read.worth_asking), "key"), expected], how="vertical_relaxed")
        requests = pack(self.checking, self.reader, asked, asked)
        cost = estimate(self.checking, self.reader, requests, read.current_jobs)
        return cost.model_copy(update={"items": len(asked)}), [job.number for job in read.open_jobs if job.is_lost]

    def _claims(self, stored: StoredAnswers, answers: pl.DataFrame) -> Claims:
        """No money goes on a job that the free signs have failed."""
        jobs = {number: stored.parsed_jobs[number] for number in answers["job"].unique().sort()}
        gates = self.run.settings.gates
        return Claims.of({number: job for number, job in jobs.items() if not failing_jobs(job.table("quality"), gates)})

    def answer(self, plan: Output, shard: str, items: pl.DataFrame) -> Output | Waiting:
        if isinstance(stored := self._work(plan, shard, items).proceed(), Waiting):
            return stored
        claims = self._claims(stored, stored.answers)
        pairs = claims.questions()
        wanted = StoredAnswers(self.checking, self.reader, pairs["key"]).worth_asking["key"].implode()
        work = ShardWork(self.checking, self.reader, plan, shard, pairs.with_columns(ask=pl.col("key").is_in(wanted)))
        if isinstance(read := work.proceed(), Waiting):
            return read
        proposals, readings = stored.gather(), read.gather()
        controls, signs = readings.table("quality"), proposals.table("quality")
        read.record_judgement(controls)
        # A reader that fails its controls says nothing of the labeller.
        is_credible = not failing_jobs(controls, self.run.settings.gates)
        scores = claims.scores(readings.table("findings")) if is_credible else signs.clear()
        stored.record_judgement(pl.concat([signs, scores]), is_complete=is_credible)
        inputs = {"proposals": proposals, "readings": readings}
        unread = sorted(failing_jobs(signs, self.run.settings.gates) if is_credible else set(signs["job"]))
        recipe = LABELS.recipe(self.run.store, 3, inputs, items=len(items), unread=unread)
        return recipe.find() or recipe.write(
            {
                **{name: proposals.scan(name) for name in ("items", "rejects", "flags")},
                **settled(proposals.table("findings"), readings.table("findings")),
                "quality": pl.concat([signs, controls, scores]),
            }
        )
