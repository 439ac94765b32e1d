"""The ids by which the DAGs and the report know the same tasks."""

from anlam.records.plans import PILOT

REFRESH, TRAINING = "corpus_refresh", "model_training"
LAST_TASK = {REFRESH: "publish", TRAINING: "promote"}
GATE = "_gate"
"""Follows the id of its stage."""
LISTING = "list_"
"""Begins the id of a task that only names what to map over."""
ANSWER, SHARD = "answer", "shard"
GPU_QUEUE = "gpu"


def answer_task(subject: str, shard_name: str) -> str:
    return f"{subject}.{PILOT if shard_name == PILOT else SHARD}.{ANSWER}"
