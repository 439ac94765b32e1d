import polars as pl
import pytest

from anlam.errors import AnlamError
from anlam.knowledge.glossary import pairs_of
from anlam.language import load_language
from anlam.readers.glossaries import read_built_in_glossary, read_glossary
from anlam.tables.columns import in_key_order

TURKISH = load_language("tr")


def read(folder, text, encoding="utf-8"):
    (folder / "a.csv").write_text(text, encoding=encoding)
    return read_glossary(folder / "a.csv", TURKISH)


def test_a_spreadsheets_export_reads_as_a_clean_file(tmp_path):
    clean = read(tmp_path, "term,relation,other\nişçi,alias,eleman\nişçi,alias,ırgat\n")
    assert clean["other"].to_list() == ["eleman", "ırgat"]
    assert read(tmp_path, 'Other;TERM;Relation\r\n"eleman; ırgat ";işçi;Alias\r\n;;\r\n', "cp1254").equals(clean)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("", "no entries"),
        ("işçi,akin,eleman", "line 2: the relation 'akin'"),
        ("işçi,alias,", "line 2 needs both"),
        ("işçi,alias,123", "line 2: '123' is no term"),
    ],
)
def test_a_mistake_is_named_with_its_place(tmp_path, rows, message):
    with pytest.raises(AnlamError, match=message):
        read(tmp_path, f"term,relation,other\n{rows}\n")


def test_the_built_in_glossary_does_not_contradict_itself():
    entries = read_built_in_glossary("tr")
    pairs = in_key_order(pairs_of(entries)).filter(pl.col("relation") != "co-hyponym")
    assert entries["key"].n_unique() >= 3000
    assert pairs.filter(pl.col("relation").n_unique().over("key1", "key2") > 1).is_empty()
