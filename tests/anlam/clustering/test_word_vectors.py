import gzip

import fasttext
import numpy as np
import pytest

from anlam import cluster_vectors
from anlam.clustering.word_vectors import check_model, embed, train_model
from anlam.errors import AnlamError

TOPICS = [["kira", "tahliye", "depozito", "konut", "aidat"], ["hapis", "savcı", "sanık", "beraat", "delil"]]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    random = np.random.default_rng(0)
    texts = (" ".join(random.choice(TOPICS[line % 2], 8)) + " (madde 5)." for line in range(600))
    path = tmp_path_factory.mktemp("vectors") / "new folder" / "model.bin"
    train_model(texts, path, dimension=20)
    return path


def test_words_of_one_topic_cluster_together(model):
    assert cluster_vectors(embed(model, TOPICS[0] + TOPICS[1])).tolist() == [0] * 5 + [1] * 5


def test_training_leaves_only_the_model(model):
    assert list(model.parent.iterdir()) == [model]


def test_one_word_is_enough_to_train_on(tmp_path):
    train_model(["kira"], tmp_path / "model.bin")
    assert np.isfinite(embed(tmp_path / "model.bin", ["kira", "kiracı"])).all()


def test_refuses_to_train_on_no_words(tmp_path):
    with pytest.raises(AnlamError, match="no words"):
        train_model(["", "12 / 5 ..."], tmp_path / "model.bin")
    assert not list(tmp_path.iterdir())


def test_a_term_is_the_plain_mean_of_its_words(model):
    word = fasttext.load_model(str(model)).get_word_vector
    vectors = embed(model, ["kira", "kira\n savcılık  kira", " "])
    assert vectors.dtype == np.float32
    expected = [word("kira"), (2 * word("kira") + word("savcılık")) / 3, np.zeros(20)]
    np.testing.assert_allclose(vectors, expected, atol=1e-6)


def test_no_terms_give_no_rows(model):
    assert embed(model, []).shape == (0, 20)


def test_accepts_a_supervised_model(tmp_path):
    (tmp_path / "train.txt").write_text("__label__a kira konut\n__label__b hapis delil\n")
    trained = fasttext.train_supervised(str(tmp_path / "train.txt"), dim=10, thread=11, verbose=0)
    trained.save_model(str(tmp_path / "model.bin"))
    assert embed(tmp_path / "model.bin", ["kira"]).any()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda whole: b"2 3\nkira 0.1 0.2 0.3\nkonut 0.3 0.2 0.1\n", r"\.vec"),
        (lambda whole: gzip.compress(whole[:1000]), "gunzip"),
        (lambda whole: b"PK\x03\x04" + whole[4:], "not in FastText's format"),
        (lambda whole: b"", "not in FastText's format"),
        (lambda whole: whole[:30], "truncated"),
        (lambda whole: whole[: len(whole) // 2], "truncated"),
        (lambda whole: whole[:-1], "truncated"),
    ],
)
def test_names_what_is_wrong_with_a_file(model, tmp_path, damage, message):
    path = tmp_path / "model.bin"
    path.write_bytes(damage(model.read_bytes()))
    with pytest.raises(AnlamError, match=message):
        check_model(path)
    with pytest.raises(AnlamError, match=message):
        embed(path, ["kira"])


def test_names_a_missing_file(tmp_path):
    with pytest.raises(AnlamError, match=r"absent\.bin: No such file"):
        check_model(tmp_path / "absent.bin")
