from anlam.records.base import Stored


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
