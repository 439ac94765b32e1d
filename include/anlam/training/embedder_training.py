"""Training the embedder: synonyms are drawn together, and antonyms pushed apart."""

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
from anlam.training.loop import Lesson, fit
from anlam.training.pairs import SYNONYM
from anlam.training.student import Contrast, Job, Student
from anlam.training.tokens import TermTokens, tokenize

WHITENING_TERMS = 8192
WHITENING_POWER = 0.25  # halfway: full whitening magnifies noise
WHITENING_FLOOR = 0.05


def train_embedder(job: Job, folder: Path) -> dict[str, Any]:
    if not (synonyms := len(job.pairs.of(SYNONYM))):
        raise AnlamError("the embedder learns from synonyms, and the pairs have none")
    student, prompt = Student(job, synonyms), prompt_for(job.base)
    effort = fit(student.model, _lesson(student, prompt), student.preset, job.checkpoints)
    model = SentenceTransformer(
        modules=[student.transformer, student.pooling, *_whitening(student, prompt), Normalize()],
        prompts={"query": prompt, "document": prompt},
        default_prompt_name="query" if prompt else None,
        device=str(student.device),
        local_files_only=True,  # or it asks the hub about the base model, by the name of a private folder too
    )
    return student.save(model, folder, effort)


def _lesson(student: Student, prompt: str) -> Lesson:
    pairs, preset = student.job.pairs, student.preset
    tokens = TermTokens(student.tokenizer, pairs.terms, preset.splitting, prompt)
    contrast = Contrast(pairs, preset, student.steps)

    def batch(step: int) -> list[np.ndarray]:
        terms, ignored = contrast.batch(step)
        return [student.pack(tokens.singles(terms, student.chance(step))), ignored]

    def loss(packed: Tensor, ignored: Tensor) -> Tensor:
        return contrast.loss(student.read(packed, ignored.shape[1]), ignored)

    return Lesson(student.steps, batch, loss)


def _whitening(student: Student, prompt: str) -> list[Dense]:
    """Evens out the directions that all terms share, so that no term is everyone's neighbour."""
    terms = student.job.pairs.terms
    if not student.preset.whiten or len(terms) < 4 * student.width:
        return []
    sample = [prompt + term for term in terms[:: len(terms) // WHITENING_TERMS + 1]]
    vectors = encode(student.model, tokenize(student.tokenizer, sample, marks=True)).cpu()
    spreads, directions = torch.linalg.eigh(vectors.T.cov())
    weight = (directions * (spreads / spreads.mean() + WHITENING_FLOOR) ** -WHITENING_POWER).T.contiguous()
    bias = -weight @ vectors.mean(0)
    return [Dense(student.width, student.width, activation_function=None, init_weight=weight, init_bias=bias)]
