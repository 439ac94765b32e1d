"""
# Model training

Trains the embedder on each new current release, and the classifier from that embedder. Candidate models get a short,
equal trial, and the winner is trained without the held-out terms and scored on them. If it clearly beats its baselines
and is no worse than the current model, it is trained again on all the pairs, and promoted. Finished work is found in
the store and skipped, so **it is always safe to clear a task or to run again.**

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
| `promote` says that a new model is not promoted | Nothing is broken. The log and the tab say why, and the card from `record` has the scores |
| The current model is damaged | Make an earlier one current under **Releases and rollback** in the tab, and clear both `evaluate` tasks |

Clear tasks with **Downstream** on.
"""

from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from airflow.sdk import DAG, Param, TaskGroup, XComArg, task_group

from anlam.records.task_ids import GPU_QUEUE, LAST_TASK, LISTING, TRAINING
from anlam.stages.models.evaluate import evaluate
from anlam.stages.models.promote import promote, record_evaluation
from anlam.stages.models.split import split_release
from anlam.stages.models.train import list_candidates, refit, train_winner, try_candidate
from anlam.training.presets import Kind
from anlam_airflow.alerts import failure_alert, late_alert
from anlam_airflow.assets import CURRENT_RELEASE
from anlam_airflow.operators import StageOperator, gated


def model_tasks(kind: Kind, split: XComArg, embedder: dict[str, XComArg]) -> dict[str, XComArg]:
    """Returns the outputs of its steps, by task. `embedder` has those of the model that it may start from."""
    inputs, trials = {"split": split}, {}

    def start(task: str) -> dict[str, XComArg]:
        return {"embedder": embedder[task]} if embedder else {}

    @task_group
    def candidate(name: Any) -> None:
        trials["trials"] = gated("trial", partial(try_candidate, kind=kind), inputs=inputs, shard=name, queue=GPU_QUEUE)

    with TaskGroup(kind):
        names = StageOperator(task_id=f"{LISTING}candidates", stage=partial(list_candidates, kind=kind), inputs=inputs)
        candidate.expand(name=names.output)
        train = partial(train_winner, kind=kind)
        trained = gated("train", train, inputs=inputs | start("train"), each=trials, queue=GPU_QUEUE)
        scores = gated("evaluate", evaluate, inputs={"trained": trained}, queue=GPU_QUEUE)
        model = gated("refit", refit, inputs={"scores": scores} | start("refit"), queue=GPU_QUEUE)
        record = gated("record", record_evaluation, inputs={"model": model, "scores": scores})
        return {"train": trained, "refit": model, "record": record}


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
    embedder = model_tasks("embedder", split, {})
    classifier = model_tasks("classifier", split, embedder)
    records = {"embedder": embedder["record"], "classifier": classifier["record"]}
    StageOperator(task_id=LAST_TASK[TRAINING], stage=promote, inputs=records)
