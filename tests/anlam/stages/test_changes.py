import random
from itertools import combinations

import polars as pl
import pytest

from anlam.handoffs.corpus import CORPUS, RECORDS
from anlam.records import RELATIONS
from anlam.run import Run
from anlam.settings import load_settings
from anlam.stages.changes import find_changes
from anlam.storage.store import open_store
from tests.fakes.releases import publish

KEYS = sorted(["iş", "iş yeri", "işçi", "ısı", "icra", "çek", "ceza", "zam"])


@pytest.mark.parametrize("seed", range(10))
def test_the_changes_are_the_pairs_whose_relation_differs(tmp_path, seed):
    draw = random.Random(seed)
    old, new = ({pair: draw.choice(RELATIONS) for pair in combinations(KEYS, 2) if draw.random() < 0.6} for _ in "12")
    settings = load_settings(publish(tmp_path, [(*pair, relation) for pair, relation in old.items()]))
    run = Run(settings, open_store(settings), "2027-02")
    rows = [{"key1": a, "key2": b, "term1": a, "term2": b, "relation": relation} for (a, b), relation in new.items()]
    tables = {name: schema.to_frame() for name, schema in CORPUS.tables.items()}
    corpus = CORPUS.recipe(run.store, 1).write(tables | {"corpus": pl.DataFrame(rows, RECORDS)})
    assert find_changes(run, corpus).table("changes").rows() == [
        (
            "added" if pair not in old else "relabelled" if pair in new else "removed",
            *pair,
            new.get(pair, ""),
            old.get(pair, ""),
        )
        for pair in sorted({*old, *new})
        if old.get(pair) != new.get(pair)
    ]
