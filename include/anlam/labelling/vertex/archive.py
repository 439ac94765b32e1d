"""What was asked and what came back, kept for ever as it was; and its reading, which can be made again."""

import gzip
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
from pydantic import ValidationError

from anlam.handoffs.answers import QUALITY
from anlam.handoffs.declaration import REJECTS
from anlam.labelling.vertex.replies import Reply, read_replies
from anlam.labelling.vertex.requests import Request
from anlam.labelling.vertex.topic import Answer, Answers, Topic
from anlam.storage.digests import file_digest
from anlam.storage.ledger import Job, Receipt, questions_key, rows_key
from anlam.storage.output import Output, scan_table
from anlam.storage.store import Store


def keep_questions(store: Store, requests: Sequence[Request]) -> str:
    rows = ((request.id, *item) for request in requests for item in zip(request.keys, request.texts, strict=True))
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "questions")
        pl.DataFrame(list(rows), schema=["request", "key", "text"], orient="row").write_parquet(path)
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
    questions = pl.scan_parquet(paths, glob=False, hive_partitioning=False, include_file_paths="path")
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
    requests = set(questions_of(store, job).select("request").collect()["request"])
    return read_replies(store.fetch(rows_key(rows), rows), requests)


def reading_of(topic: Topic, job: Job, receipt: Receipt) -> Output:
    store = topic.run.store
    source = {"job": job.number, "questions": job.intent.questions, "rows": receipt.rows}
    recipe = topic.handoff.recipe(store, topic.parser_version, None, rules=topic.run.rules, **source)
    if done := recipe.find():
        if not done.damaged_files():
            return done
        store.delete(f"{done.ref}/manifest.json")  # no gate checks a parsed job, so it is made again here
    return recipe.write(_read(topic, job, receipt))


def _read(topic: Topic[Answer], job: Job, receipt: Receipt) -> dict[str, pl.DataFrame]:
    questions = questions_of(topic.run.store, job).collect()
    replies, strays = replies_of(topic.run.store, job, receipt.rows)
    reasons = {request: reply.failure or "left out of the answer" for request, reply in replies.items()}

    def answers() -> Answers[Answer]:
        for request, reply in sorted(replies.items()):
            try:
                if not reply.failure:
                    yield request, topic.answer.model_validate_json(reply.text)
            except ValidationError:
                reasons[request] = "the answer is not the JSON that was asked for"

    reading = topic.read(questions, answers(), job.intent.model)
    missing = f"no row came back from a job that ended as {receipt.state}"
    reason = pl.col("request").replace_strict(reasons, default=missing, return_dtype=pl.String)
    is_answered = pl.col("key").is_in(reading.answered.implode())
    quality = [(job.number, job.intent.model, measure, *counts) for measure, counts in reading.quality.items()]
    return {
        "items": questions.select("key", reason=pl.when(is_answered).then(pl.lit("")).otherwise(reason)),
        "findings": reading.findings,
        "rejects": pl.concat([pl.DataFrame(strays, REJECTS, orient="row"), reading.rejects.select(REJECTS.names())]),
        "quality": pl.DataFrame(quality, QUALITY, orient="row"),
    }
