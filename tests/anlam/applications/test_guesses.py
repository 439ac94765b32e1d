"""Real, tiny models. The classifier knows a few pairs by heart, of which the release lacks some."""

import json
import subprocess
import sys

import openpyxl
import pytest
import torch
from fastapi.testclient import TestClient

import anlam
from anlam.serving.app import create_app
from anlam.serving.following import Following
from anlam.settings import load_settings
from anlam.training.classifier import Classifier, pair_logits, pair_texts
from anlam.training.pairs import LABELS
from anlam_cli.main import main
from tests.fakes.releases import promote, publish
from tests.fakes.tiny_model import build_tiny_model

RELEASED = [("sözleşme", "mukavele", "synonym"), ("alıcı", "satıcı", "antonym"), ("kiracı", "alıcı", "co-hyponym")]
LACKING = [("kontrat", "sözleşme", "synonym"), ("bayi", "alıcı", "antonym"), ("ceza", "ödül", "antonym")]
MISLABELLED = ("ceza", "ödül", "synonym")
LAW = """Tanımlar

MADDE 2- (1) Bu Kanunda geçen;

a) Kontrat: Yazılı anlaşmayı,

b) Bayi: Alıcıya mal veren kişiyi,

ifade eder."""


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    folder = tmp_path_factory.mktemp("store")
    records = (dict(zip(("term1", "term2", "relation"), pair, strict=True)) for pair in RELEASED + LACKING)
    (folder / "pairs.json").write_text(json.dumps(list(records)))
    common = ["--pairs", str(folder / "pairs.json"), "--model", build_tiny_model(folder / "base"), "--epochs", "1"]
    common += ["--preset", "full"]
    for kind in ("embedder", "classifier"):
        assert main(["train", kind, *common, "--out", str(folder / kind)]) == 0
    terms = {term for pair in [*RELEASED, MISLABELLED] for term in pair[:2]}
    unrelated = {(new, term): "unrelated" for new in ("kontrat", "bayi") for term in sorted(terms)}
    learn_by_heart(
        folder / "classifier", unrelated | {(first, second): label for first, second, label in RELEASED + LACKING}
    )
    config = publish(folder, [*RELEASED, MISLABELLED], origins={"sözleşme": "seed"}, uses={"sözleşme": 50})
    promote(config, embedder=folder / "embedder", classifier=folder / "classifier")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ANLAM_CACHE", str(folder / "cache"))
        yield config


def learn_by_heart(folder, answers):
    """Solves for the last layer, since training to the same confidence takes a minute."""
    model, seen = Classifier(folder).model, []
    head = model[-1].linear
    head.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0].double()))
    pair_logits(model, pair_texts(model, answers), exact=True)
    wanted = 10 * torch.eye(len(LABELS)).double()[[LABELS.index(label) for label in answers.values()]]
    head.weight.data, head.bias.data = (seen[0].pinverse() @ wanted).T.float().contiguous(), torch.zeros(len(LABELS))
    model.save_pretrained(str(folder))


def test_a_term_that_the_corpus_lacks_is_expanded_by_the_models(config):
    assert anlam.expand("alıcı için kontrat", config) == "alıcı için (kontrat OR sözleşme^0.8)"
    assert anlam.expand("kontrat", config, models=False) == "kontrat"


def test_a_defined_term_that_the_corpus_lacks_is_standardized(config):
    variants = anlam.standardize(LAW, config)
    assert [(each.text, each.preferred, each.basis) for each in variants] == [("Kontrat", "sözleşme", "model")]


def test_the_classifier_finds_an_antonym_that_the_corpus_lacks(config):
    found = anlam.contradictions("Malı taşıyan bayidir. Malı taşıyan alıcıdır.", config)
    assert [(each.term1, each.term2, each.basis) for each in found] == [("bayi", "alıcı", "model")]


def test_the_server_asks_the_models_too_and_names_them(config):
    with TestClient(create_app(Following(load_settings(config))), base_url="http://localhost") as client:
        assert client.get("/expand?q=kontrat").json()["query"] == "(kontrat OR sözleşme^0.8)"
        reply = client.post("/classify", json={"pairs": [{"term1": "ÖDÜL", "term2": "ceza"}]}).json()
    assert (reply["model"], reply["pairs"][0]["term1"], reply["pairs"][0]["relation"]) == (
        "classifier/v1",
        "ÖDÜL",
        "antonym",
    )


def test_review_lists_the_pair_that_the_classifier_disputes(config, tmp_path):
    assert main(["review", "--config", str(config), "--out", str(tmp_path / "a.xlsx")]) == 0
    (row,) = (row for row in openpyxl.load_workbook(tmp_path / "a.xlsx").active.values if row[4] == "classifier")
    assert row[:2] == ("ceza", "ödül") and "says antonym" in row[5]


def test_known_terms_stop_words_numbers_and_plain_text_load_no_model(config):
    script = """if True:
        import sys, anlam
        anlam.expand("bu sözleşmenin ve 2 alıcı için", sys.argv[1])
        text = "Mukavele dün imzalandı. Mukavele dün imzalanmadı."
        assert anlam.standardize(text, sys.argv[1]) and anlam.contradictions(text, sys.argv[1])
        assert "torch" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", script, config], check=True)
