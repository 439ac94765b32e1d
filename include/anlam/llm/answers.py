"""What the ledger knows, at one moment, of some items."""

from functools import cached_property

import polars as pl

from anlam.handoffs.quality import failing_jobs, floors
from anlam.llm.archive import jobs_about, parsed_job, questions_of
from anlam.llm.ledger import Job, Ledger, add_mark
from anlam.llm.providers.base import NO_REPLY
from anlam.llm.tasks.base import Task
from anlam.settings.labeller import Llm
from anlam.storage.digests import digest_of
from anlam.storage.output import Output, numbered

HISTORY = pl.Schema(
    {
        "key": pl.String,
        "reason": pl.String,
        "job": pl.Int64,
        "current": pl.Boolean,
        "usable": pl.Boolean,
        "counts": pl.Boolean,
    }
)


class StoredAnswers:
    def __init__(self, task: Task, settings: Llm, keys: pl.Series, earlier: "StoredAnswers | None" = None) -> None:
        """An `earlier` view of the same keys spares looking through the jobs that it knew."""
        self.task, self.settings, self.store = task, settings, task.run.store
        self.keys = keys.to_frame("key")
        self.ledger: Ledger = Ledger(self.store)
        jobs = [job for job in self.ledger.jobs if job.intent.topic == task.name and not job.written_off]
        seen, known = (earlier.ledger.last_number, {job.number for job in earlier.jobs}) if earlier else (0, set())
        found = jobs_about(self.store, [job for job in jobs if job.number > seen], keys)
        self.jobs: list[Job] = [job for job in jobs if job.number in known] + found
        self.parsed_jobs = {job.number: parsed_job(task, job, job.receipt) for job in self.jobs if job.receipt}
        parts = [self._history(job, self.parsed_jobs[job.number]) for job in self.jobs if job.receipt]
        self.history = pl.concat([HISTORY.to_frame(), *parts]).join(self.keys, "key", "semi", maintain_order="left")
        """A row for each time that an item was asked about, oldest first."""

    def is_current(self, job: Job) -> bool:
        model = (self.settings.kind, self.settings.model, self.settings.thinking_level)
        return (job.intent.provider, job.intent.model, job.intent.thinking) == model and self.task.was_asked_by(
            job.intent
        )

    def is_forgiven(self, job: Job) -> bool:
        """Whether a person has said that what went wrong with it is to be asked again."""
        run = self.task.run
        return job.intent.run_id != run.id and not {"failed", self.task.subject}.isdisjoint(run.ask_again)

    def _history(self, job: Job, parsed: Output) -> pl.DataFrame:
        """Answers that have never passed their gate are asked again once the model or prompt is another. Until then
        the same question would get the same answer, so they stay and keep failing. Those of version 0.1 stay too."""
        current, is_proven = self.is_current(job), "passed" in job.marks or job.intent.ceiling_usd is None
        is_dropped = self._failed_mark in job.marks and (self.is_forgiven(job) or not (current or is_proven))
        flags = {"current": current, "usable": not is_dropped, "counts": current and not self.is_forgiven(job)}
        return parsed.table("items").with_columns(job=pl.lit(job.number, pl.Int64), **flags)

    @cached_property
    def _failed_mark(self) -> str:
        """It holds only for the floors and the second reader by which the job failed."""
        settings = self.task.run.settings
        reader = settings.llm.checker if self.task.subject == "labelling" else None
        return f"failed-{digest_of([floors(settings.gates), reader and reader.model])[:12]}"

    def record_judgement(self, quality: pl.DataFrame, is_complete: bool = True) -> None:
        failing, judged = failing_jobs(quality, self.task.run.settings.gates), set(quality["job"])
        for job in self.jobs:
            if job.number in failing or (job.number in judged and is_complete):
                add_mark(self.store, job, self._failed_mark if job.number in failing else "passed")

    @property
    def current_jobs(self) -> list[Job]:
        """Of today's model and prompt, about any items."""
        return [job for job in self.ledger.jobs if self.is_current(job)]

    @property
    def open_jobs(self) -> list[Job]:
        return [job for job in self.jobs if not job.receipt]

    @property
    def answers(self) -> pl.DataFrame:
        """The job that has the newest usable answer for each key."""
        return self.history.filter("usable", reason="").group_by("key").agg(pl.last("job", "current"))

    @property
    def settled(self) -> pl.DataFrame:
        """The answers that are not to be asked again."""
        return self.answers.filter("current") if self.task.subject in self.task.run.ask_again else self.answers

    @property
    def wanted(self) -> pl.DataFrame:
        """The keys to ask about, with the `tries` that this model and prompt have failed at."""
        failed = self.history.filter("counts", pl.col("reason") != "", ~pl.col("reason").str.starts_with(NO_REPLY))
        tries = failed.group_by("key").len("tries")
        return self.keys.join(self.settled, "key", "anti").join(tries, "key", "left").fill_null(0)

    @property
    def worth_asking(self) -> pl.DataFrame:
        """Items that were given up are asked only beside new ones, so that a rerun is free."""
        wanted = self.wanted
        return wanted.clear() if wanted["key"].is_in(self.given_up().implode()).all() else wanted

    def not_ordered(self, items: pl.DataFrame) -> pl.DataFrame:
        """Without those of the running jobs, whose money is reserved already."""
        for job in filter(lambda job: job.is_running, self.jobs):
            items = items.join(questions_of(self.store, job).select("key").collect(), "key", "anti")
        return items

    @property
    def outcomes(self) -> pl.DataFrame:
        """Each key with its answer's job, or with the reason why it has none."""
        last = self.history.group_by("key").agg(pl.last("reason"))
        rows = self.keys.join(self.answers.drop("current"), "key", "left").join(last, "key", "left")
        why = pl.col("reason").replace("", "its answer failed the quality gate").fill_null("not asked")
        return rows.with_columns(reason=pl.when(pl.col("job").is_null()).then(why).otherwise(pl.lit(""))).sort("key")

    def given_up(self) -> pl.Series:
        """The keys that a shard has passed without, after all its attempts."""
        folder = f"answers/given-up/{self.task.name}"
        lists = (self.store.read(key) or b"" for key in self.store.keys(folder, ".txt"))
        return pl.Series([key for keys in lists for key in keys.decode(errors="replace").splitlines()], dtype=pl.String)

    def give_up(self, keys: list[str]) -> None:
        self.store.create(f"answers/given-up/{self.task.name}/{digest_of(keys)[:20]}.txt", "\n".join(keys).encode())

    def gather(self) -> Output:
        """One output from the jobs that hold the answers."""
        outcomes, handoff = self.outcomes, self.task.handoff
        parsed_jobs = {number: self.parsed_jobs[number] for number in outcomes["job"].drop_nulls().unique().sort()}
        recipe = handoff.recipe(
            self.store,
            2,
            numbered("job", list(parsed_jobs.values())),
            items=len(outcomes),
            outcomes=digest_of(outcomes.rows()),
        )
        if done := recipe.find():
            return done
        parts = {name: [schema.to_frame()] for name, schema in handoff.tables.items() if name != "items"}
        for number, parsed in parsed_jobs.items():
            is_its_own = pl.col("asked").is_in(outcomes.filter(job=number)["key"].implode())
            for name, tables in parts.items():
                tables.append(
                    parsed.scan(name).filter(is_its_own if "asked" in handoff.tables[name] else True).collect()
                )
        return recipe.write({"items": outcomes, **{name: pl.concat(tables) for name, tables in parts.items()}})
