"""Merges one pair at a time among the clusters next in line: for hubs, chains and ties, where rounds find few pairs."""

import numpy as np

from anlam.clustering.forest import Floats, Forest, Ids
from anlam.clustering.products import product_error
from anlam.clustering.workers import slices

FRONT = 1000
TIE = 1e-14  # similarities this close differ by float64's rounding alone


def merge_front(forest: Forest) -> None:
    members = _front(forest)
    means = forest.means[members]
    inside = means @ means.T
    np.fill_diagonal(inside, -np.inf)
    others = np.setdiff1d(np.flatnonzero(forest.live), members, assume_unique=True)
    outside, nearest_outside = _most_similar(forest, means.astype(np.float32), others)
    outside += product_error(means.shape[1], np.float32)
    if (unsure := outside >= inside.max(axis=1)).any():
        outside[unsure], nearest_outside[unsure] = _most_similar(forest, means[unsure], others)
    _follow_chains(forest, members, inside, outside)
    best_inside = inside.max(axis=1)
    nearest = np.where(best_inside >= outside, members[inside.argmax(axis=1)], nearest_outside)
    forest.note_nearest(members, nearest, np.maximum(best_inside, outside))


def _front(forest: Forest) -> Ids:
    """The clusters that may be closest to another, and those others."""
    live = np.flatnonzero(forest.live)
    if len(live) <= FRONT:
        return live
    leading = live[np.lexsort((forest.positions[live], -forest.best[live]))[:FRONT]]
    queue = np.column_stack([leading, forest.owners()[forest.nearest[leading]]]).ravel()
    queue = queue[forest.live[queue]]
    return queue[np.sort(np.unique(queue, return_index=True)[1])[:FRONT]]


def _most_similar(forest: Forest, means: Floats, others: Ids) -> tuple[Floats, Ids]:
    """Each mean's highest similarity to one of the others, in the means' own precision, and to which."""
    rows = np.arange(len(means))

    def multiply(part: slice) -> tuple[Floats, Ids]:
        tile = means @ forest.means[others[part]].astype(means.dtype, copy=False).T
        columns = tile.argmax(axis=1)
        return tile[rows, columns], others[part][columns]

    nothing = np.full(len(means), -2.0), np.zeros(len(means), np.int64)
    found = [nothing, *forest.workers.run(multiply, slices(len(others), 512))]
    similarities, nearest = (np.array(column) for column in zip(*found, strict=True))
    top = similarities.argmax(axis=0), rows
    return similarities[top], nearest[top]


def _follow_chains(forest: Forest, members: Ids, inside: Floats, outside: Floats) -> None:
    """The nearest-neighbour chain algorithm. A chain that may lead out of the members is left for later."""
    done: set[int] = set()
    for start in range(len(members)):
        chain = [start]
        while chain:
            tip = chain[-1]
            nearest = int(inside[tip].argmax())
            best = inside[tip, nearest]
            if tip in done or best <= forest.cut or best < outside[tip] - TIE:
                done.update(chain)
                break
            if len(chain) == 1 or inside[tip, chain[-2]] < best:
                chain.append(nearest)
                continue
            absorbed, kept = chain.pop(), chain.pop()
            share = float(forest.merge(members[kept], members[absorbed]))
            outside[kept] += (outside[absorbed] - outside[kept]) * share
            inside[kept] = inside[:, kept] = inside[kept] * (1 - share) + inside[absorbed] * share
            inside[:, absorbed] = -np.inf
            done.add(absorbed)
            chain = chain or [kept]
