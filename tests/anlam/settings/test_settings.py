import re
from importlib.resources import files

import pytest

from anlam.errors import AnlamError
from anlam.settings import load_settings
from anlam_cli.main import main

TERMS = '[inputs]\nterms = ["terms.txt"]\n'
VERTEX = f'{TERMS}[labeller]\nkind = "vertex"\nproject = "p"\nstaging = "gs://b"\n'
CHAT = f'{TERMS}[labeller]\nkind = "openai"\nbase_url = "http://localhost/v1"\nmodel = "m"\n'
FREE = "price = {input = 0, output = 0}\n"


def test_a_checker_inherits_the_account_but_not_the_price_and_a_region_costs_more(tmp_path):
    checker = 'checker = {model = "gemini-3.8-flash"}'
    (tmp_path / "a.toml").write_text(f'{VERTEX}location = "eu"\nprice = {{input = 1, output = 2}}\n{checker}')
    labeller = load_settings(tmp_path / "a.toml").llm
    assert (labeller.token_price.input, labeller.second_reader.parent) == (1, "projects/p/locations/eu")
    assert labeller.second_reader.token_price.input == pytest.approx(0.75 * 1.1)


def test_paths_are_relative_to_the_file_even_one_saved_by_notepad(tmp_path):
    (tmp_path / "a.toml").write_text(f'{TERMS}documents = ["s3://b/d"]\n', encoding="utf-8-sig", newline="\r\n")
    settings = load_settings(tmp_path / "a.toml")
    assert (settings.store, settings.inputs.terms) == (str(tmp_path / "store"), [str(tmp_path / "terms.txt")])
    assert settings.inputs.documents == ["s3://b/d"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "inputs is required"),
        ("[inputs", "is not TOML"),
        (f"{TERMS}term = 1", "inputs.term is not a setting"),
        ('[inputs]\nterms = "terms.txt"', "inputs.terms: Input should be a valid list"),
        (f'store = "gs://b"\n{TERMS}', "store: must be a file, a folder or an s3:// address"),
        (f'language = "xx"\n{TERMS}', "language: choose from en, tr"),
        (f'{TERMS}[labeller]\nproject = "p"', "labeller.project is not a setting"),
        (f'{TERMS}[labeller]\nkind = "vertex"', "labeller.project is required"),
        (f'{VERTEX}model = "gemini-9"', "the price of gemini-9 is not known"),
        (f"{VERTEX}price = {{input = 0, output = 1}}", "Vertex is never free"),
        (CHAT, "labeller.price is required"),
        (f"{CHAT}price = {{input = -1, output = 0}}", "labeller.price.input"),
        (CHAT.replace("//", "//me:secret@") + FREE, "with any key in $OPENAI_API_KEY"),
        (f'{CHAT}{FREE}checker = {{model = "other"}}', "labeller.checker.price is required"),
        (f"{VERTEX}checker = {{budget_usd = 1}}", "budget_usd belongs under [labeller]"),
        (f"{VERTEX}budget_usd = nan", "labeller.budget_usd"),
    ],
)
def test_a_mistake_gives_one_clear_line(tmp_path, text, message):
    (tmp_path / "a.toml").write_text(text)
    with pytest.raises(AnlamError, match=re.escape(message)) as raised:
        load_settings(tmp_path / "a.toml")
    assert "\n" not in str(raised.value)


def test_every_example_in_the_template_is_a_setting(tmp_path):
    (tmp_path / "a.toml").write_text(
        re.sub(r"(?m)^#(?=\w)", "", (files("anlam.settings") / "template.toml").read_text())
    )
    assert load_settings(tmp_path / "a.toml").labeller.kind == "vertex"


def test_init_points_at_the_user_s_files_and_overwrites_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "config").mkdir()
    arguments = ["init", "config/a.toml", "--terms", 'sözlük "1".csv', "--documents", "s3://b/d"]
    assert main(arguments) == 0
    inputs = load_settings("config/a.toml").inputs
    assert (inputs.terms, inputs.documents) == ([str(tmp_path / 'sözlük "1".csv')], ["s3://b/d"])
    assert main(arguments) == 1
