"""What the ledger knows, at one moment, of some items."""

import polars as pl

from anlam.handoffs.answers import is_good_enough
from anlam.llm.archive import jobs_about, parsed_job, questions_of
from anlam.llm.ledger import Job, Ledger
from anlam.llm.tasks.base import Task
from anlam.settings.labeller import Llm
from anlam.storage.digests import digest_of
from anlam.storage.output import Output, numbered

HISTORY = pl.Schema(
    {"key": pl.String, "reason": pl.String, "job": pl.Int64, "current": pl.Boolean, "usable": pl.Boolean}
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
        model = (self.settings.model, self.settings.thinking_level)
        return (job.intent.model, job.intent.thinking) == model and self.task.was_asked_by(job.intent)

    def _history(self, job: Job, parsed: Output) -> pl.DataFrame:
        """Answers that fail their gate are asked again once the model or prompt is another. Until then the same
        question would get the same answer, so they stay and keep failing."""
        is_good = parsed.table("quality").select(is_good_enough(self.task.run.settings.gates).all()).item()
        items, current = parsed.table("items"), self.is_current(job)
        return items.with_columns(job=pl.lit(job.number, pl.Int64), current=current, usable=current or is_good)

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
    def wanted(self) -> pl.DataFrame:
        """The keys to ask about, with the `tries` that this model and prompt have failed at."""
        again = self.task.subject in self.task.run.ask_again
        settled = self.answers.filter("current") if again else self.answers
        failed = self.history.filter("current", ~pl.col("reason").str.starts_with("no row came back"))
        tries = failed.group_by("key").len("tries")
        return self.keys.join(settled, "key", "anti").join(tries, "key", "left").fill_null(0)

    def not_ordered(self, items: pl.DataFrame) -> pl.DataFrame:
        """Without those of the open jobs, whose money is reserved already."""
        for job in self.open_jobs:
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
            1,
            numbered("job", list(parsed_jobs.values())),
            items=len(outcomes),
            outcomes=digest_of(outcomes.rows()),
        )
        if done := recipe.find():
            return done
        parts = {name: [handoff.tables[name].to_frame()] for name in ("findings", "rejects", "quality")}
        for number, parsed in parsed_jobs.items():
            keys = outcomes.filter(job=number)["key"].implode()
            parts["findings"].append(parsed.scan("findings").filter(pl.col("asked").is_in(keys)).collect())
            parts["rejects"].append(parsed.table("rejects"))
            parts["quality"].append(parsed.table("quality"))
        return recipe.write({"items": outcomes, **{name: pl.concat(tables) for name, tables in parts.items()}})
