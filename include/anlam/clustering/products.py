"""Dot products of blocks of vectors no longer than 1, in three precisions, each with a bound on its error."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from anlam.clustering.forest import Floats

LEFT_STEPS, RIGHT_STEPS = 127, 64
"""Without VNNI, a processor adds two products in 16 bits: 2 * (128 + 127) * 64 fits, and any more would not."""
WIDEST = 2**31 // (255 * RIGHT_STEPS)  # for a sum to fit in 32 bits


def product_error(dimension: int, precision: type[np.floating]) -> float:
    """The most that a dot product is off by, in any order of summation."""
    return 0.55 * (dimension + 8) * float(np.finfo(precision).eps)


class FloatBlock:
    def __init__(self, vectors: Floats, precision: type[np.floating]) -> None:
        self.vectors, self.precision = vectors.astype(precision, copy=False), precision
        self.errors = (product_error(vectors.shape[1], precision), 0.0)
        """What it adds to a product's error as the left side, and as the right."""

    def times(self, other: Self) -> Floats:
        return self.vectors @ other.vectors.T


class Int8Block:
    """Rounding moves x by e and y by f. That moves their product by at most |e||y| + |x + e||f|."""

    precision = np.float32

    def __init__(self, vectors: Floats) -> None:
        rounding = product_error(vectors.shape[1], np.float32)
        rows = vectors.astype(np.float32)
        largest = np.abs(rows).max(axis=1, initial=1e-20)
        self.step, self.steps = np.asarray(largest.max() / LEFT_STEPS), largest / RIGHT_STEPS
        (left, moved_left), (right, moved_right) = _rounded(rows, self.step), _rounded(rows, self.steps[:, None])
        self.left, self.right = left.view(np.uint8) ^ 128, right.T.copy()
        self.errors = (moved_left + rounding, moved_right + rounding)

    def times(self, other: Self) -> Floats:
        inputs = {"left": self.left, "right": other.right, "left_step": self.step, "right_steps": other.steps}
        return _int8_product().run(None, inputs)[0]


def _rounded(rows: Floats, steps: Floats) -> tuple[np.ndarray, float]:
    """In whole steps, and the furthest that a row has moved."""
    whole = np.rint(rows / steps)
    moves = whole * steps - rows
    return whole.astype(np.int8), float(np.vecdot(moves, moves).max()) ** 0.5


@cache
def _int8_product() -> Any:
    """numpy has none that is fast, and torch takes longer to import than 20,000 terms take to cluster."""
    from onnxruntime import InferenceSession, SessionOptions

    options = SessionOptions()
    options.intra_op_num_threads = 1
    return InferenceSession(Path(__file__).with_name("int8_product.onnx"), options, ["CPUExecutionProvider"])


Block = FloatBlock | Int8Block


def error_of(blocks: Sequence[Block]) -> float:
    """Of any product of two of them."""
    left, right = np.max([block.errors for block in blocks], axis=0)
    return float(left + (1 + left) * right)
