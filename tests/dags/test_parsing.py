import subprocess
import sys
from importlib import import_module

import pytest

from anlam_airflow.operators import GateOperator, StageOperator

UNGATED = {"list_pilot", "list_shards", "publish"}  # they hand on names and pointers, not data


def test_the_folder_holds_exactly_our_dags():
    from airflow.dag_processing.dagbag import DagBag

    bag = DagBag()
    assert bag.import_errors == {}
    assert sorted(bag.dag_ids) == ["corpus_refresh", "model_training"]


@pytest.mark.parametrize("name", ["corpus_refresh", "model_training"])
def test_house_rules(name):
    dag = import_module(f"anlam_dags.{name}").dag
    stages = [task for task in dag.tasks if isinstance(task, StageOperator)]
    assert len(stages) > 4
    assert all(task.execution_timeout for task in stages)
    assert "##" in dag.doc_md
    assert not dag.catchup


def test_every_stage_of_the_refresh_hands_on_through_its_gate_alone():
    dag = import_module("anlam_dags.corpus_refresh").dag
    stages = [task for task in dag.tasks if isinstance(task, StageOperator) and task.label not in UNGATED]
    assert len(stages) == 16
    for stage in stages:
        assert [(type(task), task.task_id) for task in stage.downstream_list] == [
            (GateOperator, f"{stage.task_id}_gate")
        ]


def test_parsing_imports_nothing_heavy():
    heavy = "torch fasttext great_expectations sklearn google.cloud.aiplatform google.cloud.storage transformers boto3"
    script = "import sys, anlam_dags.corpus_refresh, anlam_dags.model_training; print('\\n', *sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "anlam.stages.merge" in modules
    assert set(heavy.split()).isdisjoint(modules)
