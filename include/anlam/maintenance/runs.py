"""Which runs may still go on, as far as their journals tell."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from anlam.records.task_ids import TRAINING
from anlam.report.tasks import state_of, tasks_of
from anlam.report.view import TaskView
from anlam.storage.base import Store
from anlam.storage.journal import latest_journals, steps_in

LONGEST_TASK = timedelta(hours=48)  # the DAGs' longest timeout
LONGEST_WAIT = timedelta(days=7)  # beyond any batch job's


@dataclass(frozen=True)
class RunRecord:
    folder: str
    dag: str
    steps: list[TaskView]
    is_latest: bool
    """Of its month."""
    is_open: bool

    @property
    def running_tasks(self) -> list[str]:
        """On a cluster, a task that was killed on its last try says that it runs for ever."""
        since = datetime.now(UTC) - LONGEST_TASK
        return [task.task for task in self.steps if task.state == "running" and task.started and task.started > since]


def recorded_runs(store: Store) -> list[RunRecord]:
    """A run is open if it has not finished and no later one has taken its place."""
    folders = {key.rpartition("/")[0] for key in store.keys("runs", ".json")}
    latest = {journal.folder for journal in latest_journals(store)}
    runs = {folder: tasks for folder in sorted(folders) if (tasks := tasks_of(steps_in(store, folder)))}
    states = {folder: state_of(_dag(folder), tasks) for folder, tasks in runs.items()}
    trained = [_last_start(runs[run]) for run in runs if _dag(run) == TRAINING and states[run] == "done"]

    def is_open(folder: str) -> bool:
        last = _last_start(runs[folder])
        is_replaced = folder not in latest or (_dag(folder) == TRAINING and any(later > last for later in trained))
        # On a cluster, runs of one month may overlap, and a failed one may be cleared.
        may_go_on = states[folder] == "running" or not runs[folder][-1].process
        is_recent = last > datetime.now(UTC) - LONGEST_WAIT
        return states[folder] != "done" and (not is_replaced or (may_go_on and is_recent))

    return [RunRecord(folder, _dag(folder), tasks, folder in latest, is_open(folder)) for folder, tasks in runs.items()]


def _dag(folder: str) -> str:
    return folder.split("/")[1]


def _last_start(tasks: list[TaskView]) -> datetime:
    return max(task.started for task in tasks if task.started)
