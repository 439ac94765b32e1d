"""The state of each task: from the journal, corrected by the scheduler where there is one to ask."""

from collections.abc import Sequence

from anlam.records.task_ids import LAST_TASK
from anlam.report.view import AT_WORK, FINISHED, State, TaskView
from anlam.storage.base import Store
from anlam.storage.journal import Journal, Step

SILENT = "It ended without saying why: it was killed, timed out or marked as failed. See its log."
DIED = "`anlam run` was stopped here, or its terminal was closed. Running again resumes it."
MARKED = "It was marked as a success, which lets nothing through. Clear it."


def journalled_tasks(store: Store, journal: Journal) -> list[TaskView]:
    return tasks_of(journal.steps(store))


def tasks_of(steps: Sequence[Step]) -> list[TaskView]:
    tasks = [TaskView.model_validate(step, from_attributes=True) for step in steps]
    died = {"state": "failed", "reason": DIED}
    return [task.model_copy(update=died) if task.state in AT_WORK and has_died([task]) else task for task in tasks]


def has_died(tasks: Sequence[TaskView]) -> bool:
    """Whether they are of an `anlam run` on this machine that is no more."""
    return any(task.process and task.started and task.process.died_since(task.started) for task in tasks[-1:])


def state_of(dag: str, tasks: Sequence[TaskView]) -> State:
    """Of a run, as far as its journal tells."""
    last = next((task for task in tasks if task.task == LAST_TASK.get(dag)), None)
    if last and last.state in FINISHED and last is tasks[-1]:
        return "done"
    states = {task.state for task in tasks}
    return (
        "failed" if "failed" in states else "held" if "held" in states else "failed" if has_died(tasks) else "running"
    )


def reconciled(scheduled: Sequence[TaskView], journalled: Sequence[TaskView]) -> list[TaskView]:
    """The scheduler knows what became of a task, even a killed or cleared one. The journal knows why."""
    entries = {(task.task, task.map_index): task for task in journalled}
    return [_reconciled(task, entries.get((task.task, task.map_index))) for task in scheduled]


def _reconciled(task: TaskView, entry: TaskView | None) -> TaskView:
    if task.state in ("pending", "queued", "blocked", "skipped"):
        return task
    if entry is None or (task.started and entry.started and entry.started < task.started):
        entry = task.model_copy(update={"state": "running"})  # this try has written nothing
    if task.state == "done":
        return entry if entry.state in FINISHED else entry.model_copy(update={"state": "marked", "reason": MARKED})
    if (task.state, entry.state) == ("failed", "held"):  # an embedded run cannot wait for a person
        return entry
    if task.state in ("failed", "retrying") and entry.state != "failed":
        return entry.model_copy(update={"state": task.state, "reason": SILENT, "started": task.started})
    if entry.reason == DIED:  # no scheduler is left to notice
        return entry
    return entry.model_copy(update={"state": task.state})
