"""A batch job as Vertex runs it, with all its bad habits."""

import json
import random
from collections.abc import Callable
from dataclasses import dataclass, field

ROW_FAULTS = ("missing", "error", "blocked", "max_tokens", "safety", "invalid_json", "other_terms")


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

    @property
    def directory(self):
        prefix = self.spec["outputConfig"]["gcsDestination"]["outputUriPrefix"]
        return f"{prefix}/prediction-model-{self.name.rpartition('/')[2]}"

    def describe(self):
        waiting = ("PENDING", "QUEUED", "RUNNING")[min(self.polls, 2)]
        if not self.ended or self.polls < 2:
            return self.spec | {"name": self.name, "state": f"JOB_STATE_{waiting}"}
        error = {"error": {"code": self.fate.code, "message": "as scripted"}} if self.fate.code else {}
        whole = {"outputInfo": {"gcsOutputDirectory": self.directory}, "completionStats": {"successfulCount": "1"}}
        details = whole if self.fate.state == "SUCCEEDED" else {}
        return self.spec | {"name": self.name, "state": f"JOB_STATE_{self.fate.state}"} | error | details


def question_of(row):
    return json.loads(row["request"]["contents"][0]["parts"][0]["text"])


def items_of(row):
    question = question_of(row)
    return [term for cluster in question.get("ask", []) for term in cluster] or [
        p["text"] for p in question["passages"]
    ]


def is_importable(value, depth=0):
    """What BigQuery asks of the input."""
    if isinstance(value, dict):
        keys_are_plain = value and depth < 15 and not any(key.startswith("$") for key in value)
        return keys_are_plain and all(is_importable(part, depth + 1) for part in value.values())
    return not isinstance(value, list) or all(part is not None and is_importable(part, depth) for part in value)


def reply_to(row, fault, teacher, wrong):
    echo = {"request": dict(sorted(row["request"].items())) | {"tools": None}, "status": ""}
    if int(row["custom_id"][-1], 16) % 4:  # some rows are known by their label alone
        echo["custom_id"] = row["custom_id"]
    if fault == "error":
        return echo | {"status": "Bad Request: internal error"}
    if fault == "blocked":
        return echo | {"response": {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}}
    question = question_of(row)
    if fault == "other_terms":
        question = {"ask": [["yabancı konu"]]} if "ask" in question else {"passages": [{"n": 1, "text": "x" * 12}]}
    text = json.dumps(teacher.answer(question, wrong=wrong), ensure_ascii=False, separators=(",", ":"))
    text = text[: len(text) // 2] if fault in ("max_tokens", "invalid_json") else text
    parts = [{"text": "Let me think.", "thought": True}, {"text": text[:9]}, {"text": text[9:]}]
    candidate = {"content": {"parts": parts}, "finishReason": "MAX_TOKENS" if fault == "max_tokens" else "STOP"}
    usage = {
        "promptTokenCount": len(json.dumps(row["request"], ensure_ascii=False)) // 4,
        "candidatesTokenCount": len(text) // 3,
        "thoughtsTokenCount": 7,
    }
    candidates = [{"finishReason": "SAFETY"} if fault == "safety" else candidate]
    return echo | {"response": {"candidates": candidates, "usageMetadata": usage}}


def output_files(job, replies):
    """Shuffled, with a row repeated and a foreign's row. A job that did not finish leaves only increments."""
    lines = [json.dumps(reply, ensure_ascii=False) for reply in replies]
    foreign = [json.dumps(reply | {"custom_id": "r-foreign"}) for reply in replies[:1]]
    lines = lines + lines[:1] + foreign
    random.Random(job.name).shuffle(lines)
    files = {"incremental_predictions/0/predictions.jsonl": [], "incremental_predictions/1/predictions.jsonl": lines}
    if job.fate.state in ("SUCCEEDED", "PARTIALLY_SUCCEEDED"):
        files |= {"predictions.jsonl": lines, "incremental_predictions/1/predictions.jsonl": lines[:3]}
    return {f"{job.directory}/{name}": "\n".join(rows).encode() for name, rows in files.items()}
