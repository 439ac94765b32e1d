"""Training the classifier: one model reads both terms, and names their relation or the lack of one."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from sentence_transformers import CrossEncoder
from sentence_transformers.base.modules import Dense
from torch import Tensor
from torch.nn import functional

from anlam.errors import AnlamError
from anlam.training.classifier import pair_logits, pair_texts
from anlam.training.examples import labelled_examples
from anlam.training.loop import Lesson, fit
from anlam.training.pairs import LABELS, NONE, SYNONYM, Pairs
from anlam.training.student import Contrast, Job, Student
from anlam.training.tokens import TermTokens, symmetric_template

CALIBRATION_PAIRS = 400  # of each relation, at most
CALIBRATION_COST = 0.1  # the share of a relation's pairs that training may lose to them
LEAST_TO_CALIBRATE = 5  # pairs of a relation
PRIOR = (0.3, 0.18, 0.3, 0.22)  # the mix of LABELS for which a confidence is the chance of being right
NEVER = -1e4


def train_classifier(job: Job, folder: Path) -> dict[str, Any]:
    if not (job.pairs.labels != NONE).any():
        raise AnlamError("the classifier learns from related pairs, and there are none")
    random = np.random.default_rng(job.preset.seed)
    student = Student(job, len(job.pairs))
    taught, unseen = job.pairs.hold_out(CALIBRATION_PAIRS, CALIBRATION_COST, random)
    count = student.steps * student.preset.batch_size
    examples = labelled_examples(taught, count, student.preset, job.negate, random)
    model = _cross_encoder(student)
    effort = fit(model, _lesson(student, model[-1].linear, taught, examples), student.preset, job.checkpoints)
    _calibrate(model, unseen.with_strangers(len(unseen), random), np.unique(examples.labels))
    return student.save(model, folder, effort, calibration_pairs=len(unseen))


def _cross_encoder(student: Student) -> CrossEncoder:
    transformer = student.transformer
    student.tokenizer.chat_template = symmetric_template(student.job.profile)
    transformer.modality_config["message"] = transformer.modality_config["text"] | {"format": "flat"}
    transformer.config.id2label = dict(enumerate(LABELS))
    transformer.config.label2id = {label: number for number, label in enumerate(LABELS)}
    head = Dense(student.width, len(LABELS), activation_function=None, module_output_name="scores")
    return CrossEncoder(modules=[transformer, student.pooling, head], device=str(student.device), local_files_only=True)


def _lesson(student: Student, head: torch.nn.Linear, taught: Pairs, examples: Pairs) -> Lesson:
    preset, size = student.preset, student.preset.batch_size
    tokens = TermTokens(student.tokenizer, examples.terms, preset.splitting)
    contrast = Contrast(taught, preset, student.steps) if preset.contrast and len(taught.of(SYNONYM)) else None

    def batch(step: int) -> list[np.ndarray]:
        rows, chance = slice(step * size, (step + 1) * size), student.chance(step)
        terms, ignored = contrast.batch(step) if contrast else ([], np.zeros((0, 0), bool))
        sequences = tokens.pairs(examples.ends[rows].tolist(), chance) + tokens.singles(terms, chance)
        return [student.pack(sequences), examples.labels[rows], ignored]

    def loss(packed: Tensor, labels: Tensor, ignored: Tensor) -> Tensor:
        vectors = student.read(packed, size + ignored.shape[1])
        naming = functional.cross_entropy(head(vectors[:size]), labels)
        return naming + contrast.loss(vectors[size:], ignored) if contrast else naming

    return Lesson(student.steps, batch, loss)


def _calibrate(model: CrossEncoder, unseen: Pairs, taught: np.ndarray) -> None:
    """A model is too sure of terms that it never saw. The correction goes into its last layer, for every caller."""
    never = torch.where(torch.from_numpy(np.isin(range(len(LABELS)), taught)), 0, NEVER)
    is_common = np.bincount(unseen.labels, minlength=len(LABELS)) >= LEAST_TO_CALIBRATE
    unseen = unseen.where(np.isin(unseen.labels, taught) & is_common[unseen.labels])
    logits = pair_logits(model, pair_texts(model, unseen.spelt()))
    scale, shift = fit_calibration(logits, torch.from_numpy(unseen.labels).long())
    head = model[-1].linear
    with torch.no_grad():
        head.weight.mul_(scale)
        head.bias.mul_(scale).add_((shift + never).to(head.bias.device))


def fit_calibration(logits: Tensor, labels: Tensor) -> tuple[float, Tensor]:
    """One scale for all logits and a shift for each. Few pairs move them little, and a label with none is not moved."""
    counts = labels.bincount(minlength=len(LABELS))
    weights = torch.tensor(PRIOR) / counts.clamp(min=1) * len(labels)
    values = torch.zeros(1 + len(LABELS), requires_grad=True)
    optimizer = torch.optim.LBFGS([values], max_iter=100, line_search_fn="strong_wolfe")

    def misfit() -> Tensor:
        optimizer.zero_grad()
        scores = (logits * values[0].exp() + values[1:]).masked_fill(counts == 0, NEVER)
        total = functional.cross_entropy(scores, labels, weights, reduction="sum") + values.square().sum()
        total.backward()
        return total

    optimizer.step(misfit)
    return values[0].exp().item(), values[1:].detach()
