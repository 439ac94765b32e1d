"""The facts in a plan's manifest, which `status` and the report read without opening a table."""

import math
from typing import Literal, get_args

from anlam.records.base import Stored

Subject = Literal["extraction", "labelling"]
SUBJECTS: tuple[Subject, ...] = get_args(Subject)
ASK_AGAIN = (*SUBJECTS, "checking", "failed")
"""What `ask_again` may name: a task, or the answers of any task that failed their gate."""
PILOT = "pilot"
BUDGET = "labeller.budget_usd"

LOW_ESTIMATE = 0.25


class Estimate(Stored):
    items: int = 0
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    usd: float = 0
    dearest_usd: float = 0
    """The most that one of the requests can cost."""

    @property
    def reserve_usd(self) -> float:
        """So that a plan does not stop half done: the estimate may be low, and the last request needs its cap."""
        return max(self.usd * LOW_ESTIMATE, self.dearest_usd)

    def plus(self, other: "Estimate") -> "Estimate":
        """With the cost of other work for the same items."""
        return Estimate(**{name: value + getattr(other, name) * (name != "items") for name, value in self})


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
    pairs_to_check: int = 0
    """Stored ones, and those expected of the items. The estimate includes them."""
    lost_jobs: list[int] = []
    """Their items are in the estimate again."""

    @property
    def needed_usd(self) -> float:
        return self.committed_usd + self.estimate.usd + self.estimate.reserve_usd

    @property
    def limit_usd(self) -> float:
        """What the month may spend once a person has approved the plan."""
        return math.ceil(self.needed_usd)
