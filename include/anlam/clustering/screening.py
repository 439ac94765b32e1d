"""Each vector's most similar others, from half of one all-pairs product in float32."""

import numpy as np

from anlam.clustering.forest import Floats, Ids
from anlam.clustering.workers import Workers, slices

TILE = 1024


class _Leaders:
    """The highest scores that each of a block's rows has met so far, and with which rows."""

    def __init__(self, rows: slice, length: int, count: int, floor: float) -> None:
        self.rows = rows
        self.count = count
        self.ids = np.repeat(np.arange(rows.start, rows.start + length, dtype=np.int32)[:, None], count, axis=1)
        self.scores = np.full((length, count), floor, np.float32)
        self.lowest = np.full(length, floor, np.float32)

    def meet(self, tile: Floats, first_id: int) -> None:
        """The tile has a row for each of ours. Few of its scores beat the leaders, so only those are moved."""
        beats = tile > self.lowest[:, None]
        if np.count_nonzero(beats) > 4 * self.count * len(tile):
            crowded = np.flatnonzero(beats.sum(axis=1, dtype=np.uint16) > 4 * self.count)
            beats[crowded] = False
            self._admit_rows(tile, crowded, first_id)
        rows, columns = _true_cells(beats)
        counts = np.bincount(rows, minlength=len(tile))
        crowded = np.flatnonzero(counts > 4 * self.count)
        if len(crowded):
            self._admit_rows(tile, crowded, first_id)
            counts[crowded] = 0
            rows, columns = rows[counts[rows] > 0], columns[counts[rows] > 0]
        if len(rows):
            touched = np.flatnonzero(counts)
            filled = np.arange(counts.max()) < counts[touched, None]
            ids, scores = np.zeros(filled.shape, np.int32), np.full(filled.shape, -np.inf, np.float32)
            ids[filled], scores[filled] = columns + first_id, tile[rows, columns]
            self._admit(touched, ids, scores)

    def _admit_rows(self, tile: Floats, rows: Ids, first_id: int) -> None:
        ids = np.arange(first_id, first_id + tile.shape[1], dtype=np.int32)
        self._admit(rows, np.broadcast_to(ids, (len(rows), len(ids))), tile[rows])

    def _admit(self, rows: Ids, ids: Ids, scores: Floats) -> None:
        ids, scores = np.hstack([self.ids[rows], ids]), np.hstack([self.scores[rows], scores])
        top = np.argpartition(scores, -self.count, axis=1)[:, -self.count :]
        top = top + np.arange(0, scores.size, scores.shape[1])[:, None]
        self.ids[rows], self.scores[rows] = ids.take(top), scores.take(top)
        self.lowest[rows] = scores.take(top[:, 0])


def _true_cells(mask: np.ndarray) -> tuple[Ids, Ids]:
    """As np.nonzero, which is ten times slower on a matrix than on its memory."""
    if mask.flags.c_contiguous:
        return np.divmod(np.flatnonzero(mask), mask.shape[1])
    columns, rows = np.divmod(np.flatnonzero(mask.T), len(mask))
    by_row = np.argsort(rows.astype(np.uint16), kind="stable")
    return rows[by_row], columns[by_row]


def screen(means: Floats, clusters: Ids, count: int, floor: float, workers: Workers) -> tuple[Ids, Floats]:
    """The `count` best neighbours of each cluster, and their scores. Itself, at `floor`, fills the places left over."""
    parts = slices(len(clusters), TILE)
    blocks = workers.run(lambda part: means[clusters[part]].astype(np.float32), parts)
    leaders = [_Leaders(part, len(block), count, floor) for part, block in zip(parts, blocks, strict=True)]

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
        workers.run(multiply, [(i, j) for i in range(len(parts)) if i < (j := (wave - i) % len(parts))])
    return clusters[np.vstack([block.ids for block in leaders])], np.vstack([block.scores for block in leaders])


def screening_error(dimension: int) -> float:
    """The most that a float32 dot product of vectors no longer than 1 is off by, in any order of summation."""
    return (dimension + 8) * 2.0**-24 * 1.1
