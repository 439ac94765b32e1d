"""The view of a run. `anlam status --json` prints these models as they are."""

from datetime import datetime
from typing import Literal

from anlam.records.base import Stored
from anlam.records.scores import Scores
from anlam.records.statistics import Statistics
from anlam.records.task_ids import GATE, GPU_QUEUE, TRAINING
from anlam.storage import journal
from anlam.storage.history import Standing
from anlam.storage.manifest import Results

State = Literal[journal.State, "pending", "queued", "checking", "retrying", "blocked", "skipped", "marked"]
FINISHED = ("done", "reused", "passed", "approved")
AT_WORK = ("running", "checking", "waiting", "retrying")


class TaskView(journal.Step):
    """A step, or a task that has left none."""

    state: State = "pending"  # type: ignore[assignment]
    started: datetime | None = None  # type: ignore[assignment]


class Gate(Results):
    state: State


class Stage(Stored):
    """A task and its gate."""

    task: str
    map_index: int = -1
    name: str
    state: State = "pending"
    reason: str = ""
    seconds: float = 0
    ref: str = ""
    handoff: str = ""
    rows: dict[str, int] = {}
    score: float | None = None
    """Of a candidate model's trial."""
    gate: Gate | None = None

    @property
    def group(self) -> str:
        return self.task.partition(".")[0]

    @property
    def title(self) -> str:
        return self.name if self.map_index < 0 else f"{self.group} · {self.name}"

    @property
    def last_task(self) -> str:
        """The one whose log tells why the stage is in its state."""
        return self.task + GATE if self.gate and self.gate.state != "passed" else self.task


class JobView(Stored):
    number: int
    task: str
    id: str | None
    state: str
    requests: int
    usd: float
    """Reserved, not spent, until the job has ended."""
    ended: bool


class Shard(Stage):
    items: int | None = None
    to_ask: int | None = None
    jobs: list[JobView] = []
    usd: float = 0


class Spend(Stored):
    spent_usd: float
    reserved_usd: float
    jobs: int
    input_tokens: int
    output_tokens: int


class Release(Stored):
    ref: str
    standing: Standing
    statistics: Statistics


class Model(Stored):
    name: str | None
    """None unless it was promoted."""
    is_current: bool
    scores: Scores


class RunView(Stored):
    dag: str
    run_id: str
    month: str
    state: State
    stages: list[Stage]
    shards: list[Shard]
    spend: Spend
    """On the jobs that this run ordered."""
    month_spend: Spend
    budget_usd: float | None
    limit_usd: float | None
    """The budget, or more if a person has approved that."""
    estimate_usd: float
    release: Release | None
    """The one that the run made, or trains on."""
    earlier_release: str | None
    models: list[Model]
    """Those that the run trained; for a refresh, the promoted ones that were trained on its release."""

    @property
    def failed_shards(self) -> list[Shard]:
        return [shard for shard in self.shards if shard.state == "failed"]

    @property
    def gated(self) -> list[Stage]:
        return [stage for stage in (*self.stages, *self.shards) if stage.gate and stage.gate.results]

    @property
    def stopped(self) -> list[Stage]:
        return [stage for stage in self.stages if stage.state in ("failed", "held", "marked")]

    @property
    def approved(self) -> list[Stage]:
        return [stage for stage in self.stages if stage.state == "approved"]

    @property
    def headline(self) -> str:
        if failed := self.failed_shards:
            return f"{len(failed)} of {len(self.shards)} shards failed"
        for stage in self.stopped:
            return f"Waiting for approval at {stage.name}" if stage.state == "held" else f"Stopped at {stage.name}"
        if self.state == "done":
            return "Finished"
        if self.state == "failed":
            return "Stopped"
        at_work = dict.fromkeys(stage.group for stage in (*self.stages, *self.shards) if stage.state in AT_WORK)
        if at_work:
            return f"At work on {', '.join(at_work)}"
        queued = (stage.reason for stage in (*self.stages, *self.shards) if stage.state == "queued")
        # With no scheduler to ask: what follows the split is on that queue, until both models are scored.
        needs_gpu = self.dag == TRAINING and any(stage.ref for stage in self.stages) and len(self.models) < 2
        return next(queued, waiting_for(GPU_QUEUE) if needs_gpu else "Waiting for the next task")


def waiting_for(queue: str) -> str:
    return f"Waiting for a worker on the {queue} queue"
