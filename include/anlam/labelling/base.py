from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from anlam.records.plans import Estimate, Subject
from anlam.run import Run, Waiting
from anlam.storage.output import Output

QUESTIONS = pl.Schema({"key": pl.String, "text": pl.String, "cluster": pl.Int64, "title": pl.String})
"""What can be asked about: terms, or passages of documents. Shards are named after their titles."""


@dataclass(frozen=True)
class Quote:
    items: pl.DataFrame
    """The items that were offered, with the flags `ask` and `pilot`."""
    estimate: Estimate
    committed_usd: float = 0
    pairs_to_check: int = 0
    lost_jobs: list[int] = field(default_factory=list)


class Labeller(ABC):
    def __init__(self, run: Run, subject: Subject) -> None:
        self.run = run
        self.subject = subject

    @abstractmethod
    def plan_settings(self) -> dict[str, Any]:
        """All that a quote depends on, besides the items."""

    @abstractmethod
    def passages(self, documents: Output) -> pl.DataFrame:
        """What it would read to extract terms, as QUESTIONS."""

    @abstractmethod
    def quote(self, items: pl.DataFrame) -> Quote: ...

    def estimate_retry(self, plan: Output, shard: str, items: pl.DataFrame) -> Estimate:
        """What a shard would ask if it ran now."""
        return Estimate()

    @abstractmethod
    def answer(self, plan: Output, shard: str, items: pl.DataFrame) -> Output | Waiting: ...
