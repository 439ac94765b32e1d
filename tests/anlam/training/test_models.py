import shutil
from itertools import product

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file
from sentence_transformers import CrossEncoder, SentenceTransformer

from anlam.errors import AnlamError
from anlam.training.classifier import Classifier
from anlam.training.classifier_training import PRIOR, fit_calibration
from anlam.training.embedder import Embedder, prompt_for
from anlam.training.hardware import explaining_memory
from anlam.training.kinds import SCORERS, TRAINERS
from anlam.training.pairs import LABELS, number_pairs
from anlam.training.presets import KINDS, PRESETS, load_language_models
from anlam.training.setup import TrainingInput
from tests.fakes.tiny_model import SYLLABLES

WORDS = np.random.default_rng(0).permutation(["".join(parts) for parts in product(SYLLABLES[:16], repeat=2)]).tolist()
ENDINGS = {"synonym": "cu", "antonym": "yok", "co-hyponym": "hep"}
TAUGHT, UNSEEN = (
    number_pairs((word, word + ending, relation) for word in words for relation, ending in ENDINGS.items())
    for words in (WORDS[:160], WORDS[160:])
)
TYPED = [("IRK", "İcra"), ("Kâr payı", "ceza"), ("iş kanunu", "VUK"), ("uzun " * 40, "kısa")]


def train(kind, base, folder, pairs=TAUGHT, checkpoints=None, preset="full", **changes):
    preset = PRESETS[preset][kind].changed(**{"epochs": 3, "learning_rate": 0.01} | changes)
    return TRAINERS[kind](TrainingInput(base, pairs, preset, load_language_models("tr"), checkpoints), folder)


