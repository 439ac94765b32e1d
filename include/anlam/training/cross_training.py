"""Training a cross-encoder: one model reads both terms, and names their relation or the lack of one."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from sentence_transformers import CrossEncoder
from sentence_transformers.base.modules import Dense
from torch import Tensor
from torch.nn import functional

from anlam.training.calibration import Calibration, calibrate
from anlam.training.classifier import pair_logits, pair_texts
from anlam.training.examples import labelled_examples
from anlam.training.loop import Objective, fit
from anlam.training.pairs import LABEL_NAMES, LABELS, SYNONYM, Pairs
from anlam.training.setup import Contrast, TrainingInput, TrainingSetup, save
from anlam.training.tokens import TermTokens, symmetric_template


def train_cross_encoder(given: TrainingInput, folder: Path) -> dict[str, Any]:
    setup, rng = TrainingSetup(given, len(given.pairs)), np.random.default_rng(given.preset.seed)
    examples = labelled_examples(given.pairs, setup.steps * setup.preset.batch_size, setup.preset, given.negate, rng)
    model = _cross_encoder(setup)
    statistics = fit(model, _objective(setup, model[-1].linear, examples), setup.preset, given.checkpoints)
    if given.tuned:
        calibration = Calibration(**given.tuned["calibration"])
    else:
        calibration = calibrate(lambda pairs: pair_logits(model, pair_texts(model, pairs)), given)
    calibration.apply(model[-1].linear, examples.labels)
    return save(model, folder, given, setup.preset, statistics, calibration=calibration._asdict())


def _cross_encoder(setup: TrainingSetup) -> CrossEncoder:
    transformer = setup.transformer
    setup.tokenizer.chat_template = symmetric_template(setup.given.rules)
    transformer.modality_config["message"] = transformer.modality_config["text"] | {"format": "flat"}
    transformer.config.update(LABEL_NAMES)
    head = Dense(setup.width, len(LABELS), activation_function=None, module_output_name="scores")
    return CrossEncoder(modules=[transformer, setup.pooling, head], device=str(setup.device), local_files_only=True)


def _objective(setup: TrainingSetup, head: torch.nn.Linear, examples: Pairs) -> Objective:
    pairs, preset, size = setup.given.pairs, setup.preset, setup.preset.batch_size
    tokens = TermTokens(setup.tokenizer, examples.terms, preset.splitting)
    contrast = Contrast(pairs, preset, setup.steps) if preset.contrast and len(pairs.of(SYNONYM)) else None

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
