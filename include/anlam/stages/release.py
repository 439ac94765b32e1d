"""Writing a release, and making it current."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from anlam.data_card import data_card, describe, sources_of
from anlam.handoffs.corpus import RELEASE
from anlam.run import Run
from anlam.storage.output import Output
from anlam.storage.releases import claim_revision, publish_release, published_refs


def write_release(run: Run, inputs: Output, clusters: Output, corpus: Output, changes: Output) -> Output:
    lexicon = clusters.input("lexicon")
    recipe = RELEASE.recipe(
        run.store,
        1,
        {"inputs": inputs, "lexicon": lexicon, "clusters": clusters, "corpus": corpus, "changes": changes},
        month=run.month,
        language=run.settings.language,
        licences=run.settings.inputs.licences,
    )
    recipe = replace(recipe, place=claim_revision(run.store, run.month, recipe.digest))
    if done := recipe.find():
        return done
    tables = {
        "corpus": corpus.table("corpus"),
        "lexicon": lexicon.table("lexicon").join(clusters.table("members"), "key", maintain_order="left"),
        "conflicts": corpus.table("conflicts"),
        "withdrawn": corpus.table("withdrawn"),
        "changes": changes.table("changes"),
        "unanswered": pl.concat(
            shard.table("items").filter(pl.col("reason") != "") for shard in corpus.numbered("shard")
        ),
    }
    statistics = describe(tables, changes.facts["previous"], run.language)
    with TemporaryDirectory() as scratch:
        files = {name: Path(scratch, name) for name in ("corpus.jsonl", "statistics.json", "README.md")}
        tables["corpus"].write_ndjson(files["corpus.jsonl"])
        files["statistics.json"].write_text(statistics.model_dump_json(indent=1), encoding="utf-8")
        card = data_card(recipe.ref, run.language, statistics, sources_of(run, inputs, tables["corpus"]))
        files["README.md"].write_text(card, encoding="utf-8")
        # The merge's own file, so that what is published is byte for byte what its gate passed.
        return recipe.write(tables, {**files, "corpus.parquet": corpus.path("corpus.parquet")}, statistics.model_dump())


def publish(run: Run, release: Output) -> Output | None:
    """The release if it is now the current one; a backfill's is published beside it."""
    from anlam.report import save_report

    is_new = release.ref not in published_refs(run.store)
    is_current = publish_release(release)
    save_report(run, release)
    return replace(release, fresh=is_new) if is_current else None
