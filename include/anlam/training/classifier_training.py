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
from anlam.training.loop import Objective, fit
from anlam.training.pairs import LABELS, NONE, SYNONYM, Pairs
from anlam.training.setup import Contrast, TrainingInput, TrainingSetup
from anlam.training.tokens import TermTokens, symmetric_template

CALIBRATION_PAIRS = 400  # of each relation, at most
CALIBRATION_COST = 0.1  # the share of a relation's pairs that training may lose to them
LEAST_TO_CALIBRATE = 5  # pairs of a relation
PRIOR = (0.3, 0.18, 0.3, 0.22)  # the mix of LABELS for which a confidence is the chance of being right
NEVER = -1e4


def train_classifier(given: TrainingInput, folder: Path) -> dict[str, Any]:
    if not (given.pairs.labels != NONE).any():
        raise AnlamError("the classifier learns from related pairs, and there are none")
    rng = np.random.default_rng(given.preset.seed)
    setup = TrainingSetup(given, len(given.pairs))
    trained_on, unseen = given.pairs.hold_out(CALIBRATION_PAIRS, CALIBRATION_COST, rng)
    count = setup.steps * setup.preset.batch_size
    examples = labelled_examples(trained_on, count, setup.preset, given.negate, rng)
    model = _cross_encoder(setup)
    statistics = fit(model, _objective(setup, model[-1].linear, trained_on, examples), setup.preset, given.checkpoints)
    _calibrate(model, unseen.with_random_negatives(len(unseen), rng), np.unique(examples.labels))
    return setup.save(model, folder, statistics, calibration_pairs=len(unseen))


def _cross_encoder(setup: TrainingSetup) -> CrossEncoder:
    transformer = setup.transformer
    setup.tokenizer.chat_template = symmetric_template(setup.given.rules)
    transformer.modality_config["message"] = transformer.modality_config["text"] | {"format": "flat"}
    transformer.config.id2label = dict(enumerate(LABELS))
    transformer.config.label2id = {label: number for number, label in enumerate(LABELS)}
    head = Dense(setup.width, len(LABELS), activation_function=None, module_output_name="scores")
    return CrossEncoder(modules=[transformer, setup.pooling, head], device=str(setup.device), local_files_only=True)


def _objective(setup: TrainingSetup, head: torch.nn.Linear, trained_on: Pairs, examples: Pairs) -> Objective:
    preset, size = setup.preset, setup.preset.batch_size
    tokens = TermTokens(setup.tokenizer, examples.terms, preset.splitting)
    contrast = Contrast(trained_on, preset, setup.steps) if preset.contrast and len(trained_on.of(SYNONYM)) else None

    def batch(step: int) -> list[np.ndarray]:
        rows, rng = slice(step * size, (step + 1) * size), setup.rng(step)
        terms, ignored = contrast.batch(step) if contrast else ([], np.zeros((0, 0), bool))
        sequences = tokens.pairs(examples.ends[rows].tolist(), rng) + tokens.singles(terms, rng)
        return [setup.pack(sequences), examples.labels[rows], ignored]

    def loss(packed: Tensor, labels: Tensor, ignored: Tensor) -> Tensor:
        vectors = setup.read(packed, size + ignored.shape[1])
        naming = functional.cross_entropy(head(vectors[:size]), labels)
        return naming + contrast.loss(vectors[size:], ignored) if contrast else naming

    return Objective(setup.steps, batch, loss)


def _calibrate(model: CrossEncoder, unseen: Pairs, trained_on: np.ndarray) -> None:
    """A model is too sure of terms that it never saw. The correction goes into its last layer, for every caller."""
    never = torch.where(torch.from_numpy(np.isin(range(len(LABELS)), trained_on)), 0, NEVER)
    is_common = np.bincount(unseen.labels, minlength=len(LABELS)) >= LEAST_TO_CALIBRATE
    unseen = unseen.where(np.isin(unseen.labels, trained_on) & is_common[unseen.labels])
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

    def loss() -> Tensor:
        optimizer.zero_grad()
        scores = (logits * values[0].exp() + values[1:]).masked_fill(counts == 0, NEVER)
        total = functional.cross_entropy(scores, labels, weights, reduction="sum") + values.square().sum()
        total.backward()
        return total

    optimizer.step(loss)
    return values[0].exp().item(), values[1:].detach()
