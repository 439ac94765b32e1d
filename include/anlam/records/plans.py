"""The facts in a plan's manifest, which `status` and the report read without opening a table."""

import math
from typing import Literal, get_args

from anlam.records.base import Stored

Subject = Literal["extraction", "labelling"]
SUBJECTS: tuple[Subject, ...] = get_args(Subject)
PILOT = "pilot"

# A job reserves this many times its estimate until its real cost is known.
RESERVE = 1.25


class Estimate(Stored):
    items: int = 0
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    usd: float = 0


class PlannedShard(Stored):
    name: str
    items: int
    to_ask: int


class PlanFacts(Stored):
    subject: Subject
    shards: list[PlannedShard]
    """The pilot, if there is one, comes first. Its items belong to the other shards too."""
    estimate: Estimate
    committed_usd: float
    """What the month had spent or reserved when the plan was made."""

    @property
    def needed_usd(self) -> float:
        return self.committed_usd + self.estimate.usd * RESERVE

    @property
    def limit_usd(self) -> float:
        """What the month may spend once a person has approved the plan."""
        return math.ceil(self.needed_usd)
