"""
# Model training

Trains the embedder and the classifier on each new current release. The candidate models of each get a short, equal
trial; the winner is trained in full, and scored beside the current model on terms that neither has seen. It is promoted
only if it is no worse. Finished work is found in the store and skipped, so **it is always safe to clear a task or to
run again.**

Trials, training and scoring run on the `gpu` queue, one task at a time. A lone candidate has no trial.

## Parameters

| Name | Meaning |
|---|---|
| `release` | Such as `releases/2027-01/r1`. Left empty, the release that started the run, or else the current one |

## When something stops

| What you see | What to do |
|---|---|
| A task stays queued | No worker listens on the `gpu` queue. Start one: on the compose stack, the task waits for it |
| A task stays scheduled | Another has the one slot of the pool `anlam_gpu`, or that pool was never made |
| The worker finds no GPU | Check that `nvidia-smi` there shows driver 580 or later, and clear the task. `training.allow_cpu` lets it run without, for days |
| Out of memory | Lower `batch_size` under `[training.embedder]` or `[training.classifier]`, and clear the task |
| A task was killed | Nothing: its retry resumes from the last checkpoint in the store |
| A candidate cannot be loaded | Fix its name or drop it from `models`, and clear `list_candidates` |
| A gate failed | Its log names the expectation and shows rows. Clear the stage before the gate |
| `promote` says that the current model stays | Nothing is broken. The card from `evaluate` has both scores |
| The current model is damaged | Make an earlier one current under **Releases and rollback** in the tab, and clear both `evaluate` tasks |

Clear tasks with **Downstream** on.
"""

from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from airflow.sdk import DAG, Param, TaskGroup, XComArg, task_group

from anlam.records.task_ids import GPU_QUEUE, LAST_TASK, LISTING, TRAINING
from anlam.stages.models.evaluate import evaluate, promote
from anlam.stages.models.split import split_release
from anlam.stages.models.train import list_candidates, train_winner, try_candidate
from anlam.training.presets import KINDS, Kind
from anlam_airflow.alerts import failure_alert, late_alert
from anlam_airflow.assets import CURRENT_RELEASE
from anlam_airflow.operators import StageOperator, gated


def evaluated_model(kind: Kind, split: XComArg) -> XComArg:
    inputs, trials = {"split": split}, {}

    @task_group
    def candidate(name: Any) -> None:
        trials["trials"] = gated("trial", partial(try_candidate, kind=kind), inputs=inputs, shard=name, queue=GPU_QUEUE)

    with TaskGroup(kind):
        names = StageOperator(task_id=f"{LISTING}candidates", stage=partial(list_candidates, kind=kind), inputs=inputs)
        candidate.expand(name=names.output)
        model = gated("train", partial(train_winner, kind=kind), inputs=inputs, each=trials, queue=GPU_QUEUE)
        return gated("evaluate", evaluate, inputs={"model": model}, queue=GPU_QUEUE)


with DAG(
    TRAINING,
    doc_md=__doc__,
    schedule=[CURRENT_RELEASE],
    start_date=datetime(2026, 1, 1, tzinfo=UTC),
    catchup=False,
    max_active_runs=1,
    is_paused_upon_creation=False,  # paused, it would miss the first release
    default_args={"retries": 3, "execution_timeout": timedelta(hours=48)},
    on_failure_callback=failure_alert,
    deadline=late_alert(),
    params={"release": Param(None, type=["null", "string"], pattern=r"^releases/\d{4}-\d{2}/r\d+$")},
    tags=["anlam"],
) as dag:
    split = gated("split", split_release)
    StageOperator(
        task_id=LAST_TASK[TRAINING], stage=promote, inputs={kind: evaluated_model(kind, split) for kind in KINDS}
    )
