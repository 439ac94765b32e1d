"""Files that could be misread with no error. They are model-written, after real ones."""

import json
import random
import shutil
from pathlib import Path

import polars as pl
import pytest

from anlam.knowledge import load_knowledge
from anlam_cli.main import main
from tests.fakes.office import pdf
from tests.fakes.releases import publish

FILES = Path(__file__).parents[1] / "fixtures" / "inputs"
FOUR = {"rüşvet bildirimi", "ölçüm görevlisi", "işletme izni", "bağlantı bedeli"}
REGULATION = (FILES / "regulation.txt").read_text()
SIGNS = {"synonym": "=", "antonym": "≠", "co-hyponym": "~"}


@pytest.fixture
def anlam(capfd, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(command, name, content=None, *options):
        """The lines of the output; or, where the file is refused, the one line that says why."""
        if content is not None:
            Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        status = main([command, name if Path(name).exists() else str(FILES / name), *options])
        out, run.errors = capfd.readouterr()
        if status:
            assert (out, run.errors.count("\n")) == ("", 1) and name in run.errors
            return run.errors
        if command != "dictionary":
            return set(out.splitlines())
        return {f"{row['term1']}{SIGNS[row['relation']]}{row['term2']}" for row in map(json.loads, out.splitlines())}

    return run


@pytest.mark.parametrize(
    ("name", "pairs"),
    [
        ("relation-in-middle.txt", "güvenceci=kefil alıcı≠satıcı"),
        ("antonyms-by-title.txt", "alıcı≠satıcı geçerli≠geçersiz"),
        ("glossary.txt", "tanık=şahit"),
        ("solr-synonyms.txt", "tanık=şahit hâkim=yargıç davacı=müddei mukavele=sözleşme kontrat=sözleşme"),
        ("dashes.txt", "tanık=şahit mukavele=sözleşme belge=vesika"),
        ("phpmyadmin.json", "tanık=şahit belge=vesika"),
        ("grouped.json", "tanık=şahit"),
        ("placeholders.csv", "tanık=şahit geçerli≠geçersiz belge=vesika"),
        ("senses-in-a-cell.csv", "mukavele=sözleşme akit=mukavele tanık=şahit belge=vesika kanıt=vesika"),
        ("hub-word.txt", ""),
        ("inflected-candidate.txt", ""),
    ],
)
def test_a_dictionary_gives_its_pairs(anlam, name, pairs):
    assert anlam("dictionary", name) == set(pairs.split())
    assert pairs or "no pair passes" in anlam.errors


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "şahit: esk. tanık\nalıcı: karşıtı satıcı\n"),
        ("a.txt", "EŞ ANLAMLI KELİMELER\nşahit - tanık\nZIT ANLAMLI KELİMELER\nalıcı - satıcı\nsatıcı - alıcı\n"),
        ("a.csv", "1,şahit,isim,synonym,tanık\n2,alıcı,isim,antonym,satıcı\n"),
        (
            "a.json",
            '[{"word": "şahit", "ilişki": {"synonyms": ["tanık"]}}, {"word": "alıcı", "x": {"zıt": ["satıcı"]}}]',
        ),
    ],
)
def test_labels_headings_and_nesting_are_understood(anlam, name, content):
    assert anlam("dictionary", name, content) == {"tanık=şahit", "alıcı≠satıcı"}


@pytest.mark.parametrize(
    "content", ["haciz 90\nipotek 82\nçek 7\nbono 6\nrehin 1\n", "haciz, ipotek is., çek, bono, rehin"]
)
def test_counts_and_commas_are_no_part_of_a_term(anlam, content):
    assert anlam("terms", "a.txt", content) == {"haciz", "ipotek", "çek", "bono", "rehin"}


def lines(pairs):
    return "".join(f"{first},{second}\n" for first, second in pairs)


def known(relation, count):
    pairs = sorted(
        {(a, b) for a, b, own in load_knowledge("tr").wordnet_pairs() if own == relation and "," not in a + b}
    )
    return random.Random(0).sample(pairs, count)


STAFF = zip(
    ["Ahmet Yılmaz", "Ayşe Kaya", "Mehmet Demir", "Zeynep Şahin", "Mustafa Çelik", "Elif Öztürk"],
    ["Ankara", "İzmir", "Bursa", "Trabzon", "Antalya", "Kayseri"],
    strict=True,
)
ENGLISH = (
    "sözleşme,contract\nmahkeme,court\ntanık,witness\nipotek,mortgage\nvergi,tax\nkiracı,tenant\nmiras,inheritance\n"
)


