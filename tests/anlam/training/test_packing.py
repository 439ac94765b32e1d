import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from anlam.errors import AnlamError
from anlam.training.encoder import encode, load_base
from anlam.training.packing import pack
from tests.fakes.tiny_model import build_tiny_model


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.lists(st.integers(1, 99), min_size=1, max_size=64), min_size=1, max_size=20), st.integers(1, 8))
def test_each_sequence_lies_whole_in_one_row(sequences, multiple):
    tokens, positions, owners = pack(sequences, multiple)
    assert len(tokens) % multiple == 0
    for number, sequence in enumerate(sequences):
        assert tokens[owners == number].tolist() == sequence
        assert positions[owners == number].tolist() == list(range(len(sequence)))
        assert (owners == number).any(axis=1).sum() == 1


def test_little_is_wasted_on_terms_of_usual_lengths():
    lengths = 2 + np.random.default_rng(0).poisson(4, 400)
    assert lengths.sum() / pack([[1] * length for length in lengths])[0].size > 0.95


@pytest.mark.parametrize("architecture", ["bert", "xlm-roberta", "electra", "mpnet"])
def test_packed_sequences_get_the_vectors_that_they_get_alone(tmp_path, architecture):
    model = load_base(build_tiny_model(tmp_path, architecture)).model
    sequences = [np.random.default_rng(length).integers(4, 200, length).tolist() for length in [*range(1, 20), 50]]
    alone = [model(torch.tensor([tokens], device=model.device)).last_hidden_state.mean(1) for tokens in sequences]
    torch.testing.assert_close(encode(model, sequences, exact=True), torch.cat(alone), atol=1e-4, rtol=0)


def test_a_model_that_would_mix_sequences_up_is_refused(tmp_path):
    with pytest.raises(AnlamError, match="choose an encoder like BERT"):
        load_base(build_tiny_model(tmp_path, "fnet"))


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(AnlamError, match="the folder holds no model"):
        load_base(str(tmp_path))
