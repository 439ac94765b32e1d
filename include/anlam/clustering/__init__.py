"""Groups terms by their vectors."""

from anlam.clustering.linkage import cluster_vectors

__all__ = ["cluster_vectors"]
