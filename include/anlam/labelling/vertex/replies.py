"""The output rows of a batch job. They come in any order, and some are repeated, missing or not ours."""

import gzip
from collections.abc import Collection, Iterator
from pathlib import Path

import msgspec


class _Json(msgspec.Struct, rename="camel"):
    """Any field may be missing or null."""


class Part(_Json):
    text: str | None = None
    thought: bool | None = None


class Content(_Json):
    parts: list[Part] | None = None


class Candidate(_Json):
    content: Content | None = None
    finish_reason: str | None = None


class Feedback(_Json):
    block_reason: str | None = None


class Usage(_Json):
    prompt_token_count: int | None = None
    candidates_token_count: int | None = None
    thoughts_token_count: int | None = None


class Response(_Json):
    candidates: list[Candidate] | None = None
    prompt_feedback: Feedback | None = None
    usage_metadata: Usage | None = None


class Echo(_Json):
    labels: dict[str, str | None] | None = None


class Reply(msgspec.Struct):
    custom_id: str | None = None
    request: Echo | None = None
    status: object = None
    response: Response | None = None

    @property
    def id(self) -> str | None:
        return self.custom_id or ((self.request or Echo()).labels or {}).get("row")

    @property
    def candidate(self) -> Candidate | None:
        return next(iter((self.response or Response()).candidates or []), None)

    @property
    def usage(self) -> Usage:
        return (self.response or Response()).usage_metadata or Usage()

    @property
    def text(self) -> str:
        parts = ((self.candidate or Candidate()).content or Content()).parts or []
        return "".join(part.text or "" for part in parts if not part.thought)

    @property
    def failure(self) -> str | None:
        if blocked := ((self.response or Response()).prompt_feedback or Feedback()).block_reason:
            return f"blocked: {blocked}"
        if self.candidate is None:
            return f"failed: {str(self.status or 'no response')[:200]}"
        return None if self.candidate.finish_reason == "STOP" else f"cut off: {self.candidate.finish_reason}"


def read_replies(path: Path, requests: Collection[str]) -> tuple[dict[str, Reply], list[tuple[str, str]]]:
    """The best reply to each of these requests, and the rows that were set aside, with reasons."""
    replies: dict[str, Reply] = {}
    rejects = []
    for item, reply in _rows(path):
        if reply is None or reply.id is None or reply.id not in requests:
            rejects.append((item, "an unreadable row" if reply is None else "a row that answers no request"))
        elif reply.id not in replies:
            replies[reply.id] = reply
        else:
            rejects.append((item, "a repeated row"))
            if replies[reply.id].failure and not reply.failure:
                replies[reply.id] = reply
    return replies, rejects


def _rows(path: Path) -> Iterator[tuple[str, Reply | None]]:
    decoder = msgspec.json.Decoder(Reply, strict=False)  # counts may come as strings
    with gzip.open(path) as lines:
        for number, line in enumerate(lines, 1):
            if line.strip():
                try:
                    yield f"line {number}", decoder.decode(line)
                except ValueError:
                    yield f"line {number}", None
