import numpy as np

from anlam.handoffs.clusters import CLUSTERS
from anlam.run import Run
from anlam.storage.output import Output


def cluster_terms(run: Run, lexicon: Output, vectors: Output) -> Output:
    settings = run.settings.clusters
    recipe = CLUSTERS.recipe(run.store, 1, {"lexicon": lexicon, "vectors": vectors}, **settings.model_dump())
    if done := recipe.find():
        return done
    from anlam.clustering import cluster_vectors

    matrix = np.load(vectors.path("vectors.npy"), mmap_mode="r")
    labels = cluster_vectors(matrix, settings.threshold, settings.max_size)
    return recipe.write({"members": vectors.table("terms").with_columns(cluster=labels)})
