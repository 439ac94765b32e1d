from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from anlam.errors import AnlamError
from anlam.language import known_languages
from anlam.training.examples import labelled_examples, near_pairs
from anlam.training.pairs import ANTONYM, LABELS, NONE, number_pairs, number_records
from anlam.training.presets import KINDS, PRESETS, load_language_models
from anlam.training.scoring import calibration_error, macro_f1, synonym_ranks
from anlam.training.setup import Contrast, TrainingInput

PAIRS = number_pairs(
    [
        ("kanun", "yasa", "synonym"),
        ("kanun", "mevzuat", "synonym"),
        ("geçerli", "muteber", "synonym"),
        ("batıl", "geçerli", "antonym"),
        ("kanun", "tüzük", "co-hyponym"),
    ]
)


def random_pairs(seed, terms=400, count=600):
    random = np.random.default_rng(seed)
    rows = zip(*random.integers(terms, size=(2, count)).astype(str), random.choice(LABELS[:NONE], count), strict=True)
    return number_pairs(rows)


def test_repeats_self_pairs_and_contradictions_are_not_learnt():
    rows = [("a", "B", "Synonym "), ("b", "a", "synonym"), ("c", "C", "synonym"), ("e", "f", "co_hyponym")]
    rows += [("c", "d", "synonym"), ("d", "c", "antonym"), ("c", "d", "synonym")]
    pairs = number_records([dict(zip(["term1", "term2", "relation"], row, strict=True)) for row in rows], str.lower)
    assert (pairs.spelt(), pairs.labels.tolist()) == ([("a", "b"), ("e", "f")], [0, 2])


def test_an_unknown_relation_is_named():
    with pytest.raises(AnlamError, match="pair 2 has the relation 'hypernym'"):
        number_pairs([("a", "b", "synonym"), ("a", "c", "hypernym")])


@pytest.mark.parametrize("seed", range(5))
def test_held_out_terms_are_unseen_and_cost_no_more_than_allowed(seed):
    pairs = random_pairs(seed)
    trained_on, held = pairs.hold_out(100, 0.3, np.random.default_rng(seed))
    assert len(held) and set(trained_on.terms).isdisjoint(held.terms)
    assert (np.bincount(trained_on.labels) >= 0.7 * np.bincount(pairs.labels)).all()


@pytest.mark.parametrize("seed", range(5))
def test_no_example_goes_against_a_given_label(seed):
    pairs, preset = random_pairs(seed, terms=40), PRESETS["full"]["classifier"]
    given = dict(zip(map(frozenset, pairs.spelt()), pairs.labels, strict=True))
    examples = labelled_examples(pairs, 2000, preset, lambda key: key[::-1], np.random.default_rng(seed))
    assert set(examples.labels) == {0, 1, 2, NONE}
    for pair, label in zip(map(frozenset, examples.spelt()), examples.labels, strict=True):
        assert given.get(pair, label if len(pair) == 2 else 0) == label


def test_antonyms_follow_from_synonyms_and_from_negation():
    preset, negate = PRESETS["full"]["classifier"], load_language_models("tr").negate
    examples = labelled_examples(PAIRS, 2000, preset, negate, np.random.default_rng(0))
    antonyms = {tuple(sorted(pair)) for pair in examples.where(examples.labels == ANTONYM).spelt()}
    assert antonyms == {("batıl", "geçerli"), ("batıl", "muteber"), ("geçerli", "geçersiz"), ("geçersiz", "muteber")}


def test_near_pairs_have_no_label_and_no_synonym_in_common():
    near = near_pairs(PAIRS, np.eye(len(PAIRS.terms)), np.random.default_rng(0))
    found = {frozenset(PAIRS.terms[term] for term in ends) for ends in near}
    every = set(map(frozenset, combinations(PAIRS.terms, 2)))
    assert every - found == {*map(frozenset, PAIRS.spelt()), frozenset({"yasa", "mevzuat"})}


def test_a_refused_pair_is_a_negative_for_both_models():
    pairs = number_pairs([("kanun", "yasa", "synonym"), ("kanun", "hukuk", "unrelated"), ("çek", "bono", "antonym")])
    examples = labelled_examples(pairs, 2000, PRESETS["cpu"]["classifier"], lambda key: None, np.random.default_rng(0))
    assert {"hukuk", "kanun"} in map(set, examples.where(examples.labels == NONE).spelt())
    numbers, _ = Contrast(pairs, replace(PRESETS["full"]["embedder"], batch_size=8), steps=1).batch(0)
    assert pairs.terms.index("hukuk") in numbers


def test_no_rule_makes_up_a_held_out_term():
    given = TrainingInput(
        "", PAIRS, PRESETS["full"]["classifier"], load_language_models("tr"), is_held_out="geçersiz".__eq__
    )
    assert [given.negate(key) for key in ("geçerli", "yetkili", "kanun")] == [None, "yetkisiz", None]


def test_an_antonym_is_a_negative_and_a_known_synonym_never_is():
    preset = replace(PRESETS["full"]["embedder"], batch_size=3, negatives=(1 / 3, 0, 0))
    numbers, ignored = Contrast(PAIRS, preset, steps=1).batch(0)
    terms = [PAIRS.terms[number] for number in numbers]
    negatives = {
        anchor: {term for at, term in enumerate(terms) if not ignored[row, at] and at != row ^ 1}
        for row, anchor in enumerate(terms[:6])
    }
    assert negatives["kanun"] == {"geçerli", "muteber", "batıl"}
    assert negatives["geçerli"] == {"kanun", "yasa", "mevzuat", "batıl"}


def test_the_rate_falls_for_a_wide_model_unless_it_is_given():
    preset = PRESETS["full"]["classifier"]
    assert preset.fitted(10**6, width=384).learning_rate == preset.learning_rate
    assert 3e-5 < preset.fitted(10**6, width=1024).learning_rate < 5e-5
    assert preset.changed(learning_rate=1e-3).fitted(10, width=1024).learning_rate == 1e-3
    assert PRESETS["paper"]["classifier"].fitted(10**6, width=1024).learning_rate == 3e-5


@pytest.mark.parametrize("language", known_languages())
def test_every_language_names_its_models(language):
    rules = load_language_models(language)
    assert rules.small and all(rules.candidates[kind] for kind in KINDS)


def test_macro_f1_counts_unrelated_as_a_wrong_answer_and_not_as_a_class():
    assert macro_f1(np.array([0, 0, 1, 1]), np.array([0, 3, 1, 1])) == pytest.approx((2 / 3 + 1) / 2)


def test_calibration_error_is_the_gap_between_confidence_and_accuracy():
    assert calibration_error(np.array([0, 0, 0, 1]), np.array([[0.95, 0.05]] * 4)) == pytest.approx(0.2)


def test_a_term_is_not_its_own_neighbour_and_a_tie_is_no_hit():
    pairs = number_pairs([("a", "b", "synonym"), ("c", "d", "antonym")])
    assert synonym_ranks(pairs, np.array([[1, 0], [0.8, 0.6], [0.6, 0.8], [-1, 0]])) == {0: 1, 1: 2}
    assert synonym_ranks(pairs, np.ones((4, 2))) == {0: 3, 1: 3}
