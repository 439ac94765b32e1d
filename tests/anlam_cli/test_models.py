import json

import pytest

from anlam_cli.main import main
from tests.fakes.tiny_model import build_tiny_model

PAIRS = "term1;term2;relation\r\nkanun;yasa;synonym\r\nalıcı;satıcı;antonym\r\nçek;senet;co-hyponym\r\n"


@pytest.fixture
def anlam(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    build_tiny_model(tmp_path / "base")
    (tmp_path / "pairs.csv").write_bytes(PAIRS.encode("cp1254"))

    def anlam(command):
        capsys.readouterr()
        return main(command.split()), *capsys.readouterr()

    return anlam


def test_classify_prints_each_record_in_order_with_its_own_fields(anlam, tmp_path):
    assert anlam("train classifier --pairs pairs.csv --out model --model base")[:2] == (0, "")
    records = [
        {"term1": "YASA", "term2": "<b>Kanun</b>", "id": 7},
        {"term1": "kanun", "term2": "yasa", "relation": "?"},
    ]
    (tmp_path / "asked.jsonl").write_text("\n".join(map(json.dumps, records)))
    first, second = map(json.loads, anlam("classify --model model asked.jsonl")[1].splitlines())
    assert first == records[0] | {"relation": second["relation"], "confidence": second["confidence"]}
    assert 0.25 <= first["confidence"] <= 1
    (tmp_path / "empty.csv").write_text("term1,term2\n")
    assert anlam("classify --model model empty.csv") == (0, "", "found nothing: empty.csv holds no pairs\n")


def test_a_model_replaces_an_earlier_one_and_nothing_else(anlam, tmp_path):
    anlam("train classifier --pairs pairs.csv --out model --model base")
    (tmp_path / "model" / "notes.txt").write_text("mine")
    assert anlam("train embedder --pairs pairs.csv --out model --model nothing/at/all")[0] == 1
    assert anlam("classify --model model pairs.csv")[0] == 0
    assert anlam("train embedder --pairs pairs.csv --out model --model base")[0] == 0
    assert "holds no classifier" in anlam("classify --model model pairs.csv")[2]
    assert (tmp_path / "model" / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train embedder --pairs pairs.csv --out base --model base", "holds other files"),
        ("train embedder --pairs pairs.csv --out model --model base --epochs 0", "epochs must be a number above 0"),
        ("train classifier --pairs missing.jsonl --out model --model base", "missing.jsonl"),
        ("classify --model missing pairs.csv", "holds no classifier"),
    ],
)
def test_a_mistake_is_one_line(anlam, command, message):
    status, output, errors = anlam(command)
    assert (status, output, errors.count("\n")) == (1, "", 1)
    assert message in errors
