"""A batch job as Vertex runs it, with all its bad habits."""

import json
import random
from collections.abc import Callable
from dataclasses import dataclass, field

from tests.fakes.model import items_in

POLLS = 3  # before a job ends


@dataclass
class Fate:
    """How a job will go."""

    state: str = "SUCCEEDED"
    code: int = 0
    finished: float = 1.0
    """The share of its rows that run."""
    spoil: Callable[[int, list[str]], str | None] = lambda number, items: None
    """From a row's number and what it asks about to one of ROW_FAULTS, or None."""
    held: bool = False
    """It runs until it is released or cancelled."""
    exports: bool = True
    """Whether its rows reach the bucket."""
    counts: bool = True
    """Whether it says how many rows have run."""
    wrong: bool = False
    """The model calls synonyms antonyms."""


@dataclass
class Job:
    name: str
    spec: dict
    fate: Fate
    items: list[str] = field(default_factory=list)
    polls: int = 0
    ended: bool = False
    succeeded: int = 0

    @property
    def task(self):
        return self.spec["displayName"].split("-")[1]

    @property
    def directory(self):
        prefix = self.spec["outputConfig"]["gcsDestination"]["outputUriPrefix"]
        return f"{prefix}/prediction-model-{self.name.rpartition('/')[2]}"

    def describe(self):
        waiting = ("PENDING", "QUEUED", "RUNNING")[min(self.polls, 2)]
        if not self.ended or self.polls < POLLS:
            return self.spec | {"name": self.name, "state": f"JOB_STATE_{waiting}"}
        error = {"error": {"code": self.fate.code, "message": "as scripted"}} if self.fate.code else {}
        details = {"outputInfo": {"gcsOutputDirectory": self.directory}} if self.fate.state == "SUCCEEDED" else {}
        details |= {"completionStats": {"successfulCount": str(self.succeeded)}} if self.fate.counts else {}
        return self.spec | {"name": self.name, "state": f"JOB_STATE_{self.fate.state}"} | error | details


def question_of(row):
    return json.loads(row["request"]["contents"][0]["parts"][0]["text"])


def items_of(row):
    return items_in(question_of(row))


def is_importable(value, depth=0):
    """What BigQuery asks of the input."""
    if isinstance(value, dict):
        keys_are_plain = value and depth < 15 and not any(key.startswith("$") for key in value)
        return keys_are_plain and all(is_importable(part, depth + 1) for part in value.values())
    if isinstance(value, list):
        return all(part is not None and is_importable(part, depth) for part in value)
    return value not in ("y", "n", "t", "f")  # it would read them as Booleans


def reply_to(row, fault, model, wrong):
    echo = {"request": dict(sorted(row["request"].items())) | {"tools": None}, "status": ""}
    if int(row["custom_id"][-1], 16) % 4:  # some rows are known by their label alone
        echo["custom_id"] = row["custom_id"]
    if fault == "error":
        return echo | {"status": "Bad Request: internal error"}
    cap = row["request"]["generationConfig"]["maxOutputTokens"]
    prompt = "".join(
        content["parts"][0]["text"] for content in (row["request"]["systemInstruction"], *row["request"]["contents"])
    )
    said = model.complete(prompt, question_of(row), cap, fault, wrong)
    if fault == "blocked":
        return echo | {"response": {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}}
    parts = [{"text": "Let me think.", "thought": True}, {"text": said.text[:9]}, {"text": said.text[9:]}]
    candidate = {"content": {"parts": parts}, "finishReason": "MAX_TOKENS" if said.is_cut_off else "STOP"}
    usage = {
        "promptTokenCount": said.input_tokens,
        "candidatesTokenCount": said.output_tokens,
        "thoughtsTokenCount": said.thinking_tokens,
    }
    candidates = [{"finishReason": "SAFETY"} if fault == "safety" else candidate]
    return echo | {"response": {"candidates": candidates, "usageMetadata": usage}}


def output_files(job, replies):
    """Shuffled, with a row repeated and another job's row. A job that did not finish leaves only increments."""
    lines = [json.dumps(reply, ensure_ascii=False) for reply in replies]
    foreign = [json.dumps(reply | {"custom_id": "r-foreign"}) for reply in replies[:1]]
    lines = lines + lines[:1] + foreign
    random.Random(job.name).shuffle(lines)
    files = {"incremental_predictions/0/predictions.jsonl": [], "incremental_predictions/1/predictions.jsonl": lines}
    if job.fate.state in ("SUCCEEDED", "PARTIALLY_SUCCEEDED"):
        files |= {"predictions.jsonl": lines, "incremental_predictions/1/predictions.jsonl": lines[:3]}
    return {f"{job.directory}/{name}": "\n".join(rows).encode() for name, rows in files.items()}
