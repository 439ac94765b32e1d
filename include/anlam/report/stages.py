"""From tasks to stages, each with what it stored and what its gate found."""

from collections.abc import Sequence
from typing import NamedTuple

from anlam.records.task_ids import GATE
from anlam.report.view import FINISHED, Gate, Stage, TaskView
from anlam.storage.base import Store
from anlam.storage.manifest import Manifest, Verdict


class StageRecord(NamedTuple):
    task: TaskView
    stage: Stage
    manifest: Manifest | None


def read_stages(store: Store, tasks: Sequence[TaskView]) -> list[StageRecord]:
    gates = {(task.task.removesuffix(GATE), task.map_index): task for task in tasks if task.task.endswith(GATE)}
    work = [task for task in tasks if not task.task.endswith(GATE)]
    return [_read(store, task, gates.get((task.task, task.map_index))) for task in work]


def _read(store: Store, task: TaskView, gate: TaskView | None) -> StageRecord:
    """The journals of version 0.1 have no copy of the manifest or the verdict."""
    manifest = task.manifest or (store.load(f"{task.ref}/manifest.json", Manifest) if task.ref else None)
    stage = Stage(
        **task.model_dump(include={"task", "map_index", "state", "reason", "seconds", "ref"}),
        name=task.shard or (task.task.replace(".", " ") if task.map_index < 0 else f"number {task.map_index + 1}"),
        handoff=manifest.handoff if manifest else "",
        rows=manifest.rows if manifest else {},
        score=manifest.facts.get("score") if manifest else None,
    )
    if gate and task.state in FINISHED and not _judged_earlier_output(gate, task):
        stage = stage.model_copy(update=_judged(store, task, gate))
    return StageRecord(task, stage, manifest)


def _judged_earlier_output(gate: TaskView, task: TaskView) -> bool:
    return bool(gate.ref) and gate.ref != task.ref


def _judged(store: Store, task: TaskView, gate: TaskView) -> dict[str, object]:
    if gate.state in ("pending", "queued", "running"):
        return {"state": "checking"}
    verdict = gate.verdict or (store.load(f"{gate.ref}/verdict.json", Verdict) if gate.ref else None)
    # With no copy, a later run may have judged the output otherwise. Then the journal's words are all that is left.
    results = verdict.results if verdict and bool(verdict.failures) == (gate.state != "passed") else []
    return {
        "state": task.state if gate.state == "passed" else gate.state,
        "reason": gate.reason,
        "seconds": task.seconds + gate.seconds,
        "gate": Gate(state=gate.state, results=results),
    }
