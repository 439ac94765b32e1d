"""Exact average linkage on cosine distance, with no distance matrix. docs/clustering.md has the proof."""

from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

from anlam.clustering import chains
from anlam.clustering.forest import CACHED_ROWS, Floats, Forest
from anlam.clustering.rounds import merge_in_rounds
from anlam.clustering.workers import slices, start_workers
from anlam.errors import AnlamError


def cluster_vectors(vectors: ArrayLike, threshold: float = 0.4, max_size: int | None = None) -> NDArray[np.int64]:
    """A label for each row, numbered by first row. Clusters merge while their mean distance is below the threshold.

    A zero vector is a cluster of its own. A cluster larger than `max_size` is split along its own tree.
    """
    if not (isinstance(threshold, Real) and 0 <= threshold <= 2):
        raise AnlamError(f"The threshold is a cosine distance: give a number from 0 to 2, not {threshold!r}.")
    if max_size is not None and not (isinstance(max_size, Integral) and max_size >= 1):
        raise AnlamError(f"The largest cluster size must be a whole number of 1 or more, not {max_size!r}.")
    units = _unit_vectors(_matrix(vectors))
    with start_workers() as workers:
        forest = Forest(units, 1 - float(threshold), workers)
        if forest.cut < 1:  # or rounding would put duplicates at a distance below zero
            _merge_duplicates(forest)
            _merge_the_rest(forest)
    return forest.labels(max_size)


def _matrix(vectors: ArrayLike) -> np.ndarray:
    try:
        matrix = np.asarray(vectors)
    except ValueError as error:
        raise AnlamError("The vectors differ in length: give a matrix with a row for each term.") from error
    if matrix.shape in {(0,), (0, 0)}:
        return np.empty((0, 1))
    if matrix.ndim != 2 or not matrix.shape[1]:
        raise AnlamError(f"The vectors have the shape {matrix.shape}: give a matrix with a row for each term.")
    if matrix.dtype.kind not in "biuf":
        raise AnlamError(f"The vectors must hold real numbers, not {matrix.dtype}.")
    return matrix


def _unit_vectors(matrix: np.ndarray) -> Floats:
    units = np.empty(matrix.shape)
    for part in slices(len(units), CACHED_ROWS):
        rows = units[part]
        rows[:] = matrix[part]
        largest = np.abs(rows).max(axis=1)
        if not np.isfinite(largest).all():
            row = part.start + np.isfinite(largest).argmin()
            raise AnlamError(f"Row {row} of the vectors holds NaN or infinity: remove it or compute it again.")
        rows /= np.where(largest, largest, 1)[:, None]  # so that squares neither overflow nor vanish
        rows /= np.sqrt(np.where(largest, np.vecdot(rows, rows), 1))[:, None]
    return units


def _merge_duplicates(forest: Forest) -> None:
    """Sorts equal rows together, then merges them two by two so that a split gives even parts."""
    rows = np.flatnonzero(forest.live)
    rows = rows[np.argsort(forest.positions[rows], kind="stable")]
    repeats = np.zeros(len(rows), bool)
    suspects = np.flatnonzero(np.diff(forest.positions[rows]) == 0) + 1
    for part in slices(len(suspects), CACHED_ROWS):
        places = suspects[part]
        repeats[places] = (forest.means[rows[places]] == forest.means[rows[places - 1]]).all(axis=1)
    places = np.arange(len(rows))
    ranks = places - np.maximum.accumulate(np.where(repeats, 0, places))
    for level in range(int(ranks.max(initial=0)).bit_length()):
        absorbed = np.flatnonzero(ranks % (2 << level) == 1 << level)
        forest.merge_pairs(rows[absorbed - (1 << level)], rows[absorbed])


def _merge_the_rest(forest: Forest) -> None:
    while live := forest.live_count():
        if live > chains.FRONT:
            merge_in_rounds(forest)
        # The next screening waits until it is cheaper than this one, and until fronts stop settling half their members.
        pace = forest.live_count() if forest.live_count() > 0.85 * live else 0
        while (left := forest.live_count()) and (left > 0.85 * live or left < pace):
            chains.merge_front(forest)
            pace -= chains.FRONT // 2
