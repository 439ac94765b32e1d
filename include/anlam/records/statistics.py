import math
from typing import Self

from anlam.records.base import Stored

Z = 1.96


def interval(hits: int, trials: int) -> tuple[float, float]:
    """Wilson's, at 95%."""
    centre, margin = hits + Z**2 / 2, Z * math.sqrt(hits * (trials - hits) / trials + Z**2 / 4)
    return max(centre - margin, 0) / (trials + Z**2), (centre + margin) / (trials + Z**2)


class Agreement(Stored):
    """Of a second reading with an LLM's first answers, before those that it refused were withheld."""

    agreed: int
    checked: int
    low: float
    high: float

    @classmethod
    def of(cls, agreed: int, checked: int) -> Self:
        low, high = interval(agreed, checked)
        return cls(agreed=agreed, checked=checked, low=round(low, 4), high=round(high, 4))

    def __str__(self) -> str:
        counts = f"{self.agreed:,} of {self.checked:,}"
        return f"{self.agreed / self.checked:.1%} ({counts}; 95% interval {self.low:.1%} to {self.high:.1%})"


class Statistics(Stored):
    """A release's statistics.json, and the facts in its manifest."""

    pairs: int
    terms: int
    clusters: int
    relations: dict[str, int]
    sources: dict[str, int]
    domains: dict[str, int]
    origins: dict[str, int]
    cluster_sizes: dict[str, int]
    """How many clusters there are of each size."""
    from_wordnet: int = 0
    proposed: int
    conflicts: int
    unanswered: int
    withdrawn: int
    type_token_ratio: float
    mean_words: float
    max_words: int
    foreign_share: float
    previous: str | None
    changes: dict[str, int]
    last_month: str | None = None
    """The last release of an earlier month."""
    month_changes: dict[str, int] = {}
    trusts: dict[str, int] = {}
    aliases: int = 0
    agreement: dict[str, Agreement] = {}
    """By relation."""
    refused: int = 0
    cleaned: int = 0
