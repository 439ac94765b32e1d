"""Training the embedder: synonyms are drawn together, and antonyms pushed apart."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Dense, Normalize
from torch import Tensor

from anlam.errors import AnlamError
from anlam.training.embedder import prompt_for
from anlam.training.encoder import encode
from anlam.training.loop import Objective, fit
from anlam.training.pairs import SYNONYM
from anlam.training.setup import Contrast, TrainingInput, TrainingSetup, save
from anlam.training.tokens import TermTokens, tokenize
from anlam.training.vocabulary import TunedRows

WHITENING_TERMS = 8192
WHITENING_POWER = 0.25  # halfway: full whitening magnifies noise
WHITENING_FLOOR = 0.05


def train_embedder(given: TrainingInput, folder: Path) -> dict[str, Any]:
    if not (synonyms := len(given.pairs.of(SYNONYM))):
        raise AnlamError("the embedder learns from synonyms, and the pairs have none")
    setup, prompt = TrainingSetup(given, synonyms), prompt_for(given.base)
    tokens = TermTokens(setup.tokenizer, given.pairs.terms, setup.preset.splitting, prompt)
    with _tuning_vocabulary(setup, tokens):
        statistics = fit(setup.model, _objective(setup, tokens), setup.preset, given.checkpoints)
    model = SentenceTransformer(
        modules=[setup.transformer, setup.pooling, *_whitening(setup, prompt), Normalize()],
        prompts={"query": prompt, "document": prompt},
        default_prompt_name="query" if prompt else None,
        device=str(setup.device),
        local_files_only=True,  # or it asks the hub about the base model, by the name of a private folder too
    )
    return save(model, folder, given, setup.preset, statistics)


@contextmanager
def _tuning_vocabulary(setup: TrainingSetup, tokens: TermTokens) -> Iterator[None]:
    if not setup.preset.vocabulary_gain:
        yield
        return
    whole = setup.model.get_input_embeddings()
    setup.model.set_input_embeddings(tuned := TunedRows(whole.weight, tokens.tokens, setup.preset.vocabulary_gain))
    yield
    whole.weight.data = tuned.merged()
    setup.model.set_input_embeddings(whole)


def _objective(setup: TrainingSetup, tokens: TermTokens) -> Objective:
    contrast = Contrast(setup.given.pairs, setup.preset, setup.steps)

    def batch(step: int) -> list[np.ndarray]:
        terms, ignored = contrast.batch(step)
        return [setup.pack(tokens.singles(terms, setup.rng(step))), ignored]

    def loss(packed: Tensor, ignored: Tensor) -> Tensor:
        return contrast.loss(setup.read(packed, ignored.shape[1]), ignored)

    return Objective(setup.steps, batch, loss)


def _whitening(setup: TrainingSetup, prompt: str) -> list[Dense]:
    """Evens out the directions that all terms share, so that no term is everyone's neighbour."""
    terms = setup.given.pairs.terms
    if not setup.preset.whiten or len(terms) < 4 * setup.width:
        return []
    sample = [prompt + term for term in terms[:: len(terms) // WHITENING_TERMS + 1]]
    vectors = encode(setup.model, tokenize(setup.tokenizer, sample, marks=True)).cpu()
    spreads, directions = torch.linalg.eigh(vectors.T.cov())
    weight = (directions * (spreads / spreads.mean() + WHITENING_FLOOR) ** -WHITENING_POWER).T.contiguous()
    bias = -weight @ vectors.mean(0)
    return [Dense(setup.width, setup.width, activation_function=None, init_weight=weight, init_bias=bias)]
