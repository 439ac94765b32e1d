import pytest

from anlam_cli.main import main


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
