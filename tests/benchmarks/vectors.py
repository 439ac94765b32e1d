"""Training FastText: its processor time, and how many known synonyms then share a cluster."""

import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from anlam import cluster_vectors
from anlam.clustering.word_vectors import DIMENSION, embed, train_model
from anlam.knowledge import load_knowledge
from anlam.language import load_language
from anlam.settings import Clusters
from tests.benchmarks.harness import argument_parser, print_table

LANGUAGE, KNOWLEDGE = load_language("tr"), load_knowledge("tr")


def shared(model, keys):
    """The share of the wordnet's synonyms that are in one cluster, and how many mates a term has on average."""
    labels = cluster_vectors(embed(model, keys), Clusters().threshold, Clusters().max_size).tolist()
    cluster, key = dict(zip(keys, labels, strict=True)), KNOWLEDGE.senses.key
    pairs = {(key(a), key(b)) for a, b, relation in KNOWLEDGE.wordnet_pairs() if relation == "synonym"}
    found = [cluster[a] == cluster[b] for a, b in pairs if a < b and a in cluster and b in cluster]
    return sum(found) / len(found), sum(size * (size - 1) for size in Counter(labels).values()) / len(keys)


def measure(texts, keys, **options):
    with TemporaryDirectory() as scratch:
        started = time.process_time()
        train_model(map(LANGUAGE.lower, texts), Path(scratch, "model.bin"), **options)
        return time.process_time() - started, *shared(Path(scratch, "model.bin"), keys)


if __name__ == "__main__":
    data = argument_parser(__doc__).parse_args().data
    texts = [file.read_text(encoding="utf-8") for file in data.statutes.glob("*.md")] if data else None
    keys = sorted(set(map(LANGUAGE.key, KNOWLEDGE.starter_terms())))
    rows = [(size, *measure(texts or [KNOWLEDGE.starter_text()], keys, dimension=size)) for size in (DIMENSION, 300)]
    print_table("FastText", ["Dimensions", "Processor seconds", "Synonyms in one cluster", "Mates"], rows)
