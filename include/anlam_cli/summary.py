"""What `anlam run` prints at its end."""

import polars as pl

from anlam.records import RELATIONS
from anlam.storage.models import promoted_models
from anlam.storage.output import Output
from anlam.storage.statistics import Statistics

SIGNS = {"synonym": "=", "antonym": "≠", "co-hyponym": "~"}


def summary(release: Output, is_current: bool) -> str:
    statistics = Statistics.model_validate(release.facts)
    name = release.ref.removeprefix("releases/") + ("" if is_current else " (a later release stays current)")
    lines = [f"Release {name}: {statistics.pairs:,} pairs from {statistics.terms:,} terms"]
    for relation in RELATIONS:
        lines.append(f"  {statistics.relations.get(relation, 0):>9,} {relation:<11} {_examples(release, relation)}")
    models, folder = promoted_models(release.store), release.store.address(release.ref)
    lines += [f"{kind.capitalize()}: {model.scores}" for kind, model in models.items()]
    files = {"corpus": f"{folder}/corpus.jsonl", "report": f"{folder}/report.html"}
    files |= {kind: model.address for kind, model in models.items()}
    return "\n".join([*lines, "Files:", *(f"  {name:<11}{address}" for name, address in files.items())])


def _examples(release: Output, relation: str) -> str:
    pairs = release.scan("corpus").filter(relation=relation)
    order = (pl.col("domain") != "legal", pl.col("source") == "dict", pl.col("proposed"), pl.col("key1").hash())
    rows = pairs.sort(order).head(2).select("term1", "term2").collect().rows()
    return ";  ".join(f"{term1} {SIGNS[relation]} {term2}" for term1, term2 in rows)