@pytest.fixture(scope="module")
def models(base, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    train("classifier", base, folder / "classifier", epochs=12)
    train("embedder", str(shutil.copytree(base, folder / "multilingual-e5-tiny")), folder / "embedder")
    return folder


@pytest.mark.parametrize("kind", KINDS)
def test_a_model_learns_what_holds_for_unseen_terms(models, kind):
    assert SCORERS[kind](models / kind, UNSEEN) > 0.7


def test_plain_sentence_transformers_gives_the_same_answers_in_either_order(models):
    plain, ours = CrossEncoder(str(models / "classifier")), Classifier(models / "classifier")
    pairs = TYPED + UNSEEN.spelt()[:50]
    swapped = [pair[::-1] for pair in pairs]
    probabilities, answers = plain.predict(pairs, apply_softmax=True), ours.classify(pairs)
    np.testing.assert_allclose(plain.predict(swapped, apply_softmax=True), probabilities, atol=1e-6)
    assert ours.classify(swapped) == answers
    assert [relation for relation, _ in answers] == [plain.config.id2label[label] for label in probabilities.argmax(1)]
    np.testing.assert_allclose([confidence for _, confidence in answers], probabilities.max(1), atol=1e-4)


def test_many_pairs_get_the_labels_of_float32(models):
    pairs = list(product(UNSEEN.terms[:30], UNSEEN.terms[20:40]))
    plain = CrossEncoder(str(models / "classifier")).predict(pairs, apply_softmax=True, batch_size=300)
    assert Classifier(models / "classifier").probabilities(pairs).argmax(1).tolist() == plain.argmax(1).tolist()


def test_strangers_are_unrelated_unless_that_is_ruled_out(models):
    classifier, negatives = Classifier(models / "classifier"), list(zip(UNSEEN.terms, UNSEEN.terms[101:], strict=False))
    refused = [
        np.mean([answer[0] == "unrelated" for answer in classifier.classify(pairs)])
        for pairs in (negatives, UNSEEN.spelt())
    ]
    assert refused[0] > 2 * refused[1]
    assert "unrelated" not in {relation for relation, _ in classifier.classify(negatives, related=True)}
    assert classifier.classify([]) == []


def test_calibration_undoes_overconfidence_and_bias():
    torch.manual_seed(0)
    labels = torch.multinomial(torch.tensor(PRIOR), 8000, replacement=True)
    evidence = torch.eye(len(LABELS))[labels] + torch.randn(len(labels), len(LABELS))
    honest = evidence + torch.tensor(PRIOR).log()
    skewed = 4 * (honest + torch.tensor([1.0, -1, 0, 0]))
    scale, shift = fit_calibration(skewed, labels)
    assert ((skewed * scale + shift).softmax(1) - honest.softmax(1)).abs().mean() < 0.01


def test_the_embedder_keeps_its_prefix_and_the_languages_casing(models):
    plain, terms = SentenceTransformer(str(models / "embedder")), ["IRK", "ırk", "kâr", "kar"]
    vectors = plain.encode(terms)
    assert (Embedder(models / "embedder").embed(terms) * vectors).sum(1).min() > 0.999
    np.testing.assert_allclose(plain.encode([f"query: {term}" for term in terms], prompt=""), vectors, atol=1e-5)
    np.testing.assert_allclose(vectors[0], vectors[1], atol=1e-5)
    assert vectors[2] @ vectors[3] < 0.9999
    assert prompt_for("ytu-ce-cosmos/turkish-e5-large") == "query: " != prompt_for(load_language_models("tr").small)


class Killed(Exception):
    pass


class Dying:
    """Checkpoints in a file, of a process that dies after the fifth."""

    seconds_between, kept = 0, 0

    def __init__(self, file):
        self.file = file

    def latest(self):
        return self.file if self.file.exists() else None

    def keep(self, file):
        shutil.copy(file, self.file)
        self.kept += 1
        if self.kept == 5:
            raise Killed


@pytest.mark.parametrize(("kind", "preset"), [("classifier", "full"), ("embedder", "paper")])
def test_resumed_training_ends_with_the_same_weights(base, tmp_path, kind, preset):
    options, checkpoints = {"epochs": 0.5, "preset": preset}, Dying(tmp_path / "checkpoint")
    train(kind, base, tmp_path / "whole", **options)
    with pytest.raises(Killed):
        train(kind, base, tmp_path / "resumed", checkpoints=checkpoints, **options)
    assert train(kind, base, tmp_path / "resumed", checkpoints=checkpoints, **options)["resumed_at"] == 5
    whole, resumed = (load_file(tmp_path / name / "model.safetensors") for name in ("whole", "resumed"))
    drift = sum(np.abs(resumed[name] - whole[name]).sum() for name in whole)
    start = load_file(f"{base}/model.safetensors")
    learnt = sum(np.abs(start[name] - whole[name]).sum() for name in whole)
    assert drift <= (0.05 * learnt if torch.cuda.is_available() else 0) < learnt  # a GPU's sums come in no fixed order


def test_a_damaged_checkpoint_costs_only_time(base, tmp_path):
    (tmp_path / "checkpoint").write_bytes(b"PK\x03\x04 and no more")
    assert train("embedder", base, tmp_path, checkpoints=Dying(tmp_path / "checkpoint"), epochs=0.2)["resumed_at"] == 0


def test_one_pair_is_enough_and_a_relation_never_taught_is_never_given(base, tmp_path):
    for kind in KINDS:
        train(kind, base, tmp_path / kind, number_pairs([("kanun", "yasa", "synonym")]))
    assert {relation for relation, _ in Classifier(tmp_path / "classifier").classify(TYPED)} == {"synonym"}


def test_failures_say_what_to_change(base, tmp_path):
    with pytest.raises(AnlamError, match="learns from synonyms"):
        train("embedder", base, tmp_path, number_pairs([("alıcı", "satıcı", "antonym")]))
    with pytest.raises(AnlamError, match="lower learning_rate"):
        train("embedder", base, tmp_path, learning_rate=1e30, epochs=0.3)
    with pytest.raises(AnlamError, match="out of memory: halve it"), explaining_memory("halve it"):
        torch.empty(2**58)
