"""A run as Airflow's database knows it, joined to what the store knows."""

from airflow.api_fastapi.common.dagbag import create_dag_bag, get_dag_for_run
from airflow.models import DagRun, TaskInstance
from fastapi import Request
from sqlalchemy import select
from sqlalchemy.orm import Session

from anlam.report.glance import Glance
from anlam.report.runs import view_run
from anlam.report.tasks import journalled_tasks, reconciled
from anlam.report.view import RunView, Shard, State, Task
from anlam.settings import Settings
from anlam.storage.journal import Journal
from anlam_airflow.ui.api import call_airflow

STATES: dict[str | None, State] = {
    "success": "done",
    "failed": "failed",
    "running": "running",
    "restarting": "running",
    "deferred": "waiting",
    "awaiting_input": "held",
    "up_for_retry": "retrying",
    "upstream_failed": "blocked",
    "skipped": "skipped",
}

dag_bag = create_dag_bag()


def view_of(run: DagRun, settings: Settings, store: Glance, session: Session) -> RunView:
    month = (run.conf or {}).get("month") or f"{run.logical_date or run.run_after:%Y-%m}"
    journal = Journal(dag=run.dag_id, run_id=run.run_id, month=month)
    store.expect_folder(journal.folder)
    tasks = reconciled(_scheduled_tasks(run, session), journalled_tasks(store, journal))
    return view_run(settings, store, journal, tasks, STATES.get(run.state, "pending"))


def _scheduled_tasks(run: DagRun, session: Session) -> list[Task]:
    dag = get_dag_for_run(dag_bag, run, session)
    order = {task_id: place for place, task_id in enumerate(dag.task_dict)}
    # Until it is expanded, a mapped task has one instance with no index, which stands for no shard.
    mapped = {task.task_id for task in dag.tasks if task.get_needs_expansion()}
    columns = (TaskInstance.task_id, TaskInstance.map_index, TaskInstance.state, TaskInstance.start_date)
    rows = session.execute(select(*columns).filter_by(dag_id=run.dag_id, run_id=run.run_id))
    tasks = [
        Task(task=task, map_index=index, state=STATES.get(state, "pending"), started=started)
        for task, index, state, started in rows
        if task in order and state != "removed" and (index >= 0 or state == "failed" or task not in mapped)
    ]
    return sorted(tasks, key=lambda task: (order[task.task], task.map_index))


def clear_shards(request: Request, run: DagRun, shards: list[Shard]) -> None:
    """As Airflow's own button does. A shard's gate follows its stage, so it is cleared too."""
    tasks = [(shard.task, shard.map_index) for shard in shards]
    body = {"dag_run_id": run.run_id, "task_ids": tasks, "include_downstream": True, "only_failed": False}
    call_airflow(request, "POST", f"dags/{run.dag_id}/clearTaskInstances", json=body | {"dry_run": False})
