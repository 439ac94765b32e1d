import shutil
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file
from sentence_transformers import CrossEncoder, SentenceTransformer
from tokenizers import normalizers
from transformers import AutoTokenizer

from anlam.errors import AnlamError
from anlam.training.calibration import fit_calibration
from anlam.training.classifier import Classifier
from anlam.training.embedder import Embedder, Untrained, prompt_for
from anlam.training.hardware import explaining_memory
from anlam.training.kinds import SCORERS
from anlam.training.pairs import LABELS, NO_PAIRS, number_pairs
from anlam.training.presets import KINDS, PRESETS, load_language_models
from anlam.training.setup import TrainingInput
from anlam.training.standalone import train_standalone
from anlam.training.tokens import adapt_tokenizer, tokenize
from anlam.training.tower_training import train_towers
from tests.fakes.tiny_model import SYLLABLES

WORDS = np.random.default_rng(0).permutation(["".join(parts) for parts in product(SYLLABLES[:16], repeat=2)]).tolist()
ENDINGS = {"synonym": "cu", "antonym": "yok", "co-hyponym": "hep"}
TAUGHT, UNSEEN = (
    number_pairs((word, word + ending, relation) for word in words for relation, ending in ENDINGS.items())
    for words in (WORDS[:160], WORDS[160:])
)
PRIOR = (0.3, 0.18, 0.3, 0.22)
DESIGNS = pytest.mark.parametrize("design", ["classifier", "towers"])
TYPED = [("東京", "北京"), ("IRK", "İcra"), ("Kâr payı", "ceza"), ("iş kanunu", "VUK"), ("uzun " * 40, "kısa")]


def train(kind, base, folder, pairs=TAUGHT, checkpoints=None, preset="full", **changes):
    own = PRESETS[preset][kind].changed(**{"epochs": 3, "learning_rate": 0.01} | changes)
    given = TrainingInput(base, pairs, own, load_language_models("tr"), checkpoints, words=UNSEEN.terms)
    return train_standalone(kind, given, PRESETS[preset]["embedder"], folder)


