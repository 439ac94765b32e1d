import tracemalloc

import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage, to_tree
from sklearn.cluster import AgglomerativeClustering
from threadpoolctl import threadpool_limits

from anlam import cluster_vectors
from anlam.clustering import chains, rounds, screening
from anlam.errors import AnlamError
from tests.anlam.clustering import shapes


def by_first_row(labels):
    numbers = {}
    return [numbers.setdefault(label, len(numbers)) for label in labels]


def reference(vectors, threshold=0.4):
    peer = AgglomerativeClustering(None, metric="cosine", linkage="average", distance_threshold=threshold)
    return by_first_row(peer.fit_predict(vectors.astype(np.float64)))


@pytest.fixture(params=["float", "int8"])
def small_parts(request, monkeypatch):
    """A few hundred rows then cross as many tiles, lists and fronts as a whole lexicon does."""
    if request.param == "int8":  # even where it can rank nothing
        monkeypatch.setattr(screening, "LEAST_FOR_INT8", 0)
        monkeypatch.setattr(screening, "CROWDED", 2)
    monkeypatch.setattr(screening, "TILE", 64)
    monkeypatch.setattr(chains, "FRONT", 24)
    monkeypatch.setattr(rounds, "CANDIDATES", 3)
    monkeypatch.setattr(rounds, "CELLS_PER_REVISION", 10)
    monkeypatch.setattr(rounds, "CELLS_PER_ROUND", 0)


@pytest.mark.parametrize("seed", range(60))
def test_gives_scikit_learns_partition(small_parts, seed):
    random = np.random.default_rng(seed)
    shape = [shapes.terms, *shapes.HARD][seed % (len(shapes.HARD) + 1)]
    vectors = shapes.generate(shape, int(random.integers(2, 400)), random.choice([2, 3, 8, 40, 300]), seed)
    threshold = random.choice([0.01, 0.1, 0.4, 0.4, 0.8, 1.1])
    assert cluster_vectors(vectors, threshold).tolist() == reference(vectors, threshold)


@pytest.mark.parametrize("shape", [shapes.terms, *shapes.HARD])
def test_hard_inputs_with_the_real_settings(shape):
    vectors = shapes.generate(shape, 2300, 32)
    assert cluster_vectors(vectors).tolist() == reference(vectors)


@pytest.mark.parametrize("spread", [1e-2, 1e-3, 1e-4])
def test_ranks_neighbours_that_float32_cannot_tell_apart(small_parts, spread):
    vectors = 1 + spread * np.random.default_rng(0).normal(size=(300, 8))
    labels = cluster_vectors(vectors, threshold=spread**2 / 2).tolist()
    assert labels == reference(vectors, spread**2 / 2)
    assert 10 < max(labels) < 250


@pytest.mark.parametrize(("margin", "clusters"), [(-1e-10, 100), (1e-10, 200)])
def test_decides_at_the_threshold_in_float64(small_parts, margin, clusters):
    basis = np.linalg.qr(np.random.default_rng(0).normal(size=(200, 200)))[0]
    cosine = 0.6 - margin
    vectors = np.vstack([basis[:100], cosine * basis[:100] + np.sqrt(1 - cosine**2) * basis[100:]])
    assert cluster_vectors(vectors).max() + 1 == clusters


def tied_vectors():
    vectors = np.zeros((600, 14))
    np.put_along_axis(vectors, np.random.default_rng(0).integers(14, size=(600, 4)), 1, axis=1)
    return vectors


def test_ties_end_with_no_two_clusters_left_to_merge(small_parts):
    units = tied_vectors() / np.linalg.norm(tied_vectors(), axis=1, keepdims=True)
    labels = cluster_vectors(tied_vectors())
    means = np.array([units[labels == label].mean(axis=0) for label in range(labels.max() + 1)])
    assert np.triu(means @ means.T, 1).max() < 0.6 + 1e-12
    assert (means**2).sum(axis=1).min() > 0.6


def test_ties_fall_the_same_way_on_any_number_of_threads(small_parts):
    results = set()
    for threads in (1, 2, 5):
        with threadpool_limits(threads):
            results.add(cluster_vectors(tied_vectors(), max_size=7).tobytes())
    assert len(results) == 1


def test_needs_no_distance_matrix():
    vectors = shapes.generate(shapes.terms, 16_000, 32)
    tracemalloc.start()
    with threadpool_limits(2):
        cluster_vectors(vectors)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(vectors) ** 2 / 2  # an eighth of scikit-learn's


@pytest.mark.parametrize("max_size", [1, 2, 10, 50])
@pytest.mark.parametrize("shape", [shapes.one_giant_cluster, shapes.many_hubs, shapes.random_walk])
def test_splits_large_clusters_along_their_tree(small_parts, shape, max_size):
    vectors = shapes.generate(shape, 300, 20)
    expected, nodes = np.empty(300, int), [to_tree(linkage(vectors, "average", "cosine"))]
    for node in nodes:
        if node.dist < 0.4 and node.count <= max_size:
            expected[node.pre_order()] = node.id
        else:
            nodes += [node.left, node.right]
    assert cluster_vectors(vectors, max_size=max_size).tolist() == by_first_row(expected)


def test_splits_copies_into_even_parts():
    assert np.bincount(cluster_vectors(np.ones((128, 5)), max_size=50)).tolist() == [32] * 4


@pytest.mark.parametrize(
    ("vectors", "threshold", "labels"),
    [
        ([], 0.4, []),
        (np.empty((0, 300)), 0.4, []),
        ([[1, 2]], 0.4, [0]),
        ([[0, 0], [1, 0], [0, 0], [2, 0]], 1.5, [0, 1, 2, 1]),
        ([[1, 0], [0, 1]], 1, [0, 1]),
        ([[1, 1], [1, 1]], 0, [0, 1]),
        ([[1e300, 1e300], [1e-300, 1e-300], [1, -1]], 0.4, [0, 0, 1]),
    ],
)
def test_edge_cases(vectors, threshold, labels):
    result = cluster_vectors(vectors, threshold)
    assert result.tolist() == labels
    assert result.dtype == np.int64


def test_leaves_its_input_alone():
    vectors = np.array([[3.0, 4.0], [4.0, 3.0]])
    cluster_vectors(vectors)
    assert vectors.tolist() == [[3, 4], [4, 3]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"vectors": [[1, 2]] * 200 + [[1, np.nan]]}, "Row 200 .* NaN"),
        ({"vectors": [[np.inf, 1]]}, "Row 0 .* infinity"),
        ({"vectors": [1, 2]}, r"shape \(2,\)"),
        ({"vectors": np.empty((3, 0))}, "shape"),
        ({"vectors": [[1], [1, 2]]}, "differ in length"),
        ({"vectors": [["kira"]]}, "real numbers"),
        *(({"threshold": bad}, "from 0 to 2") for bad in (-0.1, 40, np.nan, "0.4", None)),
        *(({"max_size": bad}, "1 or more") for bad in (0, 2.5)),
    ],
)
def test_names_the_mistake(arguments, message):
    with pytest.raises(AnlamError, match=message):
        cluster_vectors(**{"vectors": [[1, 2]]} | arguments)
