"""Merges many pairs at once, for as long as the candidate lists of one screening can prove them right."""

import numpy as np

from anlam.clustering.forest import Floats, Forest, Ids
from anlam.clustering.screening import screen
from anlam.clustering.workers import slices

CANDIDATES = 24
# What a round is charged, in cells of a product. These steer the speed, never the result.
CELLS_PER_REVISION = 60
CELLS_PER_ROUND = 30_000


class _Candidates:
    """A cluster that holds none of another's listed rows is no more similar to it than that one's bound."""

    def __init__(self, forest: Forest, clusters: Ids) -> None:
        self.forest = forest
        self.lists = np.zeros((len(forest.sizes), CANDIDATES), np.int32)
        self.bounds = np.full(len(forest.sizes), forest.cut)
        ids, scores, error = screen(forest, clusters, CANDIDATES)
        self.lists[clusters] = ids
        self.bounds[clusters] = np.maximum(scores.min(axis=1).astype(np.float64) + error, forest.cut)
        close_to_best = scores >= scores.max(axis=1, keepdims=True) - 2 * error
        self._note_nearest(clusters, ids, self._compare(clusters, ids, close_to_best))

    def merge(self, kept: Ids, absorbed: Ids) -> int:
        """Returns how many clusters had to look for their nearest again."""
        forest = self.forest
        shares = forest.merge_pairs(kept, absorbed)
        self.bounds[kept] += (self.bounds[absorbed] - self.bounds[kept]) * shares
        partners = np.arange(len(forest.sizes))
        partners[kept], partners[absorbed] = absorbed, kept
        merged = partners != np.arange(len(partners))
        changed = np.flatnonzero(forest.live & (merged | merged[forest.nearest]))
        owners = forest.owners()
        for part in slices(len(changed), 16_384):
            clusters = changed[part]
            self._revise(clusters, owners[np.hstack([self.lists[clusters], self.lists[partners[clusters]]])])
        return len(changed)

    def _revise(self, clusters: Ids, ids: Ids) -> None:
        ids.sort(axis=1)
        wanted = self.forest.live[ids]
        wanted[:, 1:] &= ids[:, 1:] != ids[:, :-1]
        similarities = self._compare(clusters, ids, wanted)
        order = np.argsort(-similarities, axis=1, kind="stable")[:, : CANDIDATES + 1]
        ids, similarities = np.take_along_axis(ids, order, 1), np.take_along_axis(similarities, order, 1)
        self.bounds[clusters] = bounds = np.maximum(self.bounds[clusters], similarities[:, -1])
        self.lists[clusters] = np.where(similarities > bounds[:, None], ids, clusters[:, None])[:, :-1]
        self._note_nearest(clusters, ids, similarities)

    def _compare(self, clusters: Ids, ids: Ids, wanted: np.ndarray) -> Floats:
        wanted &= ids != clusters[:, None]
        similarities = np.full(ids.shape, -np.inf)
        similarities[wanted] = self.forest.similarities(np.repeat(clusters, wanted.sum(axis=1)), ids[wanted])
        return similarities

    def _note_nearest(self, clusters: Ids, ids: Ids, similarities: Floats) -> None:
        top = np.arange(len(clusters)), similarities.argmax(axis=1)
        self.forest.note_nearest(clusters, ids[top], np.maximum(similarities[top], self.bounds[clusters]))

    def proven_pairs(self) -> tuple[Ids, Ids]:
        """Disjoint pairs of clusters that are each other's nearest."""
        forest = self.forest
        sure = np.flatnonzero(forest.live & (forest.best > self.bounds))
        nearest = forest.nearest[sure]
        mutual = forest.live[nearest] & (forest.best[sure] >= forest.best[nearest])
        pairs = np.column_stack([sure[mutual], nearest[mutual]])
        first_mention = np.zeros(pairs.size, bool)
        first_mention[np.unique(pairs, return_index=True)[1]] = True
        pairs = pairs[first_mention.reshape(-1, 2).all(axis=1)]
        return pairs[:, 0], pairs[:, 1]


def merge_in_rounds(forest: Forest) -> None:
    """Stops when the same merges would be cheaper in chains, where each costs a row of a product."""
    candidates = _Candidates(forest, np.flatnonzero(forest.live))
    while len((pairs := candidates.proven_pairs())[0]):
        revised = candidates.merge(*pairs)
        cost = CELLS_PER_REVISION * revised + CELLS_PER_ROUND + 2 * len(forest.live)
        if cost > len(pairs[0]) * forest.live_count():
            return
