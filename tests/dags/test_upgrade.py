"""A store as version 0.1 left it (format 1): paid answers, two releases, and two promoted models of each kind."""

import json
import shutil
import sqlite3
import subprocess
import tarfile
from pathlib import Path

import pytest

from anlam.errors import AnlamError
from anlam.llm.ledger import Ledger
from anlam.storage.models import named_models, promoted_models
from anlam.storage.releases import open_release
from tests.fakes.project import Project
from tests.fakes.stages import label
from tests.fakes.teacher import pair

pytestmark = pytest.mark.slow

ARCHIVE = Path(__file__).parents[1] / "fixtures" / "format-1.tar.xz"


@pytest.fixture
def old(tmp_path, google):
    settings = {"labeller": google.settings(pilot_size=0), "clusters": {"max_size": 8}}
    model = {"models": ["base"], "epochs": 1}
    project = Project(
        tmp_path, vectors={"model": "vectors.bin"}, training={"embedder": model, "classifier": model}, **settings
    )
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(tmp_path, filter="data")
    return project


def test_it_opens_whole(old):
    catalog = json.loads(old.anlam("releases", "--json"))
    assert [(each["name"], each["standing"]) for each in catalog["releases"] + catalog["models"]] == [
        ("2026-11/r1", "published"),
        ("2026-12/r1", "current"),
        *(
            (f"{kind}/v{n}", standing)
            for kind in ("classifier", "embedder")
            for n, standing in enumerate(("published", "current"), 1)
        ),
    ]
    assert (catalog["language"], catalog["is_starter"]) == ("tr", False)
    assert "FAILED" not in old.anlam("doctor", "--verify")
    assert len(old.anlam("export").splitlines()) == 527
    assert "sözleşme" in old.anlam("expand", "mukavele", "--release", "2026-11/r1")
    assert len(old.anlam("diff", "2026-11/r1", "2026-12/r1").splitlines()) == 1 + old.release.manifest.rows["changes"]
    assert "top-1" in old.anlam("diff", "embedder/v1", "embedder/v2")
    refresh, training = json.loads(old.anlam("status", "--json"))["runs"]
    assert (refresh["state"], training["state"], len(training["models"])) == ("done", "done", 2)
    assert all(stage["gate"]["results"] for stage in refresh["stages"] if stage["task"] != "publish")
    assert (promoted_models(old.store)["embedder"].folder() / "model.safetensors").exists()


def test_its_answers_are_judged_and_never_bought_again_unasked(old, google):
    """They are words that the fake of that version made up."""
    for _ in range(2):
        with pytest.raises(AnlamError, match=r"gates\.min_attested"):
            label(old)
    old.configure(gates={"min_attested": 0})
    with pytest.raises(AnlamError, match=r"gates\.min_confirmed"):
        label(old)
    assert ({job.task for job in google.jobs}, google.paid_twice()) == ({"checking"}, [])
    label(old, ask_again=("failed",))
    assert len(google.jobs_of("labelling")) == 1


def test_its_next_month_only_checks_its_answers_and_its_models_outlast_the_work_folder(old, google):
    readings = {"synonym": "same", "antonym": "opposite", "co-hyponym": "sibling"}
    google.teacher.made_up = {pair(*keys): readings[row["relation"]] for keys, row in old.pairs().items()}
    old.configure(gates={"min_attested": 0})
    forecast, before = json.loads(old.anlam("plan", "--json")), old.store.versions("releases/2026-12")
    command = old.command("run", "--no-train", "--month", "2027-01")
    assert "Traceback" not in subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert ([job.task for job in google.jobs], forecast["terms"]) == (["checking"], 0)
    assert forecast["usd"] == pytest.approx(Ledger(old.store).jobs[-1].intent.estimate.usd, abs=1e-6)
    assert old.release.facts["previous"] == "releases/2026-12/r1"
    assert old.release.table("withdrawn")["key"].to_list() == ["senet"]
    assert old.release.facts["changes"].get("removed", 0) <= old.release.facts["refused"] < 50
    assert old.store.versions("releases/2026-12") == before
    with sqlite3.connect(old.folder / "store" / ".airflow" / "airflow.db") as upgraded:
        assert upgraded.execute("SELECT count(*) FROM dag_run WHERE state = 'success'").fetchone() == (5,)

    shutil.rmtree(old.folder / "store" / "work")
    assert len(named_models(old.store)) == 4
    assert all(not model.model.damaged_files() for model in named_models(old.store).values())


def test_models_follow_their_release_and_training_undoes_no_rollback(old, run):
    def current():
        return {model.scores.release for model in promoted_models(old.store).values()}

    assert "embedder is now embedder/v1" in old.anlam("rollback")
    assert current() == {open_release(old.store).ref} == {"releases/2026-11/r1"}
    run(old, "model_training", release="releases/2026-12/r1")
    assert current() == {"releases/2026-11/r1"}
    old.anlam("rollback", "2026-12")
    assert current() == {"releases/2026-12/r1"}
    assert "now classifier/v1" in old.anlam("rollback", "classifier")
    old.anlam("rollback", "2026-11")
    old.anlam("rollback", "2026-12")
    assert promoted_models(old.store)["classifier"].scores.release == "releases/2026-11/r1"


def test_pruning_it_keeps_the_current_models_and_every_answer(old):
    answers = old.store.versions("answers")
    old.anlam("prune", "--keep", "1", "--yes")
    assert list(named_models(old.store)) == ["embedder/v2", "classifier/v2"]
    assert len(old.store.keys("", "/training.json")) == 2
    assert old.store.versions("answers") == answers
    assert "FAILED" not in old.anlam("doctor", "--verify")
