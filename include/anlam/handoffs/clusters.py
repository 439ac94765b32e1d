"""From the lexicon to its clusters."""

from collections.abc import Iterator

import polars as pl

from anlam.errors import AnlamError
from anlam.handoffs.checks import Check, holds, same_keys, within
from anlam.handoffs.declaration import Handoff
from anlam.settings import Settings
from anlam.storage.output import Output


def _lexicon_keys(output: Output) -> pl.Series:
    return output.input("lexicon").table("lexicon", ["key"])["key"]


def _expect_fasttext(fasttext: Output, settings: Settings) -> Iterator[Check]:
    from anlam.clustering.word_vectors import check_model

    fault = ""
    try:
        if "given" not in fasttext.facts:  # a given model was checked before it was copied in
            check_model(fasttext.path("model.bin"))
    except AnlamError as error:
        fault = str(error)
    yield holds("the model is a whole FastText file", pl.DataFrame({"fault": [fault]}), pl.col("fault") == "")


def _expect_vectors(vectors: Output, settings: Settings) -> Iterator[Check]:
    import numpy as np

    terms, matrix = vectors.table("terms"), np.load(vectors.path("vectors.npy"), mmap_mode="r")
    yield same_keys("every term has exactly one vector", _lexicon_keys(vectors), terms["key"])
    yield within("the matrix has a row for each term", len(matrix), least=len(terms), most=len(terms))
    if len(matrix) == len(terms):
        squares = terms.with_columns(square=np.einsum("ij,ij->i", matrix, matrix))
        yield holds("every vector is finite", squares, pl.col("square").is_finite())
        zeros = squares.filter(square=0)
        yield within(
            "most vectors are not zero",
            len(zeros) / max(len(terms), 1),
            most=0.5,
            examples=zeros,
            unit="{:.0%} that are",
        )


def _expect_clusters(clusters: Output, settings: Settings) -> Iterator[Check]:
    members, most = clusters.table("members"), clusters.manifest.settings["max_size"]
    yield same_keys("every term is in exactly one cluster", _lexicon_keys(clusters), members["key"])
    yield holds(f"no cluster has over {most} terms", members, pl.len().over("cluster") <= most)


FASTTEXT = Handoff("fasttext", {}, _expect_fasttext)
VECTORS = Handoff("vectors", {"terms": pl.Schema({"key": pl.String})}, _expect_vectors)
CLUSTERS = Handoff("clusters", {"members": pl.Schema({"key": pl.String, "cluster": pl.Int64})}, _expect_clusters)
