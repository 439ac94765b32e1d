"""The labeller that pays: once for each item, and within the month's budget."""

from pathlib import Path
from typing import Any

import polars as pl

from anlam.labelling.base import QUESTIONS, Labeller, Quote
from anlam.llm.answers import StoredAnswers
from anlam.llm.budget import estimate
from anlam.llm.requests import pack
from anlam.llm.shard import ShardWork
from anlam.llm.tasks import task_for
from anlam.llm.tasks.extraction import passage_key, split_passages
from anlam.records.plans import Estimate, Subject
from anlam.run import Run, Waiting
from anlam.settings.labeller import Llm
from anlam.storage.digests import digest_of
from anlam.storage.output import Output


class LlmLabeller(Labeller):
    def __init__(self, run: Run, subject: Subject, settings: Llm) -> None:
        super().__init__(run, subject)
        self.settings = settings
        self.task = task_for(run, subject)

    def plan_settings(self) -> dict[str, Any]:
        return self.settings.model_dump() | {
            "month": self.run.month,
            "ask_again": sorted(self.run.ask_again),
            "versions": self.task.versions,
            "rules": self.run.rules,
            "gates": self.run.settings.gates.model_dump(),
            "answers": digest_of(self.run.store.keys("answers")),
        }

    def passages(self, documents: Output) -> pl.DataFrame:
        texts = documents.table("documents").rows() if self.settings.extract else []
        passages = {passage: Path(name).stem for name, text in texts for passage in split_passages(text)}
        rows = [(passage_key(text), text, number, title) for number, (text, title) in enumerate(passages.items())]
        return pl.DataFrame(rows, QUESTIONS, orient="row")

    def quote(self, items: pl.DataFrame) -> Quote:
        return self._quote(items, StoredAnswers(self.task, self.settings, items["key"]))

    def _quote(self, items: pl.DataFrame, stored: StoredAnswers) -> Quote:
        wanted = stored.worth_asking
        items = items.with_columns(ask=pl.col("key").is_in(wanted["key"].implode()))
        items = items.with_columns(pilot=pl.col("key").is_in(self._pilot(items.filter("ask")).implode()))
        jobs = items.join(stored.not_ordered(wanted), "key").partition_by("shard", "pilot")
        requests = [request for asked in jobs for request in pack(self.task, self.settings, asked, items)]
        cost = estimate(self.task, self.settings, requests, stored.current_jobs)
        lost = [job.number for job in stored.open_jobs if job.is_lost]
        return Quote(items, cost, stored.ledger.committed(self.run.month), lost_jobs=lost)

    def _pilot(self, asked: pl.DataFrame) -> pl.Series:
        """Half of it, where it can be, is terms that the wordnet knows. The rest shows what the bulk will be like."""
        size = self.settings.pilot_size
        if not size or len(asked) <= 2 * size:
            return asked["key"].clear()
        senses = self.run.knowledge.senses if self.subject == "labelling" else ()
        keys = sorted(asked["key"], key=digest_of)
        known = [key for key in keys if key in senses][: (size + 1) // 2]
        return pl.Series(list(dict.fromkeys(known + keys[:size]))[:size])

    def estimate_retry(self, plan: Output, shard: str, items: pl.DataFrame) -> Estimate:
        return self._work(plan, shard, items).estimate_next_job()

    def answer(self, plan: Output, shard: str, items: pl.DataFrame) -> Output | Waiting:
        if isinstance(stored := self._work(plan, shard, items).proceed(), Waiting):
            return stored
        output = stored.gather()
        stored.record_judgement(output.table("quality"))
        return output

    def _work(self, plan: Output, shard: str, items: pl.DataFrame) -> ShardWork:
        """A plan is sorted by cluster, so little more than the shard's own part of it is read."""
        near = pl.col("cluster").is_between(items["cluster"].min(), items["cluster"].max())
        return ShardWork(self.task, self.settings, plan, shard, items, plan.scan("items").filter(near).collect())
