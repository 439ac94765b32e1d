"""The clusters so far, and the merges that made them."""

import numpy as np
from numpy.typing import NDArray

from anlam.clustering.workers import Workers, slices

Ids = NDArray[np.integer]
Floats = NDArray[np.floating]

CACHED_ROWS = 128  # as many float64 vectors as stay in a core's cache between two numpy calls


class Forest:
    """A cluster goes by the number of one of its rows.

    The mean cosine between the unit vectors of two clusters is the dot product of their means. A merge averages
    similarities, so it never raises one: an upper bound stays true, and a cluster with nothing above the cut is final.
    """

    def __init__(self, units: Floats, cut: float, workers: Workers) -> None:
        self.means = units
        self.cut = cut
        self.workers = workers
        self.sizes = np.ones(len(units), np.int64)
        self.live = np.asarray(units.any(axis=1))  # neither absorbed nor final
        self.best = np.ones(len(units))  # no similarity to another cluster exceeds this
        self.nearest = np.arange(len(units))  # a row of the cluster that was nearest when last looked for
        # Where each row falls on an arbitrary line: sorting by this puts copies side by side.
        self.positions = np.vecdot(units, np.sin(np.arange(1, units.shape[1] + 1) ** 2))
        self._parents = np.arange(len(units))
        self._owners: Ids = np.arange(len(units))
        self._size_on_joining = np.ones(len(units), np.int64)

    def live_count(self) -> int:
        return int(np.count_nonzero(self.live))

    def merge(self, kept: Ids | int, absorbed: Ids | int) -> Floats:
        """Returns the absorbed cluster's share of the new one."""
        size = self.sizes[kept] + self.sizes[absorbed]
        share = self.sizes[absorbed] / size
        self.means[kept] += (self.means[absorbed] - self.means[kept]) * share[..., None]
        self.sizes[kept] = self._size_on_joining[absorbed] = size
        self._parents[absorbed] = self._owners[absorbed] = kept
        self.best[kept] += (self.best[absorbed] - self.best[kept]) * share
        self.live[absorbed] = False
        return share

    def merge_pairs(self, kept: Ids, absorbed: Ids) -> Floats:
        shares = [self.merge(kept[part], absorbed[part]) for part in slices(len(kept), CACHED_ROWS)]
        return np.concatenate([[], *shares])

    def note_nearest(self, clusters: Ids, nearest: Ids, best: Floats) -> None:
        self.nearest[clusters] = nearest
        self.best[clusters] = np.minimum(self.best[clusters], best)
        self.live[clusters] &= best > self.cut

    def similarities(self, left: Ids, right: Ids) -> Floats:
        def multiply(batch: slice) -> Floats:
            a, b = left[batch], right[batch]
            parts = slices(len(a), CACHED_ROWS)
            return np.concatenate([np.vecdot(self.means[a[part]], self.means[b[part]]) for part in parts])

        return np.concatenate([[], *self.workers.run(multiply, slices(len(left), 8 * CACHED_ROWS))])

    def owners(self) -> Ids:
        """The cluster that each row is in now."""
        self._owners = _roots(self._owners)
        return self._owners

    def labels(self, max_size: int | None) -> NDArray[np.int64]:
        """Undoes the merges that made a cluster larger than `max_size`, and numbers the rest by first row."""
        rows = np.arange(len(self.sizes))
        roots = _roots(np.where(self._size_on_joining <= (max_size or len(rows)), self._parents, rows))
        _, first_rows, labels = np.unique(roots, return_index=True, return_inverse=True)
        return np.unique(first_rows, return_inverse=True)[1][labels]


def _roots(parents: Ids) -> Ids:
    while not np.array_equal(above := parents[parents], parents):
        parents = above
    return parents
