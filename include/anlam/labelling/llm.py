"""The labeller that pays: once for each item, and within the month's budget."""

from pathlib import Path
from typing import Any

import polars as pl

from anlam.labelling.base import QUESTIONS, Labeller, Quote
from anlam.llm.answers import StoredAnswers
from anlam.llm.budget import estimate
from anlam.llm.providers import provider_for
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
            "ask_again": self.subject in self.run.ask_again,
            "versions": [self.task.prompt_version, self.task.instruction_digest, self.task.parser_version],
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
        stored = StoredAnswers(self.task, self.settings, items["key"])
        wanted = stored.wanted
        if wanted["key"].is_in(stored.given_up().implode()).all():
            wanted = wanted.clear()  # items that were given up are asked only beside new ones, so a rerun is free
        items = items.with_columns(ask=pl.col("key").is_in(wanted["key"].implode()))
        items = items.with_columns(pilot=pl.col("key").is_in(self._pilot(items.filter("ask")).implode()))
        jobs = items.join(stored.not_ordered(wanted), "key").partition_by("shard", "pilot")
        requests = [request for asked in jobs for request in pack(self.task, asked, items)]
        cost = estimate(self.task, provider_for(self.settings, self.run.access), requests, stored.current_jobs)
        return Quote(items, cost, stored.ledger.committed(self.run.month))

    def _pilot(self, asked: pl.DataFrame) -> pl.Series:
        """Terms that the wordnet knows come first, since only they can show a bad model."""
        if not self.settings.pilot_size or len(asked) <= 2 * self.settings.pilot_size:
            return asked["key"].clear()
        known = self.run.knowledge.senses if self.subject == "labelling" else ()
        keys = sorted(asked["key"], key=lambda key: (key not in known, digest_of(key)))
        return pl.Series(keys[: self.settings.pilot_size])

    def estimate_retry(self, plan: Output, shard: str, items: pl.DataFrame) -> Estimate:
        return ShardWork(self.task, self.settings, plan, shard, items).estimate_next_job()

    def answer(self, plan: Output, shard: str, items: pl.DataFrame) -> Output | Waiting:
        return ShardWork(self.task, self.settings, plan, shard, items).proceed()
