"""From items to requests, each with the most that it can use."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from anlam.errors import AnlamError
from anlam.llm.tasks.base import Item, Task, compact
from anlam.settings.labeller import Llm
from anlam.storage.digests import digest_of

ANSWER_FLOOR = 384  # tokens, for what an answer has besides its items
THINKING_ROOM = {"": 0, "MINIMAL": 256, "LOW": 2048, "MEDIUM": 8192, "HIGH": 24576}  # tokens, which count as output
FRAMING = 256  # tokens that a server's chat template may add
MATES_SHOWN = 6  # for each asked term: a model uses few of them, and the long ones are seldom terms
CONTEXT_WEIGHT = 0.1  # of a request's room, what a term takes that is only shown
BYTES_PER_TOKEN = {"instruction": 3, "question": 2}  # low, as for a tokenizer that hardly knows the language

Clusters = list[tuple[list[Item], list[str]]]
"""Of each cluster in one request, the items and the mates that are shown with them."""


@dataclass(frozen=True)
class Request:
    items: list[Item]
    question: str
    max_input: int
    """No token is shorter than a byte."""
    max_output: int

    @property
    def keys(self) -> list[str]:
        return [item.key for item in self.items]

    @cached_property
    def id(self) -> str:
        return f"r-{digest_of([self.keys, self.question])[:16]}"


def pack(task: Task, settings: Llm, asked: pl.DataFrame, mates: pl.DataFrame) -> list[Request]:
    """`asked` and `mates` have a key, text and cluster; `asked` also has each item's earlier `tries`."""
    mates = mates.filter(pl.col("cluster").is_in(asked["cluster"].implode())).sort(
        pl.col("text").str.len_chars(), "text"
    )
    texts_of = dict(mates.group_by("cluster").agg("text").iter_rows())
    rounds = asked.with_columns(pl.col("tries").clip(upper_bound=len(task.request_sizes) - 1))
    requests: list[Request] = []
    for (tries,), items in rounds.sort("tries", "cluster", "key").group_by("tries", maintain_order=True):
        writer = RequestWriter(task, settings, is_retry=tries > 0)
        for clusters in _filled(items, texts_of, task.request_sizes[tries], keep_whole=tries == 0):
            requests += writer.fitted(clusters)
    return requests


def _filled(items: pl.DataFrame, texts_of: dict[int, list[str]], size: int, keep_whole: bool) -> Iterator[Clusters]:
    """Small clusters share a request. On a first try, a cluster of up to twice the size is not cut."""
    cut = pl.int_range(pl.len()).over("cluster") // (2 * size if keep_whole else size)
    parts = items.group_by("cluster", cut.alias("cut"), maintain_order=True).agg("key", "text").drop("cut")
    request: Clusters = []
    load = 0.0
    for cluster, keys, texts in parts.iter_rows():
        # An item asked alone is shown nothing else, in case it was a neighbour that got the request blocked.
        mates = [text for text in texts_of[cluster] if text not in texts][: MATES_SHOWN * len(keys) * (size > 1)]
        weight = len(keys) + CONTEXT_WEIGHT * len(mates)
        if request and load + weight > size:
            yield request
            request, load = [], 0
        request.append((list(map(Item, keys, texts)), mates))
        load += weight
    if request:
        yield request


class RequestWriter:
    def __init__(self, task: Task, settings: Llm, is_retry: bool) -> None:
        self.task, self.context = task, settings.context_tokens
        self.instruction_bytes = len(task.instruction.encode())
        self.preamble = FRAMING + self.instruction_bytes + 2 * len(compact(task.schema))  # a provider adds keywords
        self.thinking, self.is_retry = THINKING_ROOM[settings.thinking_level], is_retry

    def fitted(self, clusters: Clusters) -> Iterator[Request]:
        """One request or, if the model's context is too small for that, several."""
        shown = self.task.arranged([items for items, _ in clusters])
        items = [item for cluster in shown for item in cluster]
        context = sorted({mate for _, mates in clusters for mate in mates} - {item.text for item in items})
        question = compact(self.task.question([[item.text for item in cluster] for cluster in shown], context))
        needed, size = self._output_room(len(items)), len(question.encode())
        # What was cut off must not get less room the next time, though it is asked in smaller requests.
        cap = (
            max(needed, self.thinking + self._output_room(2 * self.task.request_sizes[0])) if self.is_retry else needed
        )
        prompt = (
            FRAMING + self.instruction_bytes // BYTES_PER_TOKEN["instruction"] + size // BYTES_PER_TOKEN["question"]
        )
        if not self.context:
            yield Request(items, question, self.preamble + size, cap)
        elif prompt + needed <= self.context:
            yield Request(items, question, self.preamble + size, min(cap, self.context - prompt))
        elif parts := self._halves(clusters):
            yield from (request for part in parts for request in self.fitted(part))
        else:
            raise AnlamError(
                f"the smallest request for {self.task.subject} needs a context of {prompt + needed:,} tokens, and "
                f"context_tokens is {self.context:,}: start the server with more, and raise the setting"
            )

    def _output_room(self, items: int) -> int:
        return self.thinking + ANSWER_FLOOR + self.task.max_tokens_per_item * items

    def _halves(self, clusters: Clusters) -> list[Clusters]:
        if len(clusters) > 1:
            return [clusters[: len(clusters) // 2], clusters[len(clusters) // 2 :]]
        ((items, mates),) = clusters
        if len(items) > 1:
            half = len(items) // 2
            return [[(part, mates[: MATES_SHOWN * len(part)])] for part in (items[:half], items[half:])]
        parts = items if mates else self.task.parts(items[0])
        return [[([part], [])] for part in parts] if mates or len(parts) > 1 else []
