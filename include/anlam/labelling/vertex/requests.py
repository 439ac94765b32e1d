"""From items to the rows of a batch job, and what they should cost."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import polars as pl

from anlam.labelling.vertex.topic import Topic, compact
from anlam.settings.labeller import Vertex
from anlam.storage.digests import digest_of
from anlam.storage.ledger import Job
from anlam.storage.plans import Estimate

CHARACTERS_PER_TOKEN = 3.0
# Room for a generous answer and some thinking; a model that repeats itself without end is stopped here.
OUTPUT_ROOM, OUTPUT_FLOOR = 5, 2048
ITEMS_TO_LEARN_FROM = 100
# Of a request's room, what a term takes that is only shown.
CONTEXT_WEIGHT = 0.1

# Criminal law speaks of murder, abuse and explosives.
SAFETY = [
    {"category": f"HARM_CATEGORY_{category}", "threshold": "OFF"}
    for category in ("HATE_SPEECH", "DANGEROUS_CONTENT", "SEXUALLY_EXPLICIT", "HARASSMENT")
]


class Part(NamedTuple):
    """The items of one cluster in one request."""

    cluster: int
    keys: list[str]
    texts: list[str]


@dataclass(frozen=True)
class Request:
    keys: list[str]
    texts: list[str]
    question: str

    @property
    def id(self) -> str:
        return f"r-{digest_of(self.keys)[:16]}"


def pack(topic: Topic, asked: pl.DataFrame, mates: pl.DataFrame) -> list[Request]:
    """`asked` and `mates` have a key, text and cluster; `asked` also has each item's earlier `tries`."""
    members = mates.filter(pl.col("cluster").is_in(asked["cluster"].implode())).group_by("cluster").agg("text")
    texts_of = dict(members.iter_rows())
    rounds = asked.with_columns(pl.col("tries").clip(upper_bound=len(topic.request_sizes) - 1))
    requests = []
    for (tries,), items in rounds.sort("tries", "cluster", "key").group_by("tries", maintain_order=True):
        size = topic.request_sizes[tries]
        for clusters in _filled(items, texts_of, size, keep_whole=tries == 0):
            keys = [key for part in clusters for key in part.keys]
            texts = [text for part in clusters for text in part.texts]
            # An item asked alone is shown nothing else, in case it was a neighbour that got the request blocked.
            context = set() if size == 1 else {text for part in clusters for text in texts_of[part.cluster]}
            question = topic.question([part.texts for part in clusters], sorted(context - set(texts)))
            requests.append(Request(keys, texts, compact(question)))
    return requests


def _filled(items: pl.DataFrame, texts_of: dict[int, list[str]], size: int, keep_whole: bool) -> Iterator[list[Part]]:
    """Small clusters share a request. On a first try, a cluster of up to twice the size is not cut."""
    cut = pl.int_range(pl.len()).over("cluster") // (2 * size if keep_whole else size)
    parts = items.group_by("cluster", cut.alias("cut"), maintain_order=True).agg("key", "text").drop("cut")
    request: list[Part] = []
    load = 0.0
    for part in map(Part._make, parts.iter_rows()):
        weight = len(part.keys) + CONTEXT_WEIGHT * (len(texts_of[part.cluster]) - len(part.keys))
        if request and load + weight > size:
            yield request
            request, load = [], 0
        request.append(part)
        load += weight
    if request:
        yield request


def batch_row(topic: Topic, settings: Vertex, request: Request) -> dict[str, Any]:
    return {
        "custom_id": request.id,
        "request": {
            "labels": {"row": request.id},
            "systemInstruction": {"parts": [{"text": topic.instruction}]},
            "contents": [{"role": "user", "parts": [{"text": request.question}]}],
            "safetySettings": SAFETY,
            "generationConfig": {
                "responseMimeType": "application/json",
                "responseSchema": topic.response_schema,
                "maxOutputTokens": OUTPUT_FLOOR + round(OUTPUT_ROOM * topic.output_tokens_per_item * len(request.keys)),
                "thinkingConfig": {"thinkingLevel": settings.thinking_level},
            },
        },
    }


def estimate(topic: Topic, settings: Vertex, requests: Sequence[Request], history: Sequence[Job]) -> Estimate:
    items = sum(len(request.keys) for request in requests)
    preamble = len(topic.instruction) + len(compact(topic.response_schema))
    input_tokens = round(sum(preamble + len(request.question) for request in requests) / CHARACTERS_PER_TOKEN)
    output_tokens = round(items * _output_tokens_per_item(topic, history))
    usd = settings.batch_price.of(input_tokens, output_tokens)
    return Estimate(
        items=items, requests=len(requests), input_tokens=input_tokens, output_tokens=output_tokens, usd=usd
    )


def _output_tokens_per_item(topic: Topic, history: Sequence[Job]) -> float:
    """What this model and prompt were really billed, thinking included, once there is enough to go by."""
    billed = [(job.intent.estimate, job.receipt) for job in history if job.receipt]
    items = sum(asked.items * receipt.billed_rows / asked.requests for asked, receipt in billed)
    if items < ITEMS_TO_LEARN_FROM:
        return topic.output_tokens_per_item
    return sum(receipt.output_tokens for _, receipt in billed) / items
