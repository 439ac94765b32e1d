"""Generated vectors, for the tests and the benchmark alike. Each shape takes (random, rows, dimension)."""

import numpy as np


def generate(shape, rows, dimension=300, seed=0):
    return shape(np.random.default_rng(seed), rows, dimension).astype(np.float32, copy=False)


def no_neighbours(random, rows, dimension):
    return random.standard_normal((rows, dimension), np.float32)


def terms(random, rows, dimension):
    """Means of one to three words of Zipfian frequency, which belong to topics and lean one way."""
    topics = no_neighbours(random, rows // 100 + 1, dimension) + 0.6 * no_neighbours(random, 1, dimension)
    words = 0.7 * topics[random.integers(len(topics), size=rows)] + no_neighbours(random, rows, dimension)
    frequency = 1 / (np.arange(rows) + 20)
    vectors = np.zeros_like(words)
    for chance in (1, 0.8, 0.35):
        longer = np.flatnonzero(random.random(rows) < chance)
        for part in np.array_split(longer, rows // 10_000 + 1):
            vectors[part] += words[random.choice(rows, len(part), p=frequency / frequency.sum())]
    return vectors


def duplicates(random, rows, dimension):
    return terms(random, rows, dimension)[random.zipf(1.2, rows) % rows]


def near_duplicates(random, rows, dimension):
    """Copies that float32 products cannot tell apart."""
    copies = no_neighbours(random, 20, dimension)[random.integers(20, size=rows)]
    return copies + 1e-4 * no_neighbours(random, rows, dimension)


def one_giant_cluster(random, rows, dimension):
    return no_neighbours(random, 1, dimension) + 0.4 * no_neighbours(random, rows, dimension)


def one_hub(random, rows, dimension):
    """Every row is nearest to the same few, so the cluster at the centre grows by one row at a time."""
    radii = np.linspace(1.2, 0, rows)[:, None]
    return no_neighbours(random, 1, dimension) + radii * no_neighbours(random, rows, dimension)


def many_hubs(random, rows, dimension):
    hubs = no_neighbours(random, 30, dimension)[random.integers(30, size=rows)]
    return hubs + random.uniform(0, 1.2, (rows, 1)) * no_neighbours(random, rows, dimension)


def long_chain(random, rows, dimension):
    """An arc whose gaps keep widening, so that only its first two rows are each other's nearest."""
    angles = 5 * np.linspace(0, 1, rows) ** 1.5
    plane = np.linalg.qr(random.standard_normal((dimension, 2)))[0]
    return np.column_stack([np.cos(angles), np.sin(angles)]) @ plane.T


def random_walk(random, rows, dimension):
    vectors = no_neighbours(random, rows, dimension)
    for row in range(1, rows):
        vectors[row] = 0.99 * vectors[row - 1] + 0.14 * vectors[row]
    return vectors


HARD = [duplicates, near_duplicates, one_giant_cluster, one_hub, many_hubs, long_chain, random_walk, no_neighbours]
