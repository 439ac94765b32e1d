"""Telling people that a run failed, is late or waits for them.

Alerts go to the Airflow connection `anlam_alerts`, whose type chooses the notifier. With no such connection, or in an
embedded run, nothing is sent.
"""

import asyncio
import html
import os
from collections.abc import Iterable
from datetime import timedelta
from typing import Any
from urllib.parse import quote

from airflow.sdk import BaseNotifier, Connection, Context, conf
from airflow.sdk.definitions.callback import AsyncCallback
from airflow.sdk.definitions.deadline import DeadlineAlert, DeadlineReference
from airflow.sdk.exceptions import AirflowNotFoundException

from anlam.errors import AnlamError
from anlam.storage.journal import Journal, Step
from anlam_airflow.access import store_of
from anlam_airflow.context import is_embedded, log, service_settings

CONNECTION = "anlam_alerts"
LATE_VARIABLE = "ANLAM_LATE_AFTER_HOURS"
MOST_LINES = 20


def failure_alert(context: Context) -> None:
    """A DAG's `on_failure_callback`: one message for the run, however many of its tasks failed."""
    if is_embedded():
        return
    dag_id, run_id = context["dag"].dag_id, context["run_id"]
    states = context["ti"].get_task_states(dag_id, run_ids=[run_id])[run_id] if "ti" in context else {}
    failed = sorted(name for name, state in states.items() if state == "failed")
    send(dag_id, run_id, "failed", describe_failures(failed, _steps(dag_id, run_id)))


def describe_failures(failed: list[str], steps: Iterable[Step]) -> list[str]:
    """Airflow knows which instances failed, killed ones too. The journal knows their shards and reasons."""
    known = {step.task if step.map_index < 0 else f"{step.task}_{step.map_index}": step for step in steps}
    lines = [_describe(known[name]) if name in known else f"{name}: see its log" for name in failed]
    rest = len(lines) - MOST_LINES
    return [*lines[:MOST_LINES], f"and {rest:,} more"] if rest > 0 else lines


def _describe(step: Step) -> str:
    name = f"Shard {step.shard} ({step.task})" if step.shard else step.task
    reason = step.reason.partition("\n")[0] if step.state == "failed" else ""
    return f"{name}: {reason or 'it was stopped before it could say why'}"


def _steps(dag_id: str, run_id: str) -> list[Step]:
    try:
        settings = service_settings()
        store = store_of(settings)
        return Journal(dag=dag_id, run_id=run_id, month="").steps(store)
    except (AnlamError, OSError) as error:  # the store may be the very thing that failed
        log.warning("The alert goes without shard names: %s", error)
        return []


def late_alert() -> DeadlineAlert | None:
    """A DAG's `deadline`. The triggerer sends it, so it comes even when no worker is up."""
    if is_embedded():
        return None
    hours = float(os.environ.get(LATE_VARIABLE) or 72)
    callback = AsyncCallback(send_late, {"hours": hours})
    return DeadlineAlert(DeadlineReference.DAGRUN_QUEUED_AT, timedelta(hours=hours), callback)


async def send_late(hours: float, context: dict[str, Any]) -> None:
    run = context["dag_run"]
    if run["state"] in ("queued", "running"):  # a failed run has had its alert
        lines = [f"It has not ended {hours:g} hours after it was queued."]
        await asyncio.to_thread(send, run["dag_id"], run["dag_run_id"], "is late", lines)


def run_address(dag_id: str, run_id: str) -> str:
    root = conf.get("api", "base_url", fallback="") or ""
    return f"{root.rstrip('/')}/dags/{dag_id}/runs/{quote(run_id)}"


def send(dag_id: str, run_id: str, what: str, lines: list[str]) -> None:
    """Never raises: a broken alert must not fail the work that it tells of."""
    subject = f"anlam: {dag_id} {what} ({run_id})"
    body = "\n".join([*lines, run_address(dag_id, run_id)])
    try:
        # Calling the notifier itself would render the message as a template, and it quotes users' text.
        _notifier(Connection.get(CONNECTION), subject, body).notify({})
    except AirflowNotFoundException:
        log.info("No alert is sent: Airflow has no connection %r", CONNECTION)
    except Exception as error:
        log.error("Could not send the alert %r: %s", subject, error)


def _notifier(connection: Connection, subject: str, body: str) -> BaseNotifier:
    if connection.conn_type in ("http", "https"):
        from airflow.providers.http.notifications.http import HttpNotifier

        # A webhook's path is its secret, and the password is the field that Airflow hides.
        path = None if connection.login else connection.password
        text = html.escape(f"{subject}\n{body}", quote=False)
        return HttpNotifier(http_conn_id=CONNECTION, endpoint=path, json={"text": text}, extra_options={"timeout": 30})
    if connection.conn_type == "smtp" and (to := connection.extra_dejson.get("to")):
        from airflow.providers.smtp.notifications.smtp import SmtpNotifier

        return SmtpNotifier(
            to, subject=subject, html_content=f"<pre>{html.escape(body)}</pre>", smtp_conn_id=CONNECTION
        )
    raise AnlamError(f'the connection {CONNECTION!r} must be of type HTTP, or SMTP with "to" in its extra')
