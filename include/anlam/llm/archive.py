"""What was asked and what came back, kept for ever as it was; and its parsed form, which can be made again."""

import gzip
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
from pydantic import ValidationError

from anlam.handoffs.declaration import REJECTS
from anlam.handoffs.quality import QUALITY
from anlam.llm.ledger import Job, Receipt, questions_key, rows_key
from anlam.llm.providers import provider_class
from anlam.llm.providers.base import CUT_OFF, NO_REPLY, Reply
from anlam.llm.requests import Request
from anlam.llm.tasks.base import Answer, Answers, Task
from anlam.storage.base import Store
from anlam.storage.digests import file_digest
from anlam.storage.output import Output, scan_table

LEFT_OUT, INVALID = "left out of the answer", "the answer is not the JSON that was asked for"
WASTED = (LEFT_OUT, INVALID, CUT_OFF)
"""The reasons for an item to have no answer though the model wrote one, and was paid for it."""


def keep_questions(store: Store, requests: Sequence[Request]) -> str:
    rows = [(each.id, *item, each.max_input, each.max_output) for each in requests for item in each.items]
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "questions")
        pl.DataFrame(rows, schema=["request", "key", "text", "max_input", "max_output"], orient="row").write_parquet(
            path
        )
        store.upload(questions_key(file_digest(path)), path)
        return file_digest(path)


def _questions_path(store: Store, job: Job) -> Path:
    return store.fetch(questions_key(job.intent.questions), job.intent.questions)


def questions_of(store: Store, job: Job) -> pl.LazyFrame:
    return scan_table(_questions_path(store, job))


def jobs_about(store: Store, jobs: Sequence[Job], keys: pl.Series) -> list[Job]:
    """Those that ask about any of the keys. One scan of all their questions, since every shard needs this."""
    if not (paths := [str(_questions_path(store, job)) for job in jobs]):
        return []
    # The files of version 0.1 have fewer columns than later ones, and may come before or after them.
    schema = dict.fromkeys(("request", "key", "text"), pl.String)
    questions = pl.scan_parquet(
        paths, schema=schema, extra_columns="ignore", glob=False, hive_partitioning=False, include_file_paths="path"
    )
    found = set(questions.join(keys.to_frame("key").lazy(), "key", "semi").select("path").unique().collect()["path"])
    return [job for job, path in zip(jobs, paths, strict=True) if path in found]


def keep_rows(store: Store, files: Iterable[Path]) -> str:
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "rows")
        with gzip.GzipFile(path, "wb", compresslevel=3, mtime=0) as packed:
            for file in files:
                with file.open("rb") as rows:
                    shutil.copyfileobj(rows, packed)
                packed.write(b"\n")
        store.upload(rows_key(file_digest(path)), path)
        return file_digest(path)


def replies_of(store: Store, job: Job, rows: str) -> tuple[dict[str, Reply], list[tuple[str, str]]]:
    """The best reply to each request, and the rows set aside. Rows come in any order, repeated, missing or not ours."""
    requests = set(questions_of(store, job).select("request").collect()["request"])
    replies: dict[str, Reply] = {}
    rejects = []
    for item, reply in _rows(store.fetch(rows_key(rows), rows), provider_class(job.intent.provider).parse):
        if reply is None or reply.request is None or reply.request not in requests:
            rejects.append((item, "an unreadable row" if reply is None else "a row that answers no request"))
        elif reply.request not in replies:
            replies[reply.request] = reply
        else:
            rejects.append((item, "a repeated row"))
            if replies[reply.request].failure and not reply.failure:
                replies[reply.request] = reply
    return replies, rejects


def _rows(path: Path, parse: Callable[[bytes], Reply]) -> Iterator[tuple[str, Reply | None]]:
    with gzip.open(path) as lines:
        for number, line in enumerate(lines, 1):
            if line.strip():
                try:
                    yield f"line {number}", parse(line)
                except ValueError:
                    yield f"line {number}", None


def parsed_job(task: Task, job: Job, receipt: Receipt) -> Output:
    store = task.run.store
    source = {"job": job.number, "questions": job.intent.questions, "rows": receipt.rows}
    recipe = task.handoff.recipe(store, task.parser_version, None, rules=task.run.rules, **source)
    if done := recipe.find():
        if not done.damaged_files():
            return done
        store.delete(f"{done.ref}/manifest.json")  # no gate checks a parsed job, so it is made again here
    return recipe.write(_read(task, job, receipt))


def _read(task: Task[Answer], job: Job, receipt: Receipt) -> dict[str, pl.DataFrame]:
    questions = (
        questions_of(task.run.store, job).with_columns(number=pl.int_range(1, pl.len() + 1).over("request")).collect()
    )
    replies, strays = replies_of(task.run.store, job, receipt.rows)
    reasons = {request: reply.failure or LEFT_OUT for request, reply in replies.items()}

    def answers() -> Answers[Answer]:
        for request, reply in sorted(replies.items()):
            try:
                if not reply.failure:
                    yield request, task.answer.model_validate_json(reply.text)
            except ValidationError:
                reasons[request] = INVALID

    parsed = task.read(questions, answers(), job.intent.model)
    missing = f"{NO_REPLY} from a job that ended as {receipt.state}"
    reason = pl.col("request").replace_strict(reasons, default=missing, return_dtype=pl.String)
    is_answered = pl.col("key").is_in(parsed.answered.implode())
    quality = [(job.number, job.intent.model, measure, *counts) for measure, counts in parsed.quality.items()]
    items = questions.select("key", reason=pl.when(is_answered).then(pl.lit("")).otherwise(reason))
    return parsed.tables | {
        "items": items.unique("key", keep="first", maintain_order=True),
        "rejects": pl.concat(
            [pl.DataFrame(strays, REJECTS, orient="row"), parsed.tables["rejects"].select(REJECTS.names())]
        ),
        "quality": pl.DataFrame(quality, QUALITY, orient="row"),
    }
