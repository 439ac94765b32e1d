import csv
import gzip
import io
import json
import lzma

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anlam.errors import AnlamError
from anlam.language import load_language
from anlam.readers.files import MAX_BYTES, list_files
from anlam.readers.terms import read_terms
from tests.fakes.office import workbook

TURKISH = load_language("tr")
TERMS = ["alıcı", "sözleşme", "iş kanunu"]
LINES = "alıcı\nsözleşme\niş kanunu\n"


@pytest.fixture
def read(tmp_path):
    def saved_and_read(name, content, column=None):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_terms(tmp_path / name, TURKISH, column)

    return saved_and_read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1254"])
@pytest.mark.parametrize("name", ["terms.txt", "terms.csv"])
def test_every_encoding_gives_the_same_terms(read, name, encoding):
    assert read(name, LINES.encode(encoding)) == TERMS


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "Terim\r\nalıcı\r\n\r\nsözleşme\r\niş kanunu"),
        ("a.csv", "Hukuk Terimleri Listesi\nTERM\n" + LINES),
        ("a.csv", "Sözlük;\r\n;\r\nNo;TERİM \r\n1;alıcı\r\n;\r\n2; sözleşme\r\n3;iş kanunu\r\n;\r\n"),
        ("a.CSV", 'Tanım,TERIM\n"alan, müşteri",alıcı\n"iki\nsatır",sözleşme\n,iş kanunu\n'),
        ("a.csv", "sep=;\nterim;not\nalıcı;a,b,c\nsözleşme;a,b,c\niş kanunu;a,b,c\n"),
        ("a.csv", "Terimler\nNo,Terim\n1,alıcı\n2,sözleşme\n3,iş kanunu\n"),
        ("a.csv", "#,Terim\n1,alıcı\n2,sözleşme\n3,iş kanunu\n"),
        ("a.csv", "alıcı\0\nsözleşme\niş kanunu\n"),
        ("a.csv", "Sözlük\n\nTerim\n" + LINES),
        ("a.csv", "alıcı;;\nsözleşme;;\niş kanunu;;\n"),
        ("a.csv", "Kavram,Terim\nx,alıcı\ny,sözleşme\nz,iş kanunu\n"),
        ("a.csv", "terim,sayı\nalıcı,1\nsözleşme,2\niş kanunu,3\nToplam,6\n"),
        ("a.csv", "```csv\nterim\n" + LINES + "```\n"),
        ("a.tsv", "no\tterm\r1\talıcı\r2\tsözleşme\r3\tiş kanunu\r"),
        ("a.txt", "Terim\tNot\r\nalıcı\tx\r\nsözleşme\ty\r\niş kanunu\t\r\n".encode("utf-16")),
        ("a.txt", "# Our terms\n  alıcı \n \nsözleşme\niş kanunu"),
        ("a.json", json.dumps(TERMS)),
        ("a.json", json.dumps({"liste": TERMS})),
        ("a.json", json.dumps({"sources": [{"id": 2}], "words": TERMS}, indent=2)),
        ("a.json", json.dumps({"data": [{"id": 1, "Terim": term} for term in TERMS]})),
        ("a.jsonl", "\n\n".join(json.dumps({"term": term, "id": 1}) for term in TERMS)),
        ("a.jsonl", "\r\n".join(map(json.dumps, TERMS))),
        ("a.jsonl", "\n".join(json.dumps({"terms": part}) for part in (TERMS[:2], TERMS[2:]))),
        ("a.json.xz", lzma.compress(json.dumps({"words": TERMS}).encode())),
        ("a.txt.gz", gzip.compress(LINES.encode("cp1254"))),
        ("a.dat", "UTF-8\nalıcı|1\n(noun)|müşteri\nsözleşme|1\n-|akit\niş kanunu|1\n(noun)|iş yasası\n"),
        ("a.xlsx", workbook([[term] for term in TERMS])),
        ("a.xlsx", workbook([[term] for term in TERMS], [["Notes"]])),
        (
            "a.xlsx",
            workbook([["Notes"]], [[], [None, "Sözlük"], [None, "No", "Terim"], *([None, 1, t] for t in TERMS)]),
        ),
        ("a.xlsx", workbook([["Terim"], ["alıcı"]], [["Term"], ["sözleşme"], ["iş kanunu"]])),
    ],
    ids=lambda value: value if isinstance(value, str) and value.startswith("a.") else "",
)
def test_a_file_as_people_save_it_gives_the_clean_terms(read, name, content):
    assert read(name, content) == TERMS


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
@pytest.mark.parametrize(
    "terms",
    [
        ["NA", "null", "None", "alıcı", "alıcı"],
        ["alıcı", "terim", "kavram", "sözleşme"],
        ["iş kanunu", "Terim", "alıcı"],
        ["mal, hizmet ve yapım", "alıcı", "1,8-sineol", "satıcı", "akit"],
        ['5" boru', "alıcı", "toplam"],
        ["a" * 100_000, "alıcı"],
    ],
)
def test_no_term_is_taken_for_a_gap_a_header_or_two_cells(read, name, terms):
    assert read(name, "\n".join(terms)) == terms


