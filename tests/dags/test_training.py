import shutil
from functools import partial
from itertools import product

import polars as pl
import pytest
from huggingface_hub import ModelCard

from anlam.errors import AnlamError
from anlam.gates import judge
from anlam.handoffs.declaration import handoff_named
from anlam.handoffs.models import is_held_out
from anlam.maintenance.pruning import prune
from anlam.run import Run
from anlam.stages.models.train import train_winner
from anlam.storage.models import POINTER, Evaluated, promote_models, promoted_models
from anlam.storage.output import find_output
from anlam.training.hardware import best_device, gpu_advice
from tests.fakes import releases
from tests.fakes.project import Project
from tests.fakes.tiny_model import SYLLABLES, build_tiny_model

WORDS = ["".join(parts) for parts in product(SYLLABLES[:12], repeat=2)]
ENDINGS = {"synonym": "ma", "antonym": "siz", "co-hyponym": "ler"}
PAIRS = [(word, word + ending, relation) for word in WORDS for relation, ending in ENDINGS.items()]
REFUSED = [(WORDS[0], WORDS[2], "unrelated"), (WORDS[0], WORDS[3], "hyponym"), (WORDS[0], WORDS[4], "co-hyponym")]


def train(run, project, **parameters):
    run(project, "model_training", **{"release": "releases/2027-01/r1"} | parameters)
    return {step.task: step for step in project.steps(dag="model_training")}


@pytest.fixture(scope="module")
def bases(tmp_path_factory):
    return [build_tiny_model(tmp_path_factory.mktemp("base"), seed=seed) for seed in range(2)]


@pytest.fixture(scope="module")
def first(run, bases, tmp_path_factory):
    """A trial between two embedders, and a classifier from the winner. Tiny models beat no baseline, and need not."""
    folder = tmp_path_factory.mktemp("trained")
    releases.publish(folder, PAIRS, refused=REFUSED)
    models = {"embedder": {"models": bases, "epochs": 1}, "classifier": {"epochs": 1}}
    project = Project(folder, training=models | {"trial_pairs": 64, "min_gain": -1, "min_precision": 0})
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


def test_the_trials_winner_is_trained_and_the_classifier_starts_from_it(first, bases):
    embedder, classifier = (promoted_models(first.store)[kind].model for kind in ("embedder", "classifier"))
    trials = embedder.facts["trials"]
    assert sorted(trials) == sorted(bases) and trials[embedder.facts["base"]] == max(trials.values())
    assert (classifier.facts["trials"], classifier.manifest.inputs["embedder"]) == ({}, embedder.digest)


def output_of(project, task):
    return find_output(
        project.store, next(step.ref for step in project.steps(dag="model_training") if step.task == task)
    )


def test_a_model_is_scored_on_terms_that_it_lacks_and_then_learns_every_pair(first):
    split = output_of(first, "split")
    pairs, tests = split.table("pairs"), split.table("tests")
    assert len(pairs.filter(relation="unrelated")) == 2
    for kind, model in promoted_models(first.store).items():
        assert output_of(first, f"{kind}.train").facts["pairs"] < model.model.facts["pairs"] == len(PAIRS) + 2
    scored, embedder = output_of(first, "classifier.train"), output_of(first, "embedder.train")
    assert scored.manifest.inputs["embedder"] == embedder.digest
    halves = tests.filter(test="wordnet").partition_by("decides")
    assert [set(half["origin"]) for half in halves] == [{"labelled", "near", "random"}] * 2
    assert not {*halves[0].filter(relation="synonym")["key1"]} & {*halves[1].filter(relation="synonym")["key2"]}


def test_the_card_leads_with_human_labels_and_names_its_release(first):
    classifier = promoted_models(first.store)["classifier"]
    test, card = classifier.scores.tests[0], classifier.card().read_text()
    assert [test.name for test in classifier.scores.tests] == ["wordnet", "unseen", "validation"]
    assert list(test.classes) == ["synonym", "antonym", "co-hyponym", "unrelated"]
    assert sum(sum(row.values()) for row in test.confusion.values()) == test.size > 1000
    assert sum(part.size for part in test.domains.values()) == test.size
    for text in ("releases/2027-01/r1", f"**{test.score:.3f}**", "| legal |", "| antonym | co-hyponym | unrelated |"):
        assert text in card
    assert "Precision of the" in card and "Near pairs called unrelated" in card and "Spelling alone" in card
    assert ModelCard.load(classifier.folder() / "README.md").data.library_name == "sentence-transformers"
    assert (classifier.folder() / "README.md").read_text() == card


