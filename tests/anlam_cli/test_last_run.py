import subprocess
import sysconfig

import pytest
from filelock import FileLock

from anlam.run import Run
from anlam_airflow.embedded import airflow_home
from anlam_cli.last_run import LastRun
from tests.fakes.project import TERMS


def last_run(project, **options):
    return LastRun(Run(project.settings, project.store, "2027-01"), options)


CHANGES = {
    "a term": lambda project: project.list_terms([*TERMS, "müddet"]),
    "a new document": lambda project: (project.folder / "statutes" / "new.md").write_text("Madde 1"),
    "a setting": lambda project: project.configure(gates={"max_drift": 0.5}),
    "a base model's file": lambda project: (project.folder / "base" / "config.json").write_text("{}"),
    "a stored file": lambda project: project.store.write("work/file", b"DAMAGE"),
    "a lost file": lambda project: project.store.delete("work/file"),
    "another machine's work": lambda project: project.store.write("releases/current.json", b"{}"),
    "a package": lambda project: (project.folder / "packages" / "new").mkdir(),
}


@pytest.fixture(params=["folder", "s3"])
def recorded(request, project, monkeypatch):
    for folder in ("base", "packages"):
        (project.folder / folder).mkdir()
    monkeypatch.setenv("ANLAM_CACHE", str(project.folder / "cache"))
    monkeypatch.setattr(sysconfig, "get_path", lambda name: str(project.folder / "packages"))
    store = request.getfixturevalue("bucket") if request.param == "s3" else "store"
    project.configure(store=store, training={"embedder": {"models": ["base"]}})
    project.store.write("work/file", b"intact")
    airflow_home(project.settings).mkdir(parents=True)
    last_run(project).record()
    assert last_run(project).still_stands()
    return project


@pytest.mark.parametrize("change", CHANGES)
def test_any_change_calls_for_a_run(recorded, change):
    CHANGES[change](recorded)
    assert not last_run(recorded).still_stands()


def test_other_options_call_for_a_run(recorded):
    assert not last_run(recorded, month="2027-02").still_stands()


def test_a_change_during_a_run_calls_for_another(recorded):
    running = last_run(recorded)
    CHANGES["a term"](recorded)
    running.record()
    assert not last_run(recorded).still_stands()


def recheck_beside_another_run(project, run):
    """It gets as far as Airflow's lock, which shows in a second that it would have started."""
    with FileLock(airflow_home(project.settings) / "run.lock"):
        return run("--recheck").stderr


@pytest.mark.slow
def test_the_command_starts_airflow_only_when_it_must(project):
    def run(*options):
        return subprocess.run(project.command("run", "--no-train", *options), capture_output=True, text=True)

    first, second = run(), run()
    assert first.stdout.startswith("Release ")
    assert (second.stdout, second.stderr.count("\n")) == (first.stdout, 1)
    assert "Nothing has changed" in second.stderr
    assert "is at work" in recheck_beside_another_run(project, run)
    next((project.folder / "store" / "work" / "clusters").glob("*/*/members.parquet")).write_bytes(b"damage")
    assert "clusters_gate" in run().stderr
