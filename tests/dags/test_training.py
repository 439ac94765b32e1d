import shutil
from itertools import product

import polars as pl
import pytest

from anlam.errors import AnlamError
from anlam.gates import judge
from anlam.handoffs.declaration import handoff_named
from anlam.handoffs.models import is_held_out
from anlam.storage.models import POINTER, Evaluated, promote_models, promoted_models
from anlam.storage.output import find_output
from anlam.training.hardware import best_device, gpu_advice
from tests.fakes import releases
from tests.fakes.project import Project
from tests.fakes.tiny_model import SYLLABLES, build_tiny_model

WORDS = ["".join(parts) for parts in product(SYLLABLES[:12], repeat=2)]
ENDINGS = {"synonym": "ma", "antonym": "siz", "co-hyponym": "ler"}
PAIRS = [(word, word + ending, relation) for word in WORDS for relation, ending in ENDINGS.items()]


def train(run, project, **parameters):
    run(project, "model_training", **{"release": "releases/2027-01/r1"} | parameters)
    return {step.task: step for step in project.steps(dag="model_training")}


@pytest.fixture(scope="module")
def bases(tmp_path_factory):
    return [build_tiny_model(tmp_path_factory.mktemp("base"), seed=seed) for seed in range(2)]


@pytest.fixture(scope="module")
def first(run, bases, tmp_path_factory):
    """A trial between two classifiers, and a lone embedder."""
    folder = tmp_path_factory.mktemp("trained")
    releases.publish(folder, PAIRS)
    models = {"embedder": {"models": bases[:1], "epochs": 1}, "classifier": {"models": bases, "epochs": 1}}
    project = Project(folder, training=models | {"trial_pairs": 64})
    train(run, project)
    return project


@pytest.fixture
def trained(first, tmp_path):
    shutil.copytree(first.folder / "store", tmp_path / "store")
    return Project(tmp_path, training=first.document["training"])


def reconfigure(project, kind, **changes):
    project.configure(training={kind: project.document["training"][kind] | changes})


def test_both_models_are_promoted_and_load_with_plain_sentence_transformers(first):
    from sentence_transformers import CrossEncoder, SentenceTransformer

    models = promoted_models(first.store)
    assert SentenceTransformer(str(models["embedder"].folder())).encode("kanun").shape == (32,)
    assert CrossEncoder(str(models["classifier"].folder())).predict(("kanun", "yasa")).shape == (4,)
    assert first.store.keys("checkpoints") == []


def test_the_trials_winner_is_trained_and_a_lone_candidate_has_no_trial(first, bases):
    embedder, classifier = (promoted_models(first.store)[kind].model.facts for kind in ("embedder", "classifier"))
    assert embedder["trials"] == {}
    assert sorted(classifier["trials"]) == sorted(bases)
    assert classifier["trials"][classifier["base"]] == max(classifier["trials"].values())


def test_the_card_leads_with_human_labels_and_names_its_release(first):
    classifier = promoted_models(first.store)["classifier"]
    test, card = classifier.scores.tests[0], classifier.card().read_text()
    assert [test.name for test in classifier.scores.tests] == ["wordnet", "unseen", "validation"]
    assert list(test.classes) == ["synonym", "antonym", "co-hyponym"]
    assert sum(sum(row.values()) for row in test.confusion.values()) == test.size > 1000
    assert sum(part.size for part in test.domains.values()) == test.size
    for text in ("releases/2027-01/r1", f"**{test.score:.3f}**", "| legal |", "| antonym | co-hyponym | unrelated |"):
        assert text in card


def test_a_terms_side_is_fixed_for_ever():
    assert [word for word in WORDS[:24] if is_held_out(word)] == ["babe", "baki", "bebe", "bedı", "bedi", "beke"]


def test_a_second_run_does_no_work(run, trained):
    before, steps = trained.store.read(POINTER), train(run, trained)
    assert {step.state for task, step in steps.items() if step.ref and not task.endswith("_gate")} == {"reused"}
    assert trained.store.read(POINTER) == before


