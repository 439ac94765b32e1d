"""From items to requests."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from anlam.llm.tasks.base import Task, compact
from anlam.storage.digests import digest_of

# Room for a generous answer and some thinking; a model that repeats itself without end is stopped here.
OUTPUT_ROOM, OUTPUT_FLOOR = 5, 2048
# Of a request's room, what a term takes that is only shown.
CONTEXT_WEIGHT = 0.1


class ClusterItems(NamedTuple):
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


def pack(task: Task, asked: pl.DataFrame, mates: pl.DataFrame) -> list[Request]:
    """`asked` and `mates` have a key, text and cluster; `asked` also has each item's earlier `tries`."""
    members = mates.filter(pl.col("cluster").is_in(asked["cluster"].implode())).group_by("cluster").agg("text")
    texts_of = dict(members.iter_rows())
    rounds = asked.with_columns(pl.col("tries").clip(upper_bound=len(task.request_sizes) - 1))
    requests = []
    for (tries,), items in rounds.sort("tries", "cluster", "key").group_by("tries", maintain_order=True):
        size = task.request_sizes[tries]
        for clusters in _filled(items, texts_of, size, keep_whole=tries == 0):
            keys = [key for part in clusters for key in part.keys]
            texts = [text for part in clusters for text in part.texts]
            # An item asked alone is shown nothing else, in case it was a neighbour that got the request blocked.
            context = set() if size == 1 else {text for part in clusters for text in texts_of[part.cluster]}
            question = task.question([part.texts for part in clusters], sorted(context - set(texts)))
            requests.append(Request(keys, texts, compact(question)))
    return requests


def _filled(
    items: pl.DataFrame, texts_of: dict[int, list[str]], size: int, keep_whole: bool
) -> Iterator[list[ClusterItems]]:
    """Small clusters share a request. On a first try, a cluster of up to twice the size is not cut."""
    cut = pl.int_range(pl.len()).over("cluster") // (2 * size if keep_whole else size)
    parts = items.group_by("cluster", cut.alias("cut"), maintain_order=True).agg("key", "text").drop("cut")
    request: list[ClusterItems] = []
    load = 0.0
    for part in map(ClusterItems._make, parts.iter_rows()):
        weight = len(part.keys) + CONTEXT_WEIGHT * (len(texts_of[part.cluster]) - len(part.keys))
        if request and load + weight > size:
            yield request
            request, load = [], 0
        request.append(part)
        load += weight
    if request:
        yield request


def output_cap(task: Task, request: Request) -> int:
    return OUTPUT_FLOOR + round(OUTPUT_ROOM * task.output_tokens_per_item * len(request.keys))