@pytest.mark.parametrize(
    ("content", "seeming"),
    [
        (lambda: lines(known("antonym", 300)), "a list of antonyms"),
        (lambda: "term,antonym\n" + lines(known("synonym", 50)), "a list of synonyms"),
        (
            lambda: lines(
                (a, b) for (a, _), (_, b) in zip(known("synonym", 80), known("synonym", 81)[1:], strict=True)
            ),
            "something else",
        ),
        (lambda: lines(STAFF), "a list of names"),
        (lambda: "word1,word2,label\nkanun,yasa,1\nhaciz,elma,0\n", "score pairs"),
        (lambda: "version https://git-lfs.github.com/spec/v1\nsize 12\n", "Git LFS"),
        (lambda: ENGLISH, "English"),
        (lambda: (FILES / "scored-pairs.csv").read_text(), "score pairs"),
        (lambda: (FILES / "dump.sql").read_text(), "is code"),
    ],
)
def test_what_is_no_dictionary_is_refused_as_what_it_seems(anlam, content, seeming):
    assert seeming in anlam("dictionary", "a.csv", content())


def test_a_dictionary_of_words_that_the_wordnet_lacks_passes(anlam):
    old = ["müddeiumumi", "müdafaaname", "mürafaa", "zevilerham", "müstantik", "mahcurin", "münakale", "müteveffiye"]
    new = ["savcı", "savunma", "duruşma", "akraba", "sorgucu", "kısıtlı", "devir", "ölü"]
    assert len(anlam("dictionary", "a.csv", lines(zip(old, new, strict=True)))) > 4
    assert len(anlam("dictionary", "b.csv", lines(known("synonym", 200)))) > 150


def test_a_stated_relation_or_layout_is_taken_at_its_word(anlam):
    found = anlam("dictionary", "a.csv", lines(known("antonym", 30)), "--relation", "antonym")
    assert len(found) > 20 and all("≠" in pair for pair in found)
    table = "no;Eski;Not;Yeni\n1;şahit;kişi;tanık\n"
    assert anlam("dictionary", "b.csv", table, "--columns", "eski,yeni") == {"tanık=şahit"}
    Path("c.toml").write_text(
        '[inputs]\nterms = ["x"]\nlayouts."in/b.csv" = { columns = ["Eski", "4"], relation = "antonym" }'
    )
    assert anlam("dictionary", "b.csv", None, "--config", "c.toml") == {"tanık≠şahit"}
    assert "has no column '9'" in anlam("dictionary", "b.csv", None, "--columns", "2,9")


def test_our_own_solr_file_reads_back_whole(anlam, tmp_path):
    config = publish(tmp_path, [("kanun", "yasa", "synonym")], glossary=True)
    assert main(["export", "--config", str(config), "--format", "solr", "--out", "solr.txt"]) == 0
    rules = Path("solr.txt").read_text().splitlines()
    pairs = anlam("dictionary", "solr.txt")
    assert {"tanık=şahit", "ev sahibi=kiraya veren"} <= pairs and not any(">" in pair for pair in pairs)
    assert f" of {sum(rule.count(',') for rule in rules):,} entries" in anlam.errors and "ambiguous" not in anlam.errors


@pytest.mark.parametrize(
    ("name", "terms"),
    [
        ("glossary.txt", "şahit, kefil, üvey kardeş, kefalet"),
        ("hunspell.dic", "ipotek, kefil, senet, tanık"),
        ("capital-i.txt", "imtiyaz, istifade, ipotek senedi, ırk, ıslah"),
        ("headword-marks.txt", "muvazaa, kefil, senet, hak, rehin"),
        ("markup-in-cells.txt", "ipotek, sözleşme"),
    ],
)
def test_a_list_gives_its_bare_terms(anlam, name, terms):
    assert anlam("terms", name) == set(terms.split(", "))


@pytest.mark.parametrize("name", ["dump.sql", "terms.tbx"])
def test_markup_and_code_are_no_list_under_any_name(anlam, name):
    assert "not a list" in anlam("terms", name)
    assert "not a list" in anlam("terms", shutil.copy(FILES / name, "a.txt"))


def test_a_command_that_finds_nothing_says_so(anlam):
    assert anlam("terms", "question-marks.txt") == set()
    assert (anlam.errors.count("garbled text"), "found nothing" in anlam.errors) == (3, True)
    assert anlam("extract", "a.txt", "Bugün hava güzel.") == set() and "found nothing" in anlam.errors


