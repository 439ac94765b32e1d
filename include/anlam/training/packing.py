"""Short sequences laid end to end in rows, so that no work goes into padding."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

WIDTH = 32  # attention costs little this narrow; a batch with a longer sequence gets a multiple


def pack(sequences: Sequence[Sequence[int]], rows_multiple: int = 1) -> np.ndarray:
    """Three planes: each slot's token, its position, and its sequence. Spare slots belong to one past the last."""
    lengths = np.fromiter(map(len, sequences), np.int64, len(sequences))
    width = _round_up(lengths.max(), WIDTH)
    starts = _starts(lengths.tolist(), width)
    owners = np.repeat(np.arange(len(sequences)), lengths)
    positions = np.arange(len(owners)) - (lengths.cumsum() - lengths)[owners]
    packed = np.zeros((3, _round_up(starts.max() // width + 1, rows_multiple) * width), np.int64)
    packed[2] = len(sequences)
    packed[:, starts[owners] + positions] = np.fromiter(chain.from_iterable(sequences), np.int64), positions, owners
    return packed.reshape(3, -1, width)


def _starts(lengths: list[int], width: int) -> np.ndarray:
    """Fills each row with the longest sequences that still fit."""
    waiting: list[list[int]] = [[] for _ in range(width + 1)]
    for number, length in enumerate(lengths):
        waiting[length].append(number)
    starts, slot, longest = [0] * len(lengths), 0, max(lengths)
    for _ in lengths:
        while not waiting[longest]:
            longest -= 1
        length = min(longest, width - slot % width)
        while length and not waiting[length]:
            length -= 1
        if not length:
            slot, length = _round_up(slot, width), longest
        starts[waiting[length].pop()] = slot
        slot += length
    return np.array(starts)


def _round_up(value: int, multiple: int) -> int:
    return -(-int(value) // multiple) * multiple
