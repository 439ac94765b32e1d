import json

import polars as pl
import pytest

from anlam import records
from anlam.corpus.exports import WRITERS
from anlam_cli.commands.corpus import FILTERS, FORMATS, TRUSTS
from anlam_cli.main import main
from tests.fakes.releases import publish

PAIRS = [("sözleşme", "mukavele", "synonym"), ("alıcı", "satıcı", "antonym")]


@pytest.fixture(autouse=True)
def release(tmp_path, monkeypatch):
    monkeypatch.setenv("ANLAM_CONFIG", str(publish(tmp_path, PAIRS, origins={"sözleşme": "seed"})))
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_gets_what_standard_output_would(name, tmp_path, capfdbinary):
    assert name in FORMATS
    assert main(["export", "--format", name]) == main(["export", "--format", name, "--out", "out"]) == 0
    assert capfdbinary.readouterr().out == (tmp_path / "out").read_bytes() != b""


def test_the_filters_are_the_records_values(capfd):
    assert (FILTERS["domain"], TRUSTS) == (records.DOMAINS, records.TRUSTS)
    assert main(["export", "--relation", "antonym", "--source", "llm", "--domain", "legal", "--trust", "medium"]) == 0
    assert [json.loads(line)["term1"] for line in capfd.readouterr().out.splitlines()] == ["alıcı"]


def test_parquet_holds_the_release():
    main(["export", "--format", "parquet", "--out", "out"])
    assert pl.read_parquet("out")["relation"].to_list() == ["antonym", "synonym"]


def test_the_applications_print_their_results(tmp_path, capfd):
    (tmp_path / "a.md").write_bytes("# Başlık\r\n\r\n**Mukavele** peşin\r\nödenir. Peşin ödenmez.".encode("cp1254"))
    assert (
        main(["expand", "mukavele", "feshi"]) == main(["standardize", "a.md"]) == main(["contradictions", "a.md"]) == 0
    )
    query, variant, passage = capfd.readouterr().out.splitlines()
    assert query == "(mukavele OR sözleşme^0.8) feshi"
    assert [json.loads(variant)[name] for name in ("preferred", "line", "column")] == ["sözleşme", 3, 3]
    assert json.loads(passage)["passage"] == "**Mukavele** peşin ödenir … Peşin ödenmez"


def test_review_says_where_the_sheet_is(tmp_path, capfd):
    assert main(["review"]) == 0
    assert capfd.readouterr().out.startswith("review.xlsx: 2 pairs") and (tmp_path / "review.xlsx").exists()


def test_with_no_release_nothing_is_written(tmp_path, capfd):
    (tmp_path / "empty.toml").write_text('store = "none"\n[inputs]\nterms = ["a.txt"]')
    assert main(["export", "--config", "empty.toml", "--out", "out"]) == 1
    assert "no release yet" in capfd.readouterr().err and not (tmp_path / "out").exists()
