"""The training loop of both models."""

import logging
import math
import sys
import time
from collections.abc import Callable
from pathlib import Path
from pickle import UnpicklingError
from tempfile import TemporaryDirectory
from typing import NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor, nn

from anlam.errors import AnlamError
from anlam.progress import with_progress
from anlam.training.hardware import explaining_memory, has_bf16
from anlam.training.presets import Preset
from anlam.training.replay import Replayed

log = logging.getLogger(__name__)

WARM_UP = 0.1
WEIGHT_DECAY = 0.01
MAX_GRADIENT_NORM = 1.0
SECONDS_BETWEEN_REPORTS = 20


class Checkpoints(Protocol):
    seconds_between: float

    def latest(self) -> Path | None: ...

    def keep(self, file: Path) -> None: ...


class Objective(NamedTuple):
    steps: int
    batch: Callable[[int], list[np.ndarray]]
    """The same step always gives the same batch."""
    loss: Callable[..., Tensor]
    """Of a batch's arrays, as tensors. It may not wait for a value from the device."""


class TrainingStatistics(NamedTuple):
    steps: int
    resumed_at: int
    seconds: float
    loss: float
    device: str


class Trainer:
    def __init__(self, model: nn.Module, loss: Callable[..., Tensor]) -> None:
        self.weights = [weight for weight in model.parameters() if weight.requires_grad]
        self.loss, self.device = loss, self.weights[0].device
        self.rate, self.mean_loss = torch.zeros((), device=self.device), torch.zeros((), device=self.device)
        self.optimizer = torch.optim.AdamW(
            self.weights, self.rate, weight_decay=WEIGHT_DECAY, fused=True, capturable=self.device.type == "cuda"
        )

    def learn(self, *batch: Tensor) -> None:
        loss = self.loss(*batch)
        loss.backward()
        nn.utils.clip_grad_norm_(self.weights, MAX_GRADIENT_NORM, foreach=True)
        self.optimizer.step()
        self.optimizer.zero_grad()
        self.mean_loss.copy_(torch.where(self.mean_loss == 0, loss, self.mean_loss.lerp(loss, 0.05)).detach())

    def checked_loss(self) -> float:
        if not math.isfinite(loss := self.mean_loss.item()):
            raise AnlamError("training diverged: give a lower learning_rate")
        return loss

    def save(self, checkpoints: Checkpoints, step: int) -> None:
        state = {"step": step, "loss": self.checked_loss(), "moments": self.optimizer.state_dict()["state"]}
        with TemporaryDirectory() as scratch:
            torch.save(state | {"weights": self.weights}, Path(scratch, "checkpoint.pt"))
            checkpoints.keep(Path(scratch, "checkpoint.pt"))

    @torch.no_grad()
    def restore(self, file: Path) -> int:
        """Returns the steps that are done."""
        try:
            saved = torch.load(file, map_location="cpu", weights_only=True)
        except (EOFError, OSError, RuntimeError, UnpicklingError):
            log.warning("The checkpoint is damaged: training starts again")
            return 0
        for weight, value in zip(self.weights, saved["weights"], strict=True):
            weight.copy_(value)
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": saved["moments"]})
        self.optimizer.param_groups[0]["lr"] = self.rate  # loading left a copy of it there
        self.mean_loss.fill_(saved["loss"])
        log.info("Resuming after step %s", f"{saved['step']:,}")
        return saved["step"]


def fit(model: nn.Module, objective: Objective, preset: Preset, checkpoints: Checkpoints | None) -> TrainingStatistics:
    learner = Trainer(model.train(preset.dropout), objective.loss)
    device = f"{learner.device.type}, {'bf16' if has_bf16(learner.device) else 'float32'}"
    log.info("Training for %s steps of %s pairs (%s)", f"{objective.steps:,}", preset.batch_size, device)
    with explaining_memory(f"give a batch_size below {preset.batch_size}, or a smaller model"):
        latest = checkpoints.latest() if checkpoints else None
        first, started = learner.restore(latest) if latest else 0, time.monotonic()
        _run(learner, objective, preset, first, checkpoints)
    model.eval()
    return TrainingStatistics(
        objective.steps, first, loss=learner.checked_loss(), seconds=time.monotonic() - started, device=device
    )


def _run(learner: Trainer, objective: Objective, preset: Preset, first: int, checkpoints: Checkpoints | None) -> None:
    learn = Replayed(learner.learn) if learner.device.type == "cuda" else learner.learn
    started = reported = saved = time.monotonic()
    for done in with_progress(range(first + 1, objective.steps + 1), "Training"):
        torch.manual_seed(preset.seed + done)
        learner.rate.fill_(preset.learning_rate * _schedule((done - 0.5) / objective.steps))
        learn(*map(torch.from_numpy, objective.batch(done - 1)))
        if (now := time.monotonic()) - reported >= SECONDS_BETWEEN_REPORTS and not sys.stderr.isatty():
            minutes, reported = (now - started) / (done - first) * (objective.steps - done) / 60, now
            log.info("Step %s of %s: loss %.3f, %.1f min to go", done, objective.steps, learner.checked_loss(), minutes)
        if checkpoints and now - saved >= checkpoints.seconds_between and done < objective.steps:
            learner.save(checkpoints, done)
            saved = time.monotonic()


def _schedule(progress: float) -> float:
    if progress < WARM_UP:
        return progress / WARM_UP
    return (1 + math.cos(math.pi * (progress - WARM_UP) / (1 - WARM_UP))) / 2
