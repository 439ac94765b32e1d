import csv

import openpyxl
import pytest

from anlam.corpus.review import write_review
from anlam.errors import AnlamError
from anlam.language import load_language
from anlam.readers.reviews import read_review
from anlam.settings import load_settings
from tests.fakes.releases import publish

TURKISH = load_language("tr")
PAIRS = [
    ("alıcı", "satıcı", "antonym", "llm+dict"),
    ("alıcı", "tacir", "synonym"),
    ("satıcı", "tacir", "synonym"),
    ("müşteri", "satıcı", "antonym", "review"),
    ("müşteri", "tacir", "synonym"),
    ("akit", "sözleşme", "synonym"),
]
SURE = [("akit", "sözleşme", "synonym", "llm+dict", "high")]
CONFLICTS = [
    ("ceza", "tazminat", "synonym", "llm"),
    ("ceza", "tazminat", "co-hyponym", "dict"),
    ("kâr", "zarar", "synonym", "dict"),
    ("kâr", "zarar", "antonym", "llm"),
]


def sheet_of(config, limit=100):
    write_review(load_settings(config), config.with_name("review.xlsx"), limit=limit, check=100)
    return openpyxl.load_workbook(config.with_name("review.xlsx")).active


def rows_of(sheet):
    return list(sheet.iter_rows(min_row=2, values_only=True))


def test_the_most_doubtful_come_first_and_decided_pairs_not_at_all(tmp_path):
    rows = rows_of(sheet_of(publish(tmp_path, PAIRS, conflicts=CONFLICTS)))
    assert [(row[0], row[1], row[4]) for row in rows] == [
        ("kâr", "zarar", "conflict"),
        ("ceza", "tazminat", "conflict"),
        ("satıcı", "tacir", "contradiction"),
        ("alıcı", "tacir", "contradiction"),
        ("müşteri", "tacir", "contradiction"),
        ("alıcı", "satıcı", "contradiction"),
        ("akit", "sözleşme", "medium trust"),
    ]
    assert rows[0][5] == "dict says synonym (test); llm says antonym (test)"
    assert rows[2][5] == "alıcı ≈ tacir ≈ satıcı, but alıcı ≠ satıcı (and 1 more)"
    assert rows_of(sheet_of(tmp_path / "anlam.toml", limit=2)) == rows[:2]


def test_the_costliest_errors_come_first(tmp_path):
    doubtful = [("görev", "palamarcı", "synonym", "dict", "low"), ("dava", "sav", "synonym"), *SURE]
    config = publish(tmp_path, doubtful, conflicts=CONFLICTS[2:], uses={"görev": 500, "dava": 800, "sözleşme": 900})
    assert [(row[0], row[6]) for row in rows_of(sheet_of(config))] == [("görev", 500), ("dava", 800), ("kâr", 0)]


def test_a_seeded_sample_gives_a_precision_with_its_interval(project):
    publish(project.folder, [("ceza", f"terim {n}", "synonym") for n in range(90)], store=project.store)

    def drawn(seed):
        project.anlam("review", "--sample", 20, "--seed", seed, "--out", path := project.folder / "sample.xlsx")
        return openpyxl.load_workbook(path).active

    other, same, sheet = map(drawn, (2, 1, 1))
    assert rows_of(other) != rows_of(same) == rows_of(sheet)
    assert "no decision on a sampled pair" in project.anlam("precision", project.folder / "sample.xlsx", status=1)
    for cell, decision in zip(sheet["C"][1:], ["synonym"] * 8 + ["unrelated", "antonym"], strict=False):
        cell.value = decision
    sheet.parent.save(project.folder / "sample.xlsx")
    assert project.anlam("precision", project.folder / "sample.xlsx").splitlines() == [
        f"{part}: 80.0% (8 of 10; 95% interval 49.0% to 94.3%)" for part in ("all", "synonym", "medium trust")
    ]


def test_a_listed_sheet_counts_before_the_next_release(tmp_path):
    (tmp_path / "done.csv").write_text("term1;term2;Karar\nZARAR;kâr;Zıt anlamlı\nceza;tazminat;\n", encoding="cp1254")
    config = publish(tmp_path, SURE, conflicts=CONFLICTS, inputs='reviews = ["done.csv"]')
    assert [row[:2] for row in rows_of(sheet_of(config))] == [("ceza", "tazminat")]


def test_the_sheet_is_ready_to_fill_in_even_with_no_doubts(tmp_path):
    sheet = sheet_of(publish(tmp_path, SURE))
    (choices,) = sheet.data_validations.dataValidation
    assert (choices.formula1, sheet.freeze_panes) == ('"synonym,antonym,co-hyponym,unrelated"', "A2")
    assert read_review(tmp_path / "review.xlsx", TURKISH).is_empty()


def test_terms_stay_text_and_read_back_unchanged(tmp_path):
    terms = ["=TOPLA(A1)", "+ek", "-sız eki", "@kişi", "{=A1}", "http://a.b/c", "007", "'tırnak"]
    sheet = sheet_of(publish(tmp_path, SURE, conflicts=[(term, "şart", "synonym") for term in terms]))
    assert {cell.data_type for cell in sheet["A"]} == {"s"}
    for cell in sheet["C"][1:]:
        cell.value = "Unrelated"
    sheet.parent.save(tmp_path / "review.xlsx")
    with (tmp_path / "review.csv").open("w", encoding="cp1254", newline="") as file:
        csv.writer(file, delimiter=";").writerows(sheet.values)
    for name in ("review.xlsx", "review.csv"):
        assert sorted(read_review(tmp_path / name, TURKISH).rows()) == [(t, "şart", "unrelated") for t in sorted(terms)]
    with pytest.raises(AnlamError, match="not a blank review sheet"):
        sheet_of(tmp_path / "anlam.toml")
    assert len(read_review(tmp_path / "review.xlsx", TURKISH)) == len(terms)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("term1,term2,decision\n\na,b,evet\n", "row 3: the decision 'evet' is none of synonym"),
        ("term1,term2,decision\na,,synonym\n", "row 2 .* lacks a term"),
        ("term1,term2,relation\na,b,synonym\n", "needs the columns term1, term2, decision"),
    ],
)
def test_a_mistake_in_a_sheet_is_named(tmp_path, content, cause):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(AnlamError, match=cause):
        read_review(tmp_path / "a.csv", TURKISH)
