import re
import subprocess
from pathlib import Path

import pytest

from anlam.settings import load_settings
from anlam.storage.store import open_store
from anlam_cli.main import main
from tests.fakes.project import Project
from tests.fakes.releases import publish


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"inputs": {"terms": ["gone.txt"]}}, "gone.txt: no such file"),
        ({"vectors": {"model": "terms.txt"}}, "not in FastText's format"),
        ({"store": "terms.txt"}, "terms.txt"),
    ],
)
def test_a_mistake_is_one_line_before_anything_starts(project, capsys, settings, message):
    project.configure(**settings)
    assert main(["run", "--config", str(project.config)]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not (project.folder / "store").exists()


def test_there_is_nothing_to_approve_in_an_empty_store(project, capsys):
    assert main(["approve", "--config", str(project.config)]) == 1
    assert "not waiting for approval" in capsys.readouterr().err


def test_the_offline_plan_is_free(project, capsys):
    assert main(["plan", "--config", str(project.config), "--month", "2027-01"]) == 0
    assert capsys.readouterr().out.endswith("terms to label, at no cost\n")


def test_init_gives_own_files_a_store_of_their_own_but_never_leaves_paid_answers(project, monkeypatch):
    def store_after_init(name):
        assert main(["init", name]) == 0
        return Path(load_settings(name).store).name

    monkeypatch.chdir(project.folder)
    project.config.unlink()
    assert store_after_init("anlam.toml") == "anlam-store" != Path(load_settings().store).name
    project.config.unlink()
    publish(project.folder, [("yasa", "kanun", "synonym")], store=open_store(load_settings()))
    assert [store_after_init(name) for name in ("anlam.toml", "tax.toml")] == ["store", "tax-store"]


def test_a_slip_in_the_settings_is_quoted(project):
    project.config.write_text(project.config.read_text() + "[labeller]\nbudget_usd = 100,5\n")
    assert re.search(r"line 9.*: budget_usd = 100,5$", project.anlam("plan", status=1))


def test_advice_can_be_pasted_in_any_folder(tmp_path):
    project = Project(tmp_path / "my $files")
    command = project.settings.command("plan").replace("anlam", str(project.command()[0]), 1)
    assert "terms to label" in subprocess.check_output(command, shell=True, text=True, cwd="/")