@pytest.mark.parametrize("above", [["alıcı"], ["Alıcı", "Satıcı"]])
def test_a_blank_line_does_not_make_the_terms_above_it_a_title(read, above):
    assert read("a.txt", "\n".join([*above, "", "Kavram", "akit"])) == [*above, "Kavram", "akit"]


def test_under_a_single_header_a_comma_separates_nothing(read):
    assert read("a.csv", "Terim\nmal, hizmet\nalım, satım\nkâr, zarar\n") == [
        "mal, hizmet",
        "alım, satım",
        "kâr, zarar",
    ]


def test_numbers_in_a_sheet_read_as_shown(read):
    assert read("a.xlsx", workbook([[4857], ["alıcı"]])) == ["4857", "alıcı"]


def test_an_unknown_header_names_the_columns_and_the_setting(read):
    table = "Başlık;;\nSıra;Madde;Açıklama\n1;alıcı;alan kişi\n"
    with pytest.raises(AnlamError, match=r"a\.csv: .*'Sıra', 'Madde', 'Açıklama'.*inputs\.term_column"):
        read("a.csv", table)
    assert read("a.csv", table, "MADDE") == ["alıcı"]
    assert read("a.csv", "7;alıcı\n8;satıcı\n", "2") == ["alıcı", "satıcı"]
    assert read("a.txt", LINES, "Madde") == TERMS
    with pytest.raises(AnlamError, match="no column 'Ad'"):
        read("a.csv", "terim,not\nalıcı,x\n", "Ad")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "", "no terms"),
        ("a.csv", "terim,not\n", "no terms"),
        ("a.csv", "alıcı,x\nkavram,y\nsatıcı,z\n", "no known header"),
        ("a.csv", 'terim\n"alıcı\nsözleşme\n', "quote before 'alıcı' is never closed"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x10", "not text"),
        ("a.json", '[\n"a",\n]', "line 3.*trailing comma"),
        ("a.json", '["a", "b', "cut short"),
        ("a.json", "[" * 100_000, "nested"),
        ("a.xlsx", LINES, "not what its name says"),
        ("a.xlsx", b"\xd0\xcf\x11\xe0" + bytes(600), "password"),
        ("a.xlsx", workbook([["a"]] * 9, [["b"]] * 9), "none of the sheets"),
        ("a.txt.xz", lzma.compress(LINES.encode())[:-9], "damaged"),
        ("a.pdf", "%PDF", "not a list"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_by_name_and_cause(read, name, content, cause):
    with pytest.raises(AnlamError, match=f"{name}: .*{cause}"):
        read(name, content)


def test_size_is_limited_packed_or_not(read, tmp_path):
    with (tmp_path / "big.txt").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(AnlamError, match="limit of 256 MiB"):
        read_terms(tmp_path / "big.txt", TURKISH)
    with pytest.raises(AnlamError, match="limit of 256 MiB"):
        read("bomb.txt.gz", gzip.compress(b"a" * 2**20) * 5000)


def test_a_stray_cell_far_away_does_not_take_all_memory(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1000000"] = "alıcı", "x"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(AnlamError, match="1,000,000 rows and 16,384 columns"):
        read_terms(tmp_path / "a.xlsx", TURKISH)


def test_a_folder_stands_for_its_files_without_litter(tmp_path):
    for name in ["b.txt", "sub/a.txt", ".DS_Store", "~$b.xlsx", ".git/config"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert list_files([tmp_path]) == [tmp_path / "b.txt", tmp_path / "sub/a.txt"]
    with pytest.raises(AnlamError, match="no such file"):
        list_files([tmp_path / "gone"])


cells = st.text('abIıİşŞğçöüâ’“ ,;"\xad', min_size=1, max_size=12).map(str.strip).filter(bool)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(cells, cells), min_size=1, max_size=6),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1254"]),
)
def test_any_table_reads_back(tmp_path_factory, rows, separator, encoding):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("Açıklama", "Terim"), *rows])
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(text.getvalue().encode(encoding))
    assert read_terms(path, TURKISH) == [term for _, term in rows]
