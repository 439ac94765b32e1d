"""
# Corpus refresh

Builds this month's corpus of synonyms, antonyms and co-hyponyms, and publishes it as a release. Each stage is followed
by its gate. Finished work is found in the store and skipped, and no answer is paid for twice, so **it is always safe
to clear a task or to run again.**

The run's **anlam** tab shows every shard, gate and dollar.

## Parameters

| Name | Meaning |
|---|---|
| `month` | `YYYY-MM`. Left empty, the month of the run's date. At most six months ahead |
| `ask_again` | Pay again for what another model or prompt answered in `extraction`, `labelling` or `checking`; or, with `failed`, only for answers that failed |
| `retrain_vectors` | Train FastText anew on the documents. Clusters move; no term is billed again |

## When something stops

| What you see | What to do |
|---|---|
| A shard's `answer` failed | Its log opens with the cause and the cost. Fix the cause, then clear it with its downstream, or press **Retry failed shards** in the tab. It finds its job again, and asks only what has no answer |
| Shards stay `scheduled` | The pool `anlam_shards` is full, or was never made: see **Admin → Pools** |
| The budget is used up | Raise `labeller.budget_usd`, and clear the shard |
| A gate failed | Its log names the expectation and shows rows. For a damaged file, clear the stage before the gate. For a wrong input file, fix it and clear `inputs`. For a threshold that is too strict, change it under `[gates]` and clear the gate |
| A shard's gate failed on a job's quality | The model or prompt is bad. Change `labeller.model`, or the checker's, and clear `labelling.plan`: only the bad answers are asked again. If the model was fixed under its name, or the answers had passed before, trigger a run with `ask_again` = `failed`. If the floor is too strict, lower it and clear the shard's `answer` |
| A job has lost its answers | Restore its folder in the staging bucket and clear the shard; or clear the plan, which asks for approval to pay again |
| A gate awaits input | The plan is over the budget or pays for lost answers, or the corpus differs much from the last release. Approve or reject it under **Required Actions** |
| `publish` is skipped | The run is for an earlier month. Its release is published, and the current one stays. Or its release was rolled back |
| The release turns out bad | In the tab, open **Releases and rollback** |
| A stored file is damaged | `anlam doctor --verify` names it, and the way out |

Clear tasks with **Downstream** on. Marking a gate as a success lets nothing through: later stages read its verdict
from the store. Only clearing `inputs` makes a run see changed input files.

## Alerts

Add an HTTP or SMTP connection named `anlam_alerts`, to hear of a run that failed, is late or waits for approval.

## Backfill

Use Airflow's own backfill, or trigger with `month`. The run reads today's input files, spends from that month's budget
and never moves the current release back.
"""

from datetime import UTC, datetime, timedelta
from typing import Any

from airflow.sdk import DAG, Param, TaskGroup, XComArg, task_group

from anlam.records.plans import ASK_AGAIN, PILOT
from anlam.records.task_ids import ANSWER, LAST_TASK, LISTING, REFRESH, SHARD
from anlam.run import MONTH_PATTERN
from anlam.stages.changes import find_changes
from anlam.stages.clusters import cluster_terms
from anlam.stages.dictionary import filter_dictionaries
from anlam.stages.documents import read_documents
from anlam.stages.inputs import copy_inputs
from anlam.stages.lexicon import build_lexicon
from anlam.stages.merge import merge_pairs
from anlam.stages.release import publish, write_release
from anlam.stages.shards import answer_shard, list_pilot, list_shards, plan_extraction, plan_labelling
from anlam.stages.vectors import embed_terms, prepare_fasttext
from anlam_airflow.alerts import failure_alert, late_alert
from anlam_airflow.assets import CURRENT_RELEASE
from anlam_airflow.operators import StageOperator, gated


def answer_in_shards(plan: XComArg) -> XComArg:
    """A small pilot passes its gate before the other shards are paid for."""
    answers = {}

    @task_group
    def chain(shard: Any, group: str) -> None:
        answers[group] = gated(ANSWER, answer_shard, inputs={"plan": plan}, shard=shard)

    def fan_out(group: str, names: StageOperator) -> XComArg:
        chain.override(group_id=group).partial(group=group).expand(shard=names.output)
        return answers[group]

    pilots = fan_out(PILOT, StageOperator(task_id=f"{LISTING}pilot", stage=list_pilot, inputs={"plan": plan}))
    rest = StageOperator(task_id=f"{LISTING}shards", stage=list_shards, inputs={"plan": plan}, each={"pilots": pilots})
    return fan_out(SHARD, rest)


with DAG(
    REFRESH,
    doc_md=__doc__,
    schedule="@monthly",
    start_date=datetime(2026, 1, 1, tzinfo=UTC),
    catchup=False,
    max_active_runs=1,
    default_args={"retries": 3, "execution_timeout": timedelta(hours=6)},
    on_failure_callback=failure_alert,
    deadline=late_alert(),
    params={
        "month": Param(None, type=["null", "string"], pattern=MONTH_PATTERN, description="YYYY-MM"),
        "ask_again": Param([], type=["null", "array"], items={"enum": list(ASK_AGAIN)}, examples=list(ASK_AGAIN)),
        "retrain_vectors": Param(False, type="boolean"),
    },
    tags=["anlam"],
) as dag:
    inputs = gated("inputs", copy_inputs)
    documents = gated("documents", read_documents, inputs={"inputs": inputs})
    with TaskGroup("extraction"):
        passages = gated("plan", plan_extraction, inputs={"documents": documents})
        extracted = answer_in_shards(passages)
    lexicon = gated(
        "lexicon",
        build_lexicon,
        inputs={"inputs": inputs, "documents": documents, "plan": passages},
        each={"shards": extracted},
    )
    fasttext = gated("fasttext", prepare_fasttext, inputs={"inputs": inputs, "documents": documents})
    vectors = gated("vectors", embed_terms, inputs={"lexicon": lexicon, "fasttext": fasttext})
    clusters = gated("clusters", cluster_terms, inputs={"lexicon": lexicon, "vectors": vectors})
    dictionary = gated("dictionary", filter_dictionaries, inputs={"inputs": inputs})
    with TaskGroup("labelling"):
        labels = answer_in_shards(gated("plan", plan_labelling, inputs={"lexicon": lexicon, "clusters": clusters}))
    corpus = gated(
        "merge",
        merge_pairs,
        inputs={"inputs": inputs, "lexicon": lexicon, "dictionary": dictionary},
        each={"shards": labels},
    )
    changes = gated("changes", find_changes, inputs={"corpus": corpus})
    release = gated(
        "release", write_release, inputs={"inputs": inputs, "clusters": clusters, "corpus": corpus, "changes": changes}
    )
    StageOperator(task_id=LAST_TASK[REFRESH], stage=publish, inputs={"release": release}, outlets=[CURRENT_RELEASE])