def test_a_model_is_promoted_only_if_it_is_no_worse(run, trained):
    before = promoted_models(trained.store)
    reconfigure(trained, "embedder", epochs=2, learning_rate=0.9)  # ruinous
    reconfigure(trained, "classifier", models=[before["classifier"].scores.base], epochs=1.001)  # the same steps
    steps, after = train(run, trained), promoted_models(trained.store)
    new = {kind: Evaluated(find_output(trained.store, steps[f"{kind}.evaluate"].ref)) for kind in before}
    assert [new[kind].scores.compared_score for kind in before] == [
        old.scores.tests[0].score for old in before.values()
    ]
    assert after["embedder"].evaluation.ref == before["embedder"].evaluation.ref != new["embedder"].evaluation.ref
    assert "is not promoted" in new["embedder"].card().read_text()
    assert after["classifier"].evaluation.ref == new["classifier"].evaluation.ref != before["classifier"].evaluation.ref
    with pytest.raises(AnlamError, match="another classifier is current by now"):
        promote_models(trained.store, [before["classifier"]], "a test")


def test_a_stopped_task_resumes_from_the_stores_checkpoint(run, trained):
    trained.configure(training={"checkpoint_minutes": 0})
    reconfigure(trained, "embedder", epochs=0.5)
    models = trained.folder / "store" / "models" / "model"
    models.rename(models.with_name("aside"))
    models.symlink_to("nowhere")  # the finished model cannot be stored
    with pytest.raises(AnlamError):
        train(run, trained)
    models.unlink()
    models.with_name("aside").rename(models)
    facts = find_output(trained.store, train(run, trained)["embedder.train"].ref).facts
    assert facts["resumed_at"] == facts["steps"] - 1 > 0


@pytest.mark.skipif(best_device().type == "cuda", reason="needs a machine with no GPU")
def test_a_task_meant_for_a_gpu_fails_without_one(run, trained):
    before = trained.store.read(POINTER)
    trained.configure(training={"preset": "full"})
    with pytest.raises(AnlamError):
        train(run, trained)
    reason = trained.failures(dag="model_training")["embedder.train"]
    assert "training.allow_cpu" in reason and "NVIDIA driver 580" in reason
    assert "CUDA 12.6, which needs NVIDIA driver 525" in gpu_advice("12.6")
    assert trained.store.read(POINTER) == before


def leak(tables, facts, files):
    tables["pairs"] = tables["pairs"].with_columns(pl.col("side").replace("unused", "training"))


@pytest.mark.parametrize(
    ("task", "spoil", "claim"),
    [
        ("split", leak, "no term to train on is held out"),
        ("split", lambda tables, *_: tables.update(pairs=tables["pairs"][1:]), "pairs of the release have a side"),
        ("classifier.candidate.trial", lambda _, facts, __: facts.update(score=7), "between 0 and 1"),
        ("embedder.train", lambda _, facts, __: facts.update(loss=1e9), "the loss is a number"),
        ("embedder.train", lambda _, __, files: files.pop("model/model.safetensors"), "has all its files"),
        ("embedder.evaluate", lambda _, facts, __: facts.update(exams=facts["exams"][1:]), "lead with human labels"),
    ],
)
def test_bad_data_is_stopped_at_each_gate(trained, task, spoil, claim):
    store = trained.store
    good = find_output(store, next(step.ref for step in trained.steps(dag="model_training") if step.task == task))
    manifest = good.manifest
    tables, facts = {name: good.table(name) for name in manifest.rows}, dict(good.facts)
    files = {name: good.path(name) for name in manifest.files if not name.endswith(".parquet")}
    spoil(tables, facts, files)
    inputs = {name: good.input(name) for name in manifest.input_refs}
    bad = handoff_named(manifest.handoff).recipe(store, 0, inputs).write(tables, files, facts)
    verdict = judge(bad, trained.settings)
    assert verdict.state == "failed"
    assert any(claim in failure.claim for failure in verdict.failures)


def test_heavy_tasks_are_on_the_gpu_queue_and_the_release_starts_them():
    from anlam_dags.model_training import dag

    from anlam_airflow.assets import CURRENT_RELEASE

    heavy = product(["embedder", "classifier"], ["candidate.trial", "train", "evaluate"])
    assert {task.task_id for task in dag.tasks if task.queue == "gpu"} == set(map(".".join, heavy))
    assert dag.schedule == [CURRENT_RELEASE]
