import json
import lzma

import pytest

from anlam.errors import AnlamError
from anlam.language import load_language
from anlam.readers.dictionaries import SCHEMA, read_dictionary
from tests.fakes.office import workbook

ABA = [("aba", "abla", "synonym"), ("aba", "anne", "synonym")]


@pytest.fixture
def read(tmp_path):
    def entries(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_dictionary(tmp_path / name, load_language("tr")).select(*SCHEMA).rows()

    return entries


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "aba, abla, anne,,\n"),
        ("a.txt", "aba, abla, anne,,\n"),
        ("a.txt", "aba: abla, anne\n"),
        ("a.txt", "aba => abla, anne\n"),
        ("a.csv", "aba;abla\r\n\r\naba;anne\r\n"),
        ("a.csv", "aba,abla,synonym\naba,anne,Eş anlamlı\n"),
        ("a.csv", "headword,synonyms\naba,abla,anne\n"),
        ("a.csv", "Sözlüğüm\n\nNot;Eş Anlamlıları;Kelime\nx;abla, anne;aba\n".encode("cp1254")),
        ("a.tsv", "term\tsynonym 1\tsynonym 2\tsynonym 3\naba\tabla\tanne\t\n"),
        ("a.xlsx", workbook([[None, "aba", "abla; anne"]])),
        ("a.json", json.dumps({"aba": ["abla", "anne"]})),
        ("a.json", json.dumps([["aba", "abla", "anne"]])),
        ("a.jsonl", json.dumps({"word": "aba", "synonyms": ["abla", "anne"]})),
        ("a.dat", "UTF-8\r\naba|2\r\n(noun)|abla\r\n-|anne|\r\n"),
        ("a.dat.xz", lzma.compress(b"ISO8859-9\naba|1\n(noun)|abla\nwrapped|anne\n")),
    ],
    ids=lambda value: value if isinstance(value, str) and value.startswith("a.") else "",
)
def test_every_layout_gives_the_headword_with_its_candidates(read, name, content):
    assert read(name, content) == ABA


def test_relations_come_from_a_column_a_header_or_a_note(read):
    antonyms = [("alıcı", "satıcı", "antonym")]
    assert read("a.csv", "Terim,Karşılık,İlişki\nalıcı,satıcı,ZIT ANLAMLI\n") == antonyms
    assert read("a.csv", "Terim,Eş anlamlısı,Zıt anlamlısı\nalıcı,,satıcı\n") == antonyms
    assert read("a.dat", "UTF-8\nalıcı|1\n(noun)|satıcı (antonym)|kişi (generic term)\n") == [
        *antonyms,
        ("alıcı", "kişi", "generic term"),
    ]


def test_a_comma_can_belong_to_a_term(read):
    assert read("a.csv", 'term1,term2\nürün,"mal, hizmet"\n') == [("ürün", "mal, hizmet", "synonym")]
    assert [row[1] for row in read("a.tsv", "okaliptol\t1,8-sineol, yağ (uçucu, saf)\n")] == [
        "1,8-sineol",
        "yağ",
    ]


def test_a_headword_with_no_candidate_does_not_vanish(read):
    assert read("a.csv", "aba,abla,anne\nyalnız\n") == [*ABA, ("yalnız", "", "synonym")]


def test_words_that_could_be_headers_are_entries_further_down(read):
    assert read("a.csv", "aba,abla,anne\nkelime,sözcük\n") == [*ABA, ("kelime", "sözcük", "synonym")]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "Terim,Tanım\nalıcı,satın alan kişi\n", "'Terim', 'Tanım'.*'synonyms'"),
        ("a.txt", "alıcı\nsatıcı\n", "no pairs"),
        ("a.dat", "alıcı\nsatıcı\n", "MyThes"),
    ],
)
def test_what_is_no_dictionary_is_refused(read, name, content, cause):
    with pytest.raises(AnlamError, match=f"{name}: .*{cause}"):
        read(name, content)
