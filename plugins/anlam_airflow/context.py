"""From a task's Airflow context to what a stage needs."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from logging import getLogger
from typing import Any

from airflow.sdk import Context
from airflow.sdk.exceptions import AirflowFailException, AirflowRescheduleException, AirflowSkipException

from anlam.corpus.identity import check_store
from anlam.errors import AnlamError, is_disk_full
from anlam.llm.ledger import Ledger
from anlam.run import Run, check_month
from anlam.settings import CONFIG_VARIABLE, Settings, load_settings
from anlam.storage.journal import Journal, State, Step
from anlam.storage.lease import PRUNING
from anlam.storage.processes import Process
from anlam.storage.releases import month_and_revision
from anlam_airflow.access import access_for, store_of
from anlam_airflow.embedded import INTERRUPTED

log = getLogger("anlam.tasks")
for library in ("great_expectations", "botocore"):  # their notes would bury the first lines of a task's log
    getLogger(library).setLevel("WARNING")

EMBEDDED_VARIABLE = "ANLAM_EMBEDDED"
FAILURE = "failure"
"""In a task's state store: why it failed, when it could not get as far as the journal."""


def is_embedded() -> bool:
    return EMBEDDED_VARIABLE in os.environ


def triggering_release(context: Context) -> str | None:
    """The release that a run was started for, by a parameter or by the newest asset event."""
    events = [event for events in context.get("triggering_asset_events", {}).values() for event in events]
    refs = sorted((event.timestamp, str(event.extra["release"])) for event in events if "release" in event.extra)
    return context["params"].get("release") or (refs[-1][1] if refs else None)


def month_of(context: Context) -> str:
    if release := triggering_release(context):
        return month_and_revision(release)[0]
    date = context["dag_run"].logical_date or context["dag_run"].run_after
    month = context["params"].get("month") or f"{date:%Y-%m}"
    check_month(month, context["dag_run"].start_date or date)
    return month


def service_settings() -> Settings:
    """Read anew by each task, so that a corrected setting applies to a cleared one."""
    if not (os.environ.get(CONFIG_VARIABLE) or is_embedded()):
        raise AnlamError(f"set {CONFIG_VARIABLE} to the settings file, on every Airflow service")
    return load_settings()


def run_of(context: Context) -> Run:
    settings = service_settings()
    check_store(store_of(settings), settings)
    return Run(
        settings,
        store_of(settings),
        month_of(context),
        id=context["run_id"],
        attempt=context["ti"].try_number,
        ask_again=tuple(context["params"].get("ask_again") or ()),
        retrain_vectors=context["params"].get("retrain_vectors", False),
        release=triggering_release(context),
        access=access_for(settings),
    )


@dataclass
class JournalledTask:
    run: Run
    journal: Journal
    step: Step

    def record(self, state: State, **changes: Any) -> None:
        seconds = round((datetime.now(UTC) - self.step.started).total_seconds(), 2)
        self.step = self.step.model_copy(update={"state": state, "seconds": seconds, **changes})
        self.journal.record(self.run.store, self.step)

    def start(self) -> None:
        self.record("running")
        while PRUNING.is_taken(self.run.store):
            log.info("%s waits for `anlam prune` to end", self.step.task)
            self.record("waiting", reason="`anlam prune` is at work")
            while PRUNING.is_taken(self.run.store):
                time.sleep(1)
            self.record("running", reason="")


@contextmanager
def journalled(context: Context, shard: str = "") -> Iterator[JournalledTask]:
    """Records the task in its run's journal. A user's mistake fails it at once, since a retry would not help."""
    if INTERRUPTED.is_set():
        raise KeyboardInterrupt
    instance = context["ti"]
    try:
        run = run_of(context)
    except AnlamError as error:
        log.error("%s", error)
        context["task_state_store"].set(FAILURE, str(error))
        raise AirflowFailException(str(error)) from None
    step = Step(
        task=instance.task_id,
        map_index=-1 if instance.map_index is None else instance.map_index,
        shard=shard,
        budget_usd=run.settings.budget_usd,
        process=Process.this() if is_embedded() else None,
    )
    task = JournalledTask(run, Journal(dag=instance.dag_id, run_id=run.id, month=run.month), step)
    try:
        task.journal.mark_latest(run.store)
        task.start()
        yield task
    except AnlamError as error:
        _report_failure(task, str(error))
        raise AirflowFailException(str(error)) from None
    except (AirflowSkipException, AirflowFailException, AirflowRescheduleException):
        raise
    except Exception as error:
        reason = str(error) if isinstance(error, OSError) else f"{type(error).__name__}: {error}"
        _report_failure(task, reason, will_retry=not is_embedded() and instance.try_number <= instance.max_tries)
        if is_embedded() and not isinstance(error, OSError) and not is_disk_full(error):
            log.exception("%s broke", step.task)  # on a cluster, Airflow adds the traceback
        raise


def _report_failure(task: JournalledTask, reason: str, *, will_retry: bool = False) -> None:
    step = task.step
    log.error("%s failed: %s", f"Shard {step.shard}" if step.shard else step.task, reason)
    with suppress(AnlamError, OSError):  # the store may be the very thing that failed
        if task.step.state != "held":
            task.record("failed", reason=reason)
        if step.shard:
            subject = step.task.partition(".")[0]
            usd = sum(job.usd for job in Ledger(task.run.store).jobs_of(task.run.id, subject, step.shard))
            again = "run again" if is_embedded() else "clear this shard's task with its downstream"
            advice = "Airflow will try again by itself" if will_retry else f"Fix the cause and {again}"
            log.error("It has cost $%.2f. %s: no answer will be paid for twice.", usd, advice)
