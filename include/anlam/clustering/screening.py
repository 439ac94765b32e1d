"""Each vector's most similar others, from half of one all-pairs product."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from anlam.clustering.forest import Floats, Forest, Ids
from anlam.clustering.products import WIDEST, FloatBlock, Int8Block, error_of, product_error
from anlam.clustering.workers import slices

log = logging.getLogger(__name__)

TILE = 1024
SAMPLE = 32
LEAST_FOR_INT8 = 8192  # clusters: fewer do not repay its import
CROWDED = 0.25


class _Leaders:
    """The highest scores that each of a block's rows has met so far, and with which rows."""

    def __init__(self, own_ids: Ids, count: int, floor: np.floating) -> None:
        self.count, self.ids = count, own_ids.repeat(count)
        self.scores, self.lowest = np.full(len(self.ids), floor), np.full(len(own_ids), floor)
        self._rows = np.arange(len(own_ids), dtype=np.uint16).repeat(count)
        self._offers: list[tuple[Ids, Ids, Floats]] = []
        self._room = len(self.ids)

    def offer(self, rows: Ids, ids: Ids, scores: Floats) -> None:
        """Offers wait until there are as many as leaders, since ranking costs the same however few they are."""
        better = np.flatnonzero(scores > self.lowest[rows])
        self._offers.append((rows[better].astype(np.uint16), ids[better].astype(np.int32), scores[better]))
        self._room -= len(better)
        if self._room < 0:
            self.rank()

    def rank(self) -> None:
        rows, ids, scores = map(np.concatenate, zip((self._rows, self.ids, self.scores), *self._offers, strict=True))
        order = np.argsort(scores)
        order = order[np.argsort(rows[order], kind="stable")]
        top = order[(np.bincount(rows).cumsum()[:, None] + np.arange(-self.count, 0)).ravel()]
        self.ids, self.scores, self.lowest = ids[top], scores[top], scores[top[:: self.count]]
        self._offers, self._room = [], len(top)

    def promising(self, tile: Floats) -> np.ndarray:
        """Which cells of a tile, with a row for each of ours, could become leaders."""
        beats = tile > self.lowest[:, None]
        crowded = np.flatnonzero(beats.sum(axis=1, dtype=np.uint16) > 2 * self.count)
        if len(crowded):
            beats[crowded] = False
            beats[crowded[:, None], np.argpartition(tile[crowded], -self.count, axis=1)[:, -self.count :]] = True
        return beats


def screen(forest: Forest, clusters: Ids, count: int) -> tuple[Ids, Floats, float]:
    """The `count` best neighbours of each cluster, their scores, and how far off a score can be.

    A cluster with fewer neighbours near the cut fills the places left with itself, scored safely below the cut.
    """
    workers, parts = forest.workers, slices(len(clusters), TILE)
    form = _quickest_form(forest, clusters, count)
    blocks = workers.run(lambda part: form(forest.means[clusters[part]]), parts)
    error = error_of(blocks)
    floor = np.nextafter(np.array(forest.cut - error, blocks[0].precision), -np.inf)
    places = np.arange(len(clusters), dtype=np.int32)
    leaders = [_Leaders(places[part], count, floor) for part in parts]

    def multiply(pair: tuple[int, int]) -> None:
        i, j = pair
        tile = blocks[i].times(blocks[j])
        if i == j:
            np.fill_diagonal(tile, -np.inf)
        # Few scores are near the cut in most tiles, and then one pass finds them for both sides.
        beats = tile > min(leaders[i].lowest.min(), leaders[j].lowest.min())
        if np.count_nonzero(beats) > count * TILE:
            beats = leaders[i].promising(tile) | (i != j and leaders[j].promising(tile.T).T)
        cells = np.flatnonzero(beats)
        (rows, columns), scores = np.divmod(cells.astype(np.int32), tile.shape[1]), tile.take(cells)
        leaders[i].offer(rows, columns + parts[j].start, scores)
        if i != j:
            leaders[j].offer(columns, rows + parts[i].start, scores)

    # No block occurs twice in a wave, so threads share nothing and their order cannot matter.
    workers.run(multiply, [(i, i) for i in range(len(parts))])
    for wave in range(len(parts)):
        if wave % 25 == 24:
            log.info("Comparing %s vectors: %d%%", f"{len(clusters):,}", 100 * wave // len(parts))
        workers.run(multiply, [(i, j) for i in range(len(parts)) if i < (j := (wave - i) % len(parts))])
    workers.run(_Leaders.rank, leaders)
    ids, scores = np.hstack([each.ids for each in leaders]), np.hstack([each.scores for each in leaders])
    return clusters[ids].reshape(-1, count), scores.reshape(-1, count), error


def _quickest_form(forest: Forest, clusters: Ids, count: int) -> Callable[[Floats], Any]:
    """The lowest precision that can rank the neighbours of most clusters in a sample."""
    sample = forest.means[clusters[:: len(clusters) // SAMPLE + 1]]
    tiles = forest.workers.run(lambda part: sample @ forest.means[clusters[part]].T, slices(len(clusters), TILE))
    top = np.sort(np.hstack(tiles), axis=1)[:, -count - 1 : -1]
    spread = np.where(top[:, 0] > forest.cut, top[:, -1] - top[:, 0], np.inf)
    is_worth_int8 = len(clusters) >= LEAST_FOR_INT8 and sample.shape[1] <= WIDEST
    if is_worth_int8 and np.mean(spread < error_of([Int8Block(sample)])) < CROWDED:
        return Int8Block
    fine, coarse = (2 * product_error(sample.shape[1], precision) for precision in (np.float64, np.float32))
    return partial(
        FloatBlock, precision=np.float64 if np.mean((fine < spread) & (spread < coarse)) > 0.5 else np.float32
    )
