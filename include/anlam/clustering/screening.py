"""Each vector's most similar others, from half of one all-pairs product."""

import logging

import numpy as np

from anlam.clustering.forest import Floats, Forest, Ids
from anlam.clustering.workers import slices

log = logging.getLogger(__name__)

TILE = 1024


class _Leaders:
    """The highest scores that each of a block's rows has met so far, and with which rows."""

    def __init__(self, block: Floats, first_id: int, count: int, floor: float) -> None:
        self.count = count
        self.ids = np.repeat(np.arange(first_id, first_id + len(block), dtype=np.int32)[:, None], count, axis=1)
        self.scores = np.full(self.ids.shape, floor, block.dtype)
        self.lowest = self.scores[:, 0].copy()

    def meet(self, tile: Floats, first_id: int) -> None:
        """The tile has a row for each of ours. Few of its scores beat the leaders, so only those are moved."""
        beats = tile > self.lowest[:, None]
        if np.count_nonzero(beats) > 4 * self.count * len(tile):
            crowded = np.flatnonzero(beats.sum(axis=1, dtype=np.uint16) > 4 * self.count)
            beats[crowded] = False
            ids = np.arange(first_id, first_id + tile.shape[1], dtype=np.int32)
            self._admit(crowded, np.broadcast_to(ids, (len(crowded), len(ids))), tile[crowded])
        rows, columns = _true_cells(beats)
        if len(rows):
            counts = np.bincount(rows)
            touched = np.flatnonzero(counts)
            filled = np.arange(counts.max()) < counts[touched, None]
            ids, scores = np.zeros(filled.shape, np.int32), np.full(filled.shape, -np.inf, tile.dtype)
            ids[filled], scores[filled] = columns + first_id, tile[rows, columns]
            self._admit(touched, ids, scores)

    def _admit(self, rows: Ids, ids: Ids, scores: Floats) -> None:
        ids, scores = np.hstack([self.ids[rows], ids]), np.hstack([self.scores[rows], scores])
        top = np.argpartition(scores, -self.count, axis=1)[:, -self.count :]
        top = top + np.arange(0, scores.size, scores.shape[1])[:, None]
        self.ids[rows], self.scores[rows] = ids.take(top), scores.take(top)
        self.lowest[rows] = scores.take(top[:, 0])


def _true_cells(mask: np.ndarray) -> tuple[Ids, Ids]:
    """As np.nonzero, which is far slower on a matrix than on its flat memory."""
    if mask.flags.c_contiguous:
        return np.divmod(np.flatnonzero(mask), mask.shape[1])
    columns, rows = np.divmod(np.flatnonzero(mask.T), len(mask))
    by_row = np.argsort(rows.astype(np.uint16), kind="stable")
    return rows[by_row], columns[by_row]


def screen(forest: Forest, clusters: Ids, count: int) -> tuple[Ids, Floats, float]:
    """The `count` best neighbours of each cluster, their scores, and how far off a score can be.

    A cluster with fewer neighbours near the cut fills the places left with itself, scored safely below the cut.
    """
    workers, parts = forest.workers, slices(len(clusters), TILE)
    precision = _precision(forest, clusters, count)
    error = product_error(forest.means.shape[1], precision)
    blocks = workers.run(lambda part: forest.means[clusters[part]].astype(precision, copy=False), parts)
    leaders = [_Leaders(block, i * TILE, count, forest.cut - 2 * error) for i, block in enumerate(blocks)]

    def multiply(pair: tuple[int, int]) -> None:
        i, j = pair
        tile = blocks[i] @ blocks[j].T
        if i == j:
            np.fill_diagonal(tile, -np.inf)
        else:
            leaders[j].meet(tile.T, parts[i].start)
        leaders[i].meet(tile, parts[j].start)

    # No block occurs twice in a wave, so threads share nothing and their order cannot matter.
    workers.run(multiply, [(i, i) for i in range(len(parts))])
    for wave in range(len(parts)):
        if wave % 25 == 24:
            log.info("Comparing %s vectors: %d%%", f"{len(clusters):,}", 100 * wave // len(parts))
        workers.run(multiply, [(i, j) for i in range(len(parts)) if i < (j := (wave - i) % len(parts))])
    return clusters[np.vstack([each.ids for each in leaders])], np.vstack([each.scores for each in leaders]), error


def _precision(forest: Forest, clusters: Ids, count: int) -> type[np.floating]:
    """float32, unless a sample shows that most clusters have neighbours which only float64 can rank."""
    sample = forest.means[clusters[:: len(clusters) // 16 + 1]]
    tiles = forest.workers.run(lambda part: sample @ forest.means[clusters[part]].T, slices(len(clusters), TILE))
    top = np.sort(np.hstack(tiles), axis=1)[:, -count - 1 : -1]
    spread = np.where(top[:, 0] > forest.cut, top[:, -1] - top[:, 0], np.inf)
    fine, coarse = (2 * product_error(sample.shape[1], precision) for precision in (np.float64, np.float32))
    return np.float64 if np.mean((fine < spread) & (spread < coarse)) > 0.5 else np.float32


def product_error(dimension: int, precision: type[np.floating]) -> float:
    """The most that a dot product of vectors no longer than 1 is off by, in any order of summation."""
    return 0.55 * (dimension + 8) * float(np.finfo(precision).eps)