@pytest.fixture(scope="module")
def models(base, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    train("classifier", base, folder / "classifier", epochs=12)
    train("embedder", str(shutil.copytree(base, folder / "multilingual-e5-tiny")), folder / "embedder")
    train("classifier", str(folder / "embedder"), folder / "towers", preset="cpu", epochs=12)
    return folder


@pytest.mark.parametrize("kind", KINDS)
def test_a_model_learns_what_holds_for_unseen_terms(models, kind):
    assert SCORERS[kind](models / kind, UNSEEN) > 0.7


def test_two_towers_know_their_pairs_and_take_no_two_unreadable_words_for_synonyms(base, tmp_path):
    words = iter(WORDS)
    pairs = number_pairs((next(words), next(words), relation) for _ in range(40) for relation in ENDINGS)
    train("classifier", base, tmp_path, pairs, preset="cpu", epochs=40)
    classifier = Classifier(tmp_path)
    assert np.mean(classifier.probabilities(pairs.spelt()).argmax(1) == pairs.labels) > 0.9
    assert classifier.classify([("東京", "北京")])[0][0] == "unrelated"


def test_unseen_terms_decide_how_long_two_towers_train(base, tmp_path):
    preset = replace(PRESETS["cpu"]["classifier"], epochs=4, may_stop=True)
    given = TrainingInput(base, TAUGHT, preset, load_language_models("tr"), unseen=UNSEEN)
    first = train_towers(given, tmp_path / "first")
    again = train_towers(replace(given, unseen=NO_PAIRS, tuned=first), tmp_path / "again")
    assert first["calibration"]["scale"] != 1 and first["preset"]["epochs"] in (1, 2, 4)
    assert (again["calibration"], again["steps"]) == (first["calibration"], first["steps"])


def test_a_shallow_embedder_keeps_what_its_words_learnt(base, tmp_path):
    train("embedder", base, tmp_path, preset="cpu", epochs=1)
    before, after = (
        load_file(f"{folder}/model.safetensors")["embeddings.word_embeddings.weight"] for folder in (base, tmp_path)
    )
    assert 0 < (before != after).any(1).mean() < 0.5


@DESIGNS
def test_plain_sentence_transformers_gives_the_same_answers_in_either_order(models, design):
    plain, ours = CrossEncoder(str(models / design)), Classifier(models / design)
    pairs = TYPED + UNSEEN.spelt()[:50]
    swapped = [pair[::-1] for pair in pairs]
    probabilities, answers = plain.predict(pairs, apply_softmax=True), ours.classify(pairs)
    np.testing.assert_allclose(plain.predict(swapped, apply_softmax=True), probabilities, atol=1e-5)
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
    scale, shifts, _ = fit_calibration(skewed, labels.numpy(), np.array(PRIOR))
    assert ((skewed * scale + torch.tensor(shifts)).softmax(1) - honest.softmax(1)).abs().mean() < 0.01


def test_the_embedder_keeps_its_prefix_and_the_languages_casing(models):
    plain, terms = SentenceTransformer(str(models / "embedder")), ["IRK", "ırk", "kâr", "kar"]
    vectors = plain.encode(terms)
    assert (Embedder(models / "embedder").embed(terms) * vectors).sum(1).min() > 0.999
    np.testing.assert_allclose(plain.encode([f"query: {term}" for term in terms], prompt=""), vectors, atol=1e-5)
    np.testing.assert_allclose(vectors[0], vectors[1], atol=1e-5)
    assert vectors[2] @ vectors[3] < 0.9999


def test_a_cross_encoder_reads_terms_as_the_embedder_that_it_starts_from(models, tmp_path):
    train("classifier", str(models / "embedder"), tmp_path, epochs=0.1)
    terms = [term for pair in TYPED for term in pair] + ["âdil yargılanma", "gayrimahdût"]
    ours, its = Classifier(tmp_path).model.tokenizer, Embedder(models / "embedder").model.tokenizer
    assert ours(terms)["input_ids"] == its(terms)["input_ids"]


@pytest.mark.parametrize("normalizer", [normalizers.NFC(), normalizers.NFKC(), normalizers.BertNormalizer()])
def test_a_circumflex_is_safe_with_any_bases_normalizer(base, normalizer):
    tokenizer = AutoTokenizer.from_pretrained(base)
    tokenizer.backend_tokenizer.normalizer = normalizer
    terms = ["".join(letters) for letters in product("kâış ", repeat=5)]
    assert all(tokenize(adapt_tokenizer(tokenizer, load_language_models("tr")), terms, marks=True))


def test_the_words_of_a_model_from_the_hub_are_embedded_once(base, tmp_path, monkeypatch):
    monkeypatch.setenv("ANLAM_CACHE", str(tmp_path))
    encoder, asked = Untrained(base), []
    expected, embed = encoder.embed(WORDS[:9]), encoder.embed
    encoder.revision, encoder.embed = "0123abc", lambda words: asked.extend(words) or embed(words)
    encoder.embed_words(WORDS[3:6])
    np.testing.assert_allclose(encoder.embed_words(WORDS[:9]), expected, atol=0.02)
    assert sorted(asked) == sorted(WORDS[:9])


def test_each_family_has_its_own_prompt():
    names = [
        "intfloat/multilingual-e5-large",
        "intfloat/multilingual-e5-large-instruct",
        "ytu-ce-cosmos/turkish-e5-large",
    ]
    assert [prompt_for(name).split()[0] for name in names] == ["query:", "Instruct:", "Instruct:"]
    assert prompt_for(load_language_models("tr").small) == ""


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


@pytest.mark.parametrize("preset", ["full", "cpu"])
def test_one_pair_is_enough_and_a_relation_never_taught_is_never_given(base, tmp_path, preset):
    for kind in KINDS:
        train(kind, base, tmp_path / kind, number_pairs([("kanun", "yasa", "synonym")]), preset=preset)
    assert {relation for relation, _ in Classifier(tmp_path / "classifier").classify(TYPED)} == {"synonym"}


def test_failures_say_what_to_change(base, tmp_path):
    with pytest.raises(AnlamError, match="learns from synonyms"):
        train("embedder", base, tmp_path, number_pairs([("alıcı", "satıcı", "antonym")]))
    with pytest.raises(AnlamError, match="lower learning_rate"):
        train("embedder", base, tmp_path, learning_rate=1e30, epochs=0.3)
    with pytest.raises(AnlamError, match="out of memory: halve it"), explaining_memory("halve it"):
        torch.empty(2**58)
