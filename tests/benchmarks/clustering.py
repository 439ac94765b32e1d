"""Clustering beside scikit-learn, fastcluster and the floor. Each is a first call in a fresh process."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from tests.anlam.clustering import shapes
from tests.benchmarks.harness import argument_parser, cached, measure, print_table, term_list

THRESHOLD = 0.4
PAPER_ROWS = 103_000
MILLION = 1_000_000


def anlam(vectors):
    start = time.perf_counter()  # our import counts; the peers' imports do not
    from anlam import cluster_vectors

    return cluster_vectors(vectors, THRESHOLD), time.perf_counter() - start


def scikit_learn(vectors):
    from sklearn.cluster import AgglomerativeClustering

    start = time.perf_counter()
    peer = AgglomerativeClustering(None, metric="cosine", linkage="average", distance_threshold=THRESHOLD)
    return peer.fit_predict(vectors.astype(np.float64)), time.perf_counter() - start


def blas_and_fastcluster(vectors):
    import fastcluster
    from scipy.cluster.hierarchy import fcluster

    start = time.perf_counter()
    units = vectors.astype(np.float64)
    units /= np.linalg.norm(units, axis=1, keepdims=True)
    distances, filled = np.empty(len(units) * (len(units) - 1) // 2), 0
    for first in range(0, len(units), 512):
        for row, similarities in enumerate(units[first : first + 512] @ units[first:].T, start=1):
            np.subtract(1, similarities[row:], out=distances[filled : (filled := filled + len(similarities) - row)])
    tree = fastcluster.linkage(distances.clip(0, out=distances), "average", preserve_input=False)
    return fcluster(tree, THRESHOLD, "distance"), time.perf_counter() - start


def floor(vectors):
    """Half of one float32 all-pairs product, thrown away."""
    start, half, scratch = time.perf_counter(), vectors[: len(vectors) // 2], np.empty(4096**2, np.float32)
    for row in range(0, len(half), 4096):
        for column in range(0, len(vectors), 4096):
            left, right = half[row : row + 4096], vectors[column : column + 4096]
            np.matmul(left, right.T, out=scratch[: len(left) * len(right)].reshape(len(left), -1))
    return None, time.perf_counter() - start


def _load_and_call(method, path):
    return method(np.load(path))


def run(method, vectors):
    """Labels, seconds and peak megabytes."""
    with TemporaryDirectory() as scratch:
        np.save(path := Path(scratch, "vectors.npy"), vectors)
        measured = measure(_load_and_call, method, path)
    return *measured.result, measured.peak_mb


def same_partition(ours, theirs):
    pairs = set(zip(ours.tolist(), theirs.tolist(), strict=True))
    return "yes" if len(pairs) == len(set(ours)) == len(set(theirs)) else "NO"


def lexicon_vectors(data, scale=1):
    from anlam.clustering.word_vectors import embed, train_model
    from anlam.language import load_language

    lower = load_language("tr").lower
    texts = (lower(path.read_text(encoding="utf-8")) for path in sorted(data.statutes.glob("*.md")))
    model = cached("statutes-300.bin", lambda path: train_model(texts, path, dimension=300))  # as wide as the paper's
    words = term_list(data, scale)
    vectors = embed(model, sorted({" ".join(lower(word).split()) for word in words}))
    return vectors[vectors.any(axis=1)]  # the peers refuse zero vectors


def against_peers(vectors):
    ours, our_seconds, peak = run(anlam, vectors)
    yield "anlam", our_seconds, peak, "", ""
    for name, peer in [
        ("scikit-learn", scikit_learn),
        ("BLAS and fastcluster", blas_and_fastcluster),
        ("Floor", floor),
    ]:
        labels, seconds, peak = run(peer, vectors)
        yield name, seconds, peak, seconds / our_seconds, "" if labels is None else same_partition(ours, labels)


def hard_inputs(rows):
    floor_seconds = run(floor, shapes.generate(shapes.no_neighbours, rows))[1]
    for shape in shapes.HARD:
        vectors = shapes.generate(shape, rows)
        ours, seconds, peak = run(anlam, vectors)
        theirs, their_seconds, _ = run(blas_and_fastcluster, vectors)
        name = shape.__name__.replace("_", " ")
        yield name, seconds, peak, seconds / floor_seconds, their_seconds, same_partition(ours, theirs)


def against_floor(vectors):
    least = run(floor, vectors)[1]
    labels, seconds, peak = run(anlam, vectors)
    yield len(vectors), int(labels.max()) + 1, seconds, peak, least, seconds / least


def million(data):
    """The floor is scaled up from a fifth of the rows."""
    vectors = lexicon_vectors(data, scale=11) if data else shapes.generate(shapes.terms, MILLION)
    vectors = vectors[np.sort(np.random.default_rng(0).choice(len(vectors), MILLION, replace=False))]
    least = run(floor, vectors[::5])[1] * 5**2
    with TemporaryDirectory() as scratch:
        np.save(path := Path(scratch, "vectors.npy"), vectors)
        del vectors
        ours = measure(_load_and_call, anlam, path)
    yield MILLION, int(ours.result[0].max()) + 1, ours.seconds, ours.peak_mb, least, ours.seconds / least


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--rows", type=int, default=20_000, help="the size at which the peers run")
    parser.add_argument("--million", action="store_true", help="cluster a million terms instead")
    options = parser.parse_args()
    if options.million:
        header = ["Terms", "Clusters", "Seconds", "Peak MB", "Floor's seconds", "Times the floor"]
        print_table("Clustering a million terms", header, million(options.data))
        return
    vectors = lexicon_vectors(options.data) if options.data else shapes.generate(shapes.terms, PAPER_ROWS)
    sample = vectors[np.sort(np.random.default_rng(0).choice(len(vectors), options.rows, replace=False))]
    kind = "real" if options.data else "generated"
    print_table(
        f"Clustering {options.rows:,} {kind} terms",
        ["Method", "Seconds", "Peak MB", "Times anlam's", "Same partition"],
        against_peers(sample),
    )
    print_table(
        f"Clustering a whole {kind} lexicon",
        ["Terms", "Clusters", "Seconds", "Peak MB", "Floor's seconds", "Times the floor"],
        against_floor(vectors),
    )
    print_table(
        f"Clustering hard inputs of {options.rows:,} rows",
        ["Input", "Seconds", "Peak MB", "Times the floor", "fastcluster's seconds", "Same partition"],
        hard_inputs(options.rows),
    )


if __name__ == "__main__":
    main()
