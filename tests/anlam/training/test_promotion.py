import numpy as np
import pytest

from anlam.records.scores import Decision, Score
from anlam.settings.training import Training
from anlam.stages.models.evaluate import objections_to
from anlam.training.baselines import answers_by_similarity, by_spelling, least_gain
from anlam.training.pairs import number_pairs

SOUND = Decision(size=900, score=0.6, baselines={"x": 0.3}, gains={"x": 0.2}, acted_on=Score(size=50, score=0.9))


@pytest.mark.parametrize(
    ("changes", "scores", "objection"),
    [
        ({}, (None, None), None),
        ({}, (0.6, 0.6), None),
        ({}, (0.7, 0.6), "the current one has 0.700"),
        ({"gains": {"x": -0.01}}, (None, None), "does not clearly beat x"),
        ({"acted_on": Score(size=50, score=0.5)}, (None, None), "50% of its 50"),
        ({"acted_on": Score(size=3, score=1)}, (None, None), "of its 3"),
    ],
)
def test_what_keeps_a_model_from_promotion(changes, scores, objection):
    found = objections_to(SOUND.model_copy(update=changes), Training(), *scores)
    assert [objection in each for each in found] == [True] * bool(objection)


@pytest.mark.parametrize(("size", "is_clear"), [(20, False), (2000, True)])
def test_a_gain_is_clear_only_on_enough_items(size, is_clear):
    own, baseline = np.arange(size) % 20 < 11, np.arange(size) % 20 >= 11
    assert (least_gain(lambda draw: own[draw].mean(), lambda draw: baseline[draw].mean(), size) > 0) == is_clear


def test_spelling_alone_is_no_straw_man():
    words = ["kiracı", "tanık", "haciz", "ipotek"]
    rows = [(word, f"{word}lık", "synonym") for word in words] + [(word, "vergi", "unrelated") for word in words]
    pairs = number_pairs(rows)
    assert answers_by_similarity(by_spelling, pairs).tolist() == pairs.labels.tolist()
