import json

import polars as pl
import pytest

from anlam.errors import AnlamError
from anlam.readers.records import read_records
from tests.fakes.office import workbook

RECORDS = [{"term1": "alıcı", "term2": "satıcı", "id": "a"}, {"term1": "NA", "term2": "4857", "id": "b"}]
LINES = "\r\n\r\n".join(json.dumps(record, ensure_ascii=False) for record in RECORDS)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", LINES.encode("utf-8-sig")),
        ("a.jsonl", LINES.replace("term1", "Term1").replace('"4857"', "4857").encode("cp1254")),
        ("a.jsonl", json.dumps(RECORDS, indent=1).encode("utf-16")),
        ("a.txt", LINES.encode()),
        ("a.json", json.dumps({"pairs": RECORDS}).encode()),
        ("a.csv", "Çiftler;;\n\nTERM1;Term 2;id\nalıcı;satıcı;a\n;;\nNA;4857;b\n".encode()),
        ("a.xlsx", workbook([["term1", "term2", "id"], ["alıcı", "satıcı", "a"], ["NA", 4857, "b"]])),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_records_keep_their_order_and_other_fields(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert read_records(tmp_path / name) == RECORDS


def test_an_exported_parquet_file_is_records(tmp_path):
    pl.DataFrame(RECORDS).write_parquet(tmp_path / "a.parquet")
    assert read_records(tmp_path / "a.parquet") == RECORDS


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl", LINES + '\n{"term1": "x", "term2": null}', "record 3 has no text in 'term2'"),
        ("a.jsonl", LINES + "\n{'term1': 1}", "line 4"),
        ("a.jsonl", '"alıcı"\n"satıcı"', "record 1 is not an object"),
        ("a.csv", "sol,sağ\na,b\n", "needs the columns term1, term2; it has 'sol', 'sağ'"),
        ("a.parquet", "text", "not a Parquet file"),
    ],
)
def test_a_bad_record_is_named(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content, encoding="utf-8")
    with pytest.raises(AnlamError, match=f"{name}: .*{cause}"):
        read_records(tmp_path / name)
