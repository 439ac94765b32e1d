"""A model is too sure of terms that it never saw. The correction goes into its last layer, for every caller."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from anlam.training.pairs import LABELS
from anlam.training.presets import BALANCE
from anlam.training.setup import TrainingInput

LEAST_TO_CALIBRATE = 5  # pairs of a relation
NEVER = -1e4


class Calibration(NamedTuple):
    scale: float
    shifts: list[float]
    loss: float
    """What is left, on the pairs that it was fitted to."""

    @torch.no_grad()
    def apply(self, layer: nn.Linear, taught: np.ndarray) -> None:
        """A label that was not taught is never given."""
        shifts = np.where(np.isin(range(len(LABELS)), taught), self.shifts, NEVER)
        layer.weight.mul_(self.scale)
        layer.bias.mul_(self.scale).add_(torch.from_numpy(shifts).to(layer.bias))


def calibrate(logits_of: Callable[[list[tuple[str, str]]], Tensor], given: TrainingInput) -> Calibration:
    """On the unseen pairs and as many random ones, but on no relation that is too rare or was not taught."""
    prior = given.pairs.mix(BALANCE, given.preset.prior)
    unseen = given.unseen.with_random_negatives(len(given.unseen), np.random.default_rng(0))
    is_common = np.bincount(unseen.labels, minlength=len(LABELS)) >= LEAST_TO_CALIBRATE
    unseen = unseen.where((is_common & (prior > 0))[unseen.labels])
    return fit_calibration(logits_of(unseen.spelt()), unseen.labels, prior)


def fit_calibration(logits: Tensor, answers: np.ndarray, prior: np.ndarray) -> Calibration:
    """One scale for all logits and a shift for each. Few pairs move them little, and a label with none is not moved."""
    labels = torch.from_numpy(answers).long()
    counts = labels.bincount(minlength=len(LABELS))
    weights = torch.from_numpy(prior).float() / counts.clamp(min=1) * len(labels)
    values = torch.zeros(1 + len(LABELS), requires_grad=True)
    optimizer = torch.optim.LBFGS([values], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        scores = (logits * values[0].exp() + values[1:]).masked_fill(counts == 0, NEVER)
        total = functional.cross_entropy(scores, labels, weights, reduction="sum") + values.square().sum()
        total.backward()
        return total

    optimizer.step(loss)
    return Calibration(values[0].exp().item(), values[1:].tolist(), loss().item() / max(len(labels), 1))
