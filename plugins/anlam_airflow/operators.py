"""One operator runs any stage, and one gates any output. Only references pass between them."""

import gc
import signal
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any

from airflow.providers.standard.operators.hitl import HITLOperator
from airflow.sdk import BaseOperator, Context, XComArg
from airflow.sdk.exceptions import AirflowRescheduleException, AirflowSkipException

from anlam.errors import AnlamError
from anlam.gates import approve, judge
from anlam.records.task_ids import GATE, GPU_QUEUE
from anlam.report.approvals import alternatives, approval_note, rejection_note, request_markdown, request_text
from anlam.run import Waiting
from anlam.storage.base import Store
from anlam.storage.digests import digest_of
from anlam.storage.manifest import Verdict
from anlam.storage.output import Output, find_output, open_output
from anlam_airflow.alerts import run_address, send
from anlam_airflow.context import JournalledTask, is_embedded, journalled, log
from anlam_airflow.triggers import BatchJobTrigger

APPROVE, REJECT = "Approve", "Reject"
ASKED = "asked"
SHARD_NAME = "{{ ti.task.shard }}"
GPU_POOL, SHARD_POOL = "anlam_gpu", "anlam_shards"

_jobs_met: set[tuple[str, str]] = set()


class Terminable:
    def on_kill(self) -> None:
        """Airflow catches SIGTERM and only calls this. A worker then kills its task, but `anlam run` would go on."""
        if is_embedded():
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            signal.raise_signal(signal.SIGTERM)


class StageOperator(Terminable, BaseOperator):
    """Calls `stage(run, **inputs)`, and `shard=` too if it is mapped. The stage returns one of:

    - an Output, whose ref goes to the next task and into the events of any outlets;
    - a list of shard names to map over;
    - Waiting, to be called again later, holding no worker meanwhile;
    - None, to be skipped.

    `each` holds the inputs that are the outputs of a mapped task, and may be empty.
    """

    template_fields = ("inputs", "shard")
    ui_color = "#e3f0ff"

    def __init__(
        self,
        *,
        stage: Callable[..., Output | list[str] | Waiting | None],
        inputs: dict[str, Any] | None = None,
        each: dict[str, Any] | None = None,
        shard: Any = "",
        **kwargs: Any,
    ) -> None:
        if each:
            kwargs.setdefault("trigger_rule", "none_failed")  # an empty fan-out is skipped, and the month goes on
        if not is_embedded():
            kwargs.setdefault("pool", GPU_POOL if kwargs.get("queue") == GPU_QUEUE else SHARD_POOL if shard else None)
        super().__init__(map_index_template=SHARD_NAME if shard else None, **kwargs)
        self.stage, self.inputs, self.shard = stage, inputs or {}, shard
        self.each = {name: outputs.operator.task_id for name, outputs in (each or {}).items()}
        self.set_upstream(list((each or {}).values()))

    def execute(self, context: Context, event: object = None) -> str | list[str]:
        with journalled(context, self.shard) as task:
            result = self.stage(task.run, **self._arguments(context, task.run.store))
            if self.queue == GPU_QUEUE and is_embedded():
                gc.collect()  # a model's objects refer to each other, and the next task needs their gigabytes
            if isinstance(result, Waiting):
                self._wait(task, result)
            if not isinstance(result, Output):
                task.record("done")
                if result is None:
                    raise AirflowSkipException("There is nothing to do")
                return result  # type: ignore[return-value]
            task.record("done" if result.fresh else "reused", ref=result.ref, manifest=result.manifest)
            log.info("%s: %s", " ".join(filter(None, [self.task_id, self.shard])), _outcome(result, task.step.seconds))
            for outlet in self.outlets:
                context["outlet_events"][outlet].extra = {result.manifest.handoff: result.ref}
            return result.ref

    def _arguments(self, context: Context, store: Store) -> dict[str, Any]:
        arguments: dict[str, Any] = {name: _opened(store, name, ref) for name, ref in self.inputs.items()}
        for name, task_id in self.each.items():
            arguments[name] = [_opened(store, name, ref) for ref in _mapped_refs(context, task_id)]
        return arguments | ({"shard": self.shard} if self.shard else {})

    def _wait(self, task: JournalledTask, waiting: Waiting) -> None:
        task.record("waiting", reason=waiting.reason)
        if is_embedded() and waiting.job and (job := (task.run.id, waiting.job)) not in _jobs_met:
            # In one process, a deferred shard holds up the others. So they first get a turn to order their jobs.
            _jobs_met.add(job)
            raise AirflowRescheduleException(datetime.now(UTC))
        log.info("Shard %s waits: %s", self.shard, waiting.reason)
        trigger = BatchJobTrigger(waiting.until.isoformat(), task.run.settings.llm.poll_seconds, waiting.job)
        self.defer(
            trigger=trigger, method_name="execute", timeout=waiting.until - datetime.now(UTC) + timedelta(hours=1)
        )


