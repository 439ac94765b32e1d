"""Two releases, or two models, side by side."""

import json
from collections.abc import Iterator

import polars as pl

from anlam.errors import AnlamError
from anlam.records.scores import Scores
from anlam.report.figures import changes_summary, score
from anlam.report.text import CONTROLS, table
from anlam.storage.base import Store
from anlam.storage.models import is_model_name, named_models
from anlam.storage.releases import open_release, release_name
from anlam.tables.changes import differences, gravest_first
from anlam.tables.columns import tally


def compare(store: Store, old: str, new: str, *, as_json: bool) -> Iterator[str]:
    """Text in pieces, each with its line ends."""
    if is_model_name(old) or is_model_name(new):
        return _compare_models(store, (old, new), as_json)
    return _compare_releases(store, old, new, as_json)


def _compare_releases(store: Store, old_name: str, new_name: str, as_json: bool) -> Iterator[str]:
    old, new = open_release(store, old_name), open_release(store, new_name)
    changes = gravest_first(differences(old.scan("corpus"), new.scan("corpus"))).collect()
    if not as_json:
        counts = changes_summary(tally(changes.lazy(), pl.col("change")))
        yield f"From {release_name(old.ref)} to {release_name(new.ref)}: {counts}\n"
    label = pl.concat_str(pl.col("was", "relation").replace("", None), separator=" → ", ignore_nulls=True)
    line = pl.format("{}  {} / {}  ({})\n", pl.col("change").str.pad_end(10), "term1", "term2", label)
    for rows in changes.iter_slices():
        yield rows.write_ndjson() if as_json else rows.select(line.str.join("")).item().translate(CONTROLS)


def _compare_models(store: Store, names: tuple[str, str], as_json: bool) -> Iterator[str]:
    known = named_models(store)
    if unknown := [name for name in names if name not in known]:
        raise AnlamError(f"there is no model {unknown[0]!r}: `anlam releases` lists them")
    scores = [known[name].scores for name in names]
    if as_json:
        yield json.dumps({name: each.model_dump() for name, each in zip(names, scores, strict=True)}) + "\n"
        return
    figures = list(map(_figures, scores))
    rows = [[name, *(each.get(name, "–") for each in figures)] for name in figures[0] | figures[1]]
    yield table(("", *names), rows) + "\n"


def _figures(scores: Scores) -> dict[str, str]:
    about = {"Trained on": release_name(scores.release), "Base": scores.base}
    return about | {f"{scores.metric} on {test.title}": score(test.score) for test in scores.tests}
