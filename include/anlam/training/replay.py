"""A training step as a CUDA graph. With sequences this short, launching the kernels takes longer than running them."""

from collections.abc import Callable

import torch
from torch import Tensor

Shapes = tuple[torch.Size, ...]

# Packed batches are rounded up to this many rows, which leaves only a few shapes to record.
ROWS_MULTIPLE = {"cpu": 1, "cuda": 8}


class Replayed:
    """Runs a step as it is on the first batch of each shape, records it on the second, and replays it from then on."""

    def __init__(self, step: Callable[..., None]) -> None:
        self.step = step
        self.inputs: dict[Shapes, list[Tensor]] = {}
        self.graphs: dict[Shapes, torch.cuda.CUDAGraph] = {}
        self.memory = torch.cuda.graph_pool_handle()

    def __call__(self, *batch: Tensor) -> None:
        shapes = tuple(tensor.shape for tensor in batch)
        if shapes not in self.inputs:
            self.inputs[shapes] = [tensor.cuda() for tensor in batch]
            self.step(*self.inputs[shapes])
            return
        for recorded, tensor in zip(self.inputs[shapes], batch, strict=True):
            recorded.copy_(tensor)
        if shapes not in self.graphs:
            self.graphs[shapes] = torch.cuda.CUDAGraph()
            with torch.cuda.graph(self.graphs[shapes], pool=self.memory):
                self.step(*self.inputs[shapes])
        self.graphs[shapes].replay()