def test_a_terms_side_is_fixed_for_ever():
    assert [word for word in WORDS[:24] if is_held_out(word)] == ["babe", "baki", "bebe", "bedı", "bedi", "beke"]


def test_a_second_run_does_no_work_even_after_pruning(run, trained):
    prune(trained.store, 1, "a test")
    before, steps = trained.store.read(POINTER), train(run, trained)
    assert {step.state for task, step in steps.items() if step.ref and not task.endswith("_gate")} == {"reused"}
    assert trained.store.read(POINTER) == before


def test_a_model_is_promoted_only_if_it_is_no_worse(run, trained):
    before = promoted_models(trained.store)
    winner = [before["embedder"].scores.base]
    reconfigure(trained, "embedder", models=winner, epochs=0.999)  # the same steps
    reconfigure(trained, "classifier", epochs=0.01, learning_rate=1e-9)
    steps, after = train(run, trained), promoted_models(trained.store)
    new = {kind: Evaluated(find_output(trained.store, steps[f"{kind}.record"].ref)) for kind in before}
    assert [new[kind].scores.compared_score for kind in before] == [
        old.scores.decision.score for old in before.values()
    ]
    assert after["classifier"].evaluation.ref == before["classifier"].evaluation.ref != new["classifier"].evaluation.ref
    assert "is not promoted:** it scores" in new["classifier"].card().read_text()
    assert steps["classifier.refit"].ref == steps["classifier.train"].ref
    assert after["embedder"].evaluation.ref == new["embedder"].evaluation.ref != before["embedder"].evaluation.ref
    with pytest.raises(AnlamError, match="another embedder is current by now"):
        promote_models(trained.store, [before["embedder"]], "a test")


def test_a_first_model_that_beats_no_baseline_is_not_promoted(run, trained):
    trained.store.delete(POINTER)
    trained.configure(training={"min_gain": 0, "min_precision": 0.7})
    train(run, trained)
    assert promoted_models(trained.store) == {}
    assert "does not clearly beat spelling alone" in " ".join(output_of(trained, "embedder.record").facts["objections"])


def test_a_stopped_task_resumes_from_the_stores_checkpoint(run, trained, bases):
    trained.configure(training={"checkpoint_minutes": 0})
    reconfigure(trained, "embedder", models=bases[:1], epochs=0.5)
    split = output_of(trained, "split")
    stage = partial(train_winner, Run(trained.settings, trained.store, "2027-01", "a test"), split, [], "embedder")
    models = trained.folder / "store" / "work" / "trained"
    models.rename(models.with_name("aside"))
    models.symlink_to("nowhere")  # the finished model cannot be stored
    with pytest.raises(OSError):
        stage()
    models.unlink()
    facts = stage().facts
    assert facts["resumed_at"] == facts["steps"] - 1 > 0


@pytest.mark.skipif(best_device().type == "cuda", reason="needs a machine with no GPU")
def test_a_task_meant_for_a_gpu_fails_without_one(run, trained):
    before = trained.store.read(POINTER)
    trained.configure(training={"preset": "full"})
    with pytest.raises(AnlamError):
        train(run, trained)
    reason = trained.failures(dag="model_training")["embedder.candidate.trial"]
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
        ("embedder.candidate.trial", lambda _, facts, __: facts.update(score=7), "between 0 and 1"),
        ("embedder.train", lambda _, facts, __: facts.update(loss=1e9), "the loss is a number"),
        ("embedder.train", lambda _, __, files: files.pop("model/model.safetensors"), "has all its files"),
        ("embedder.evaluate", lambda _, facts, __: facts.update(exams=facts["exams"][1:]), "lead with human labels"),
    ],
)
def test_bad_data_is_stopped_at_each_gate(trained, task, spoil, claim):
    store = trained.store
    good = output_of(trained, task)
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

    heavy = product(["embedder", "classifier"], ["candidate.trial", "train", "evaluate", "refit"])
    assert {task.task_id for task in dag.tasks if task.queue == "gpu"} == set(map(".".join, heavy))
    assert dag.schedule == [CURRENT_RELEASE]
