"""The rows of a Vertex batch job, in and out."""

from typing import Any

import msgspec

from anlam.llm.providers.base import Reply
from anlam.llm.requests import Request
from anlam.llm.tasks.base import Task
from anlam.settings.labeller import Vertex

# Criminal law speaks of murder, abuse and explosives.
SAFETY = [
    {"category": f"HARM_CATEGORY_{category}", "threshold": "OFF"}
    for category in ("HATE_SPEECH", "DANGEROUS_CONTENT", "SEXUALLY_EXPLICIT", "HARASSMENT")
]


def batch_row(task: Task, settings: Vertex, request: Request) -> dict[str, Any]:
    return {
        "custom_id": request.id,
        "request": {
            "labels": {"row": request.id},
            "systemInstruction": {"parts": [{"text": task.instruction}]},
            "contents": [{"role": "user", "parts": [{"text": request.question}]}],
            "safetySettings": SAFETY,
            "generationConfig": {
                "responseMimeType": "application/json",
                "responseSchema": _vertex_schema(task.schema),
                "maxOutputTokens": request.max_output,
                "thinkingConfig": {"thinkingLevel": settings.thinking_level},
            },
        },
    }


def _vertex_schema(schema: dict[str, Any]) -> dict[str, Any]:
    converted = schema | {"type": schema["type"].upper()}
    if "items" in schema:
        converted["items"] = _vertex_schema(schema["items"])
    if "properties" in schema:
        converted["properties"] = {name: _vertex_schema(part) for name, part in schema["properties"].items()}
        converted["propertyOrdering"] = list(schema["properties"])
    return converted


class _Json(msgspec.Struct, rename="camel"):
    """Any field may be missing or null."""


class ContentPart(_Json):
    text: str | None = None
    thought: bool | None = None


class Content(_Json):
    parts: list[ContentPart] | None = None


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


class OutputRow(msgspec.Struct):
    custom_id: str | None = None
    request: Echo | None = None
    status: object = None
    response: Response | None = None


_decoder = msgspec.json.Decoder(OutputRow, strict=False)  # counts may come as strings


def parse_row(line: bytes) -> Reply:
    row = _decoder.decode(line)
    response = row.response or Response()
    candidate, usage = next(iter(response.candidates or []), None), response.usage_metadata or Usage()
    parts = ((candidate or Candidate()).content or Content()).parts or []
    output_tokens = (usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0)
    return Reply(
        request=row.custom_id or ((row.request or Echo()).labels or {}).get("row"),
        text="".join(part.text or "" for part in parts if not part.thought),
        failure=_failure(row, response, candidate),
        is_billed=bool(candidate or usage.prompt_token_count or response.prompt_feedback),
        input_tokens=usage.prompt_token_count,
        output_tokens=None if candidate and usage.prompt_token_count is None else output_tokens,
    )


def _failure(row: OutputRow, response: Response, candidate: Candidate | None) -> str | None:
    if blocked := (response.prompt_feedback or Feedback()).block_reason:
        return f"blocked: {blocked}"
    if candidate is None:
        return f"failed: {str(row.status or 'no response')[:200]}"
    return None if candidate.finish_reason == "STOP" else f"cut off: {candidate.finish_reason}"