class GateOperator(Terminable, HITLOperator):
    """Passes a ref on if its output meets every expectation, or if a person approves the ones that allow it."""

    template_fields = ("ref", "shard")
    ui_color = "#e4f7e7"

    def __init__(self, *, ref: Any, shard: Any = "", **kwargs: Any) -> None:
        name = SHARD_NAME if shard else None
        kwargs["execution_timeout"] = None  # it would be taken as a limit on the wait for a person
        super().__init__(subject="Let this through?", options=[APPROVE, REJECT], map_index_template=name, **kwargs)
        self.ref, self.shard = ref, shard

    def execute(self, context: Context) -> str:
        with journalled(context, self.shard) as task:
            verdict = judge(self._output(task), task.run.settings)
            reason = approval_note(verdict) if verdict.state == "approved" else _findings(verdict)
            task.record(verdict.state, ref=self.ref, reason=reason, verdict=verdict)
            if verdict.lets_through:
                return self.ref
            if verdict.state == "failed":
                raise AnlamError(reason)
            if is_embedded():
                approve_it = f"To approve: `{task.run.settings.command('approve')}`, and run again."
                raise AnlamError(
                    f"{request_text(verdict.requests)}\n{approve_it} Otherwise: {alternatives(verdict.requests)}"
                )
            self.subject = verdict.requests[0].question
            self.body = request_markdown(verdict.requests, f"{run_address(self.dag_id, task.run.id)}/plugin/anlam")
            context["task_state_store"].set(ASKED, _question(verdict))
            send(self.dag_id, task.run.id, "waits for approval", request_text(verdict.requests).splitlines())
            return super().execute(context)

    def execute_complete(self, context: Context, event: dict[str, Any]) -> str:
        """An answer holds only for the figures that were shown. If the output has changed since, it asks anew."""
        with journalled(context, self.shard) as task:
            reply, output = super().execute_complete(context, event), self._output(task)
            person, verdict = reply["responded_by_user"]["name"], output.verdict
            if verdict and context["task_state_store"].get(ASKED) == _question(verdict):
                if reply["chosen_options"] != [APPROVE]:
                    task.record("failed", ref=self.ref, verdict=verdict)
                    raise AnlamError(rejection_note(verdict, person, reply["responded_at"]))
                verdict = approve(output, person)
                task.record("approved", ref=self.ref, reason=approval_note(verdict), verdict=verdict)
                return self.ref
        return self.execute(context)

    def _output(self, task: JournalledTask) -> Output:
        output = find_output(task.run.store, self.ref) if self.ref else None
        if output is None:
            raise AnlamError("the task before this gate left no output: clear that task")
        return output


def gated(task_id: str, stage: Callable[..., Any], *, shard: Any = "", **options: Any) -> XComArg:
    """A stage and its gate. Options such as `inputs`, `each` and `queue` go to the stage."""
    output = StageOperator(task_id=task_id, stage=stage, shard=shard, **options).output
    return GateOperator(task_id=task_id + GATE, ref=output, shard=shard).output


def _opened(store: Store, name: str, ref: str | None) -> Output:
    if not ref:
        raise AnlamError(f"no gate has passed the input {name!r}: clear its gate. Marking it a success is not enough")
    return open_output(store, ref)


def _mapped_refs(context: Context, task_id: str) -> list[str | None]:
    """When a cleared plan has fewer shards, Airflow marks the spare instances as removed, but keeps their XComs."""
    ti, run_id = context["ti"], context["run_id"]
    states = ti.get_task_states(ti.dag_id, task_ids=[task_id], run_ids=[run_id])[run_id]
    indexes = [index for index in range(len(states)) if states.get(f"{task_id}_{index}") == "success"]
    return [ti.xcom_pull(task_id, map_indexes=index) for index in indexes]


def _question(verdict: Verdict) -> str:
    return digest_of([verdict.manifest, request_text(verdict.requests)])


def _findings(verdict: Verdict) -> str:
    return "\n".join(map(str, verdict.failures))


def _outcome(output: Output, seconds: float) -> str:
    rows = {
        "rows" if table == output.manifest.handoff else table: count for table, count in output.manifest.rows.items()
    }
    counts = [f"{count:,} {name}" for name, count in rows.items() if count]
    return ", ".join([*counts[:3], f"{seconds:.1f} s" if output.fresh else "done before"])
