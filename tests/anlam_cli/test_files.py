import json

import pytest

from anlam_cli.main import main
from tests.fakes.office import pdf


@pytest.fixture
def anlam(tmp_path, monkeypatch, capfd):
    def run(*arguments, **files):
        for name, content in files.items():
            path = tmp_path / name.replace("__", "/").replace("_", ".")
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        code, (out, err) = main(arguments), capfd.readouterr()
        return code, out.splitlines(), err

    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ANLAM_CONFIG", raising=False)
    return run


def test_terms_prints_distinct_keys_and_reports_rejects(anlam):
    code, out, err = anlam("terms", "in", in__a_txt="İCRA\nicra\nIrk\n123\n", in__b_csv="TERM\nİcra\nNA\nmahkemeler\n")
    assert (code, out, err) == (0, ["icra", "ırk", "na", "mahkemeler"], "rejected '123': no letters\n")


def test_terms_folds_on_request(anlam):
    assert anlam("terms", "--fold", "a.txt", a_txt="mahkemeler\nmahkemede\n")[1] == ["mahkeme"]


def test_the_column_comes_from_the_option_or_the_settings(anlam):
    code, out, err = anlam("terms", "a.csv", a_csv="Ad,Not\nalıcı,kişi\n")
    assert (code, out, err.count("\n")) == (1, [], 1)
    assert anlam("terms", "a.csv", "--column", "not")[1] == ["kişi"]
    settings = '[inputs]\nterms = ["a.csv"]\nterm_column = "Ad"'
    assert anlam("terms", "a.csv", "--config", "c.toml", c_toml=settings)[1] == ["alıcı"]


def test_extract_names_unreadable_documents_and_goes_on(anlam):
    law = (
        "Tanımlar\n\nMADDE 3- (1) Bu Kanunda;\n\nb) Anonim\nhâle getirme: Kişisel verilerin ayrılmasını,\n\nifade eder."
    )
    code, out, err = anlam("extract", "in", in__a_pdf=pdf([]), in__b_pdf=pdf(["x"], password="y"), in__c_md=law)
    assert (code, out) == (0, ["anonim hâle getirme"])
    assert "a.pdf: the PDF has no text layer" in err and "b.pdf: the PDF is encrypted" in err
    assert anlam("extract", "in/a.pdf", "in/b.pdf")[0] == 1


def test_dictionary_prints_corpus_records(anlam):
    code, out, err = anlam("dictionary", "a.csv", "--rejects", a_csv="aba, abla, anne,,\nakit,akit\n")
    assert [list(json.loads(line).values())[:4] for line in out] == [
        ["aba", "abla", "synonym", "dict"],
        ["aba", "anne", "synonym", "dict"],
    ]
    assert code == 0 and "'akit | akit': lists itself" in err
