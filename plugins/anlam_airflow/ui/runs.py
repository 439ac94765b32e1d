"""A run as Airflow's database knows it, joined to what the store knows."""

from contextlib import suppress
from datetime import datetime
from urllib.parse import quote

from airflow.api_fastapi.common.dagbag import create_dag_bag, get_dag_for_run
from airflow.models import DagRun, TaskInstance
from fastapi import HTTPException, Request
from sqlalchemy import select
from sqlalchemy.orm import Session

from anlam.report.prefetching import PrefetchingStore
from anlam.report.runs import view_run
from anlam.report.tasks import SILENT, has_died, journalled_tasks, reconciled, state_of
from anlam.report.view import RunView, Shard, State, TaskView, waiting_for
from anlam.settings import Settings
from anlam.storage.journal import Journal
from anlam_airflow.context import FAILURE
from anlam_airflow.ui.api import call_airflow

STATES: dict[str | None, State] = {
    "success": "done",
    "failed": "failed",
    "queued": "queued",
    "running": "running",
    "restarting": "running",
    "deferred": "waiting",
    "awaiting_input": "held",
    "up_for_retry": "retrying",
    "upstream_failed": "blocked",
    "skipped": "skipped",
}

dag_bag = create_dag_bag()


def view_of(request: Request, run: DagRun, settings: Settings, store: PrefetchingStore, session: Session) -> RunView:
    month = (run.conf or {}).get("month") or f"{run.logical_date or run.run_after:%Y-%m}"
    journal = Journal(dag=run.dag_id, run_id=run.run_id, month=month)
    store.prefetch_folder(journal.folder)
    scheduled, journalled = _scheduled_tasks(run, session), journalled_tasks(store, journal)
    if not journalled and any(task.state == "done" for task in scheduled):
        raise HTTPException(404, "The store has no record of this run: it was pruned, or the run used another store.")
    tasks = [_explained(request, run, task) for task in reconciled(scheduled, journalled)]
    state = STATES.get(run.state, "pending")
    if state == "running" and has_died(journalled):
        state = state_of(run.dag_id, journalled)
    return view_run(settings, store, journal, tasks, "pending" if state == "queued" else state)


def _scheduled_tasks(run: DagRun, session: Session) -> list[TaskView]:
    """From the database: the REST API would take several calls and pages for each view."""
    dag = get_dag_for_run(dag_bag, run, session)
    order = {task_id: place for place, task_id in enumerate(dag.task_dict)}
    # Until it is expanded, a mapped task has one instance with no index, which stands for no shard.
    mapped = {task.task_id for task in dag.tasks if task.get_needs_expansion()}
    columns = (getattr(TaskInstance, name) for name in ("task_id", "map_index", "state", "start_date", "queue"))
    rows = session.execute(select(*columns).filter_by(dag_id=run.dag_id, run_id=run.run_id))
    tasks = [
        TaskView(
            task=task,
            map_index=index,
            state=STATES.get(state, "pending"),
            started=started,
            reason=waiting_for(queue) if state == "queued" else "",
        )
        for task, index, state, started, queue in rows
        if task in order and state != "removed" and (index >= 0 or state == "failed" or task not in mapped)
    ]
    return sorted(tasks, key=lambda task: (order[task.task], task.map_index))


def _explained(request: Request, run: DagRun, task: TaskView) -> TaskView:
    """A task that could not read the settings could not find the journal either, and left its reason with Airflow."""
    if task.reason == SILENT:
        instance = f"dags/{run.dag_id}/dagRuns/{quote(run.run_id)}/taskInstances/{task.task}"
        with suppress(HTTPException):
            left = call_airflow(
                request, "GET", f"{instance}/state-store/{FAILURE}", params={"map_index": task.map_index}
            )
            if not task.started or datetime.fromisoformat(left["updated_at"]) >= task.started:
                return task.model_copy(update={"reason": left["value"]})
    return task


def clear_shards(request: Request, run: DagRun, shards: list[Shard]) -> None:
    """As Airflow's own button does. A shard's gate follows its stage, so it is cleared too."""
    tasks = [(shard.task, shard.map_index) for shard in shards]
    body = {"dag_run_id": run.run_id, "task_ids": tasks, "include_downstream": True, "only_failed": False}
    call_airflow(request, "POST", f"dags/{run.dag_id}/clearTaskInstances", json=body | {"dry_run": False})