@pytest.mark.parametrize(
    ("name", "terms"),
    [
        *((f"regulation{end}", FOUR) for end in (".txt", ".jsonl", ".udf", "-html.doc")),
        ("running-head.pdf", FOUR),
        ("garbled-accents.pdf", FOUR),
        ("glyph-by-glyph.pdf", {"dolum tesisi", "hizmet bedeli", "ölçüm görevlisi"}),
        ("hyphen.pdf", {"alım-satım fişi", "rüşvet bildirimi"}),
        ("apostrophe.txt", {"noterlik ücret tarifesi", "nüt"}),
    ],
)
def test_a_document_gives_its_terms(anlam, name, terms):
    assert anlam("extract", name) == terms


def test_short_abbreviations_are_defined_terms(anlam):
    assert anlam("extract", "definitions.txt") >= {"göy", "tep", "ton eşdeğer petrol"}


def test_data_sets_hold_documents_in_a_text_field(anlam):
    pl.DataFrame({"no": [1], "Metin": [REGULATION]}).write_parquet("a.parquet")
    assert anlam("extract", "a.parquet") == FOUR
    assert anlam("extract", "a.json", json.dumps({"kanunlar": [{"maddeler": [{"content": REGULATION}]}]})) == FOUR
    assert "only 'baslik'" in anlam("extract", "b.json", json.dumps([{"baslik": "Kanun"}]))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("garbled-lost-i.pdf", None, "letters are lost"),
        ("garbled-replacement.pdf", None, "letters are lost"),
        ("stray-byte.html", None, "of its words are Turkish"),
        ("scan-with-stamp.pdf", None, "5 of its 6 pages have no text"),
        ("stamped.pdf", pdf(*[["Elektronik imzalidir"]] * 3), "no text layer"),
        ("marks.txt", REGULATION.encode("ascii", "replace"), "letters are lost"),
        (
            "english.txt",
            "The tenant shall pay the rent within thirty days, unless the court orders otherwise. " * 3,
            "Turkish",
        ),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_document_that_does_not_read_as_the_language_is_unreadable(anlam, name, content, cause):
    assert cause in anlam("extract", name, content)


def test_a_long_text_gives_the_same_terms_in_parts(anlam, monkeypatch):
    text = "Mahkeme kararı okundu ve taraflara bildirildi.\n\n" * 300 + REGULATION
    whole = anlam("extract", "a.txt", text)
    monkeypatch.setattr("anlam.readers.files.PART", 5000)
    monkeypatch.setattr("anlam.extraction.terms._BATCH_CHARACTERS", 3000)
    assert anlam("extract", "a.txt") == whole == FOUR | {"mahkeme kararı"}


def test_a_page_of_bullets_gives_those_and_names_the_rest(anlam):
    page = "# Terimler\n\nKatkı için yazın.\n\n## A\n\n- **Akit**\n- Alacak\n* Beraat\n\n## Lisans\n\nMIT\n"
    assert anlam("terms", "README.md", page) == {"akit", "alacak", "beraat"}
    assert "left out 2 lines" in anlam.errors


def test_a_document_is_no_term_list(anlam):
    law = "Madde 1\nBu Kanunun amacı, işçilerin çalışma şartlarını düzenlemektir. Kanun bütün işyerlerine uygulanır.\n"
    assert "running text" in anlam("terms", "law.txt", law * 5)
    names = [f"{number} sayılı Vergi Usul Kanununda Değişiklik Yapılmasına Dair Kanun" for number in range(100, 120)]
    assert len(anlam("terms", "names.txt", "\n".join(names))) == 20


def test_a_pivot_tables_empty_cell_is_no_term(anlam):
    assert anlam("terms", "pivot.csv", "terim,sayı\nhaciz,2\n(boş),3\nboş kadro,1\n") == {"haciz", "boş kadro"}


def test_a_data_set_may_write_its_line_breaks_as_escapes(anlam):
    cell = REGULATION.replace("\n", "\\n").replace('"', '""')
    assert anlam("extract", "laws.csv", f'id,metin\n1,"{cell}"\n') == anlam("extract", "regulation.txt") >= FOUR


def test_a_solr_rule_is_not_taken_for_a_piece_of_a_sentence(anlam):
    assert anlam("dictionary", "synonyms.txt", "ilişikte => ekte\nşahit => tanık\n") == {"ekte=ilişikte", "tanık=şahit"}
