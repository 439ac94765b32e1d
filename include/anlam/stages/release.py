"""Writing a release, and making it current."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import polars as pl

from anlam.corpus.cleaning import without_cleaned
from anlam.corpus.data_card import data_card, describe, sources_of
from anlam.corpus.doubts import doubts_in
from anlam.corpus.quotations import quotations_in
from anlam.corpus.usage import count_uses
from anlam.corpus.validations import attach_validations
from anlam.handoffs.corpus import MERGED, RELEASE
from anlam.handoffs.declaration import Writer
from anlam.knowledge.glossary import REPLACING
from anlam.readers.glossaries import read_built_in_glossary
from anlam.records import PAIR
from anlam.run import Run
from anlam.storage.base import as_json
from anlam.storage.models import move_models_out_of_work
from anlam.storage.output import Output
from anlam.storage.releases import claim_revision, publish_release, read_pointer

DOCUMENTS_AT_ONCE = 400


def write_release(run: Run, inputs: Output, clusters: Output, corpus: Output, changes: Output) -> Output:
    lexicon = clusters.input("lexicon")
    recipe = RELEASE.recipe(
        run.store,
        6,
        {"inputs": inputs, "lexicon": lexicon, "clusters": clusters, "corpus": corpus, "changes": changes},
        rules=run.rules,
        month=run.month,
        language=run.settings.language,
        starter=run.settings.is_starter,
        licences=run.settings.inputs.licences,
    )
    recipe = replace(recipe, place=claim_revision(run.store, run.month, recipe.digest))
    if done := recipe.find():
        return done
    # The stages' own files, so that what is published is byte for byte what their gates passed.
    gated = dict.fromkeys(MERGED, corpus) | dict.fromkeys(("changes", "month_changes"), changes)
    terms = without_cleaned(lexicon.table("lexicon"), corpus.table("cleaned"))
    tables = {
        "lexicon": terms.join(clusters.table("members"), "key", maintain_order="left").lazy(),
        **_usage(run, lexicon, corpus),
        "unanswered": pl.concat(
            shard.scan("items").filter(pl.col("reason") != "") for shard in corpus.numbered("shard")
        ),
    }
    scans = {name: output.scan(name) for name, output in gated.items()}
    tables["doubts"] = doubts_in(scans["corpus"], scans["conflicts"], scans["refused"], tables["usage"]).lazy()
    statistics = describe(tables | scans, changes.facts | corpus.facts, run.language)
    card = data_card(recipe.ref, run.language, statistics, sources_of(run, inputs, scans["corpus"]))
    files: dict[str, Path | Writer] = {
        **{f"{name}.parquet": output.path(f"{name}.parquet") for name, output in gated.items()},
        "corpus.jsonl": scans["corpus"].sink_ndjson,
        "statistics.json": lambda path: path.write_bytes(as_json(statistics)),
        "README.md": lambda path: path.write_text(card, encoding="utf-8"),
    }
    return recipe.write(tables, files, statistics.model_dump())


def _usage(run: Run, lexicon: Output, corpus: Output) -> dict[str, pl.LazyFrame]:
    pairs = corpus.scan("corpus").filter(pl.col("relation") != "co-hyponym").select(PAIR).collect()
    glossary = corpus.table("glossary")
    keys = pl.concat([lexicon.table("lexicon", ["key"])["key"], *pairs, glossary["key"], glossary["other_key"]])
    entries = pl.concat([glossary, read_built_in_glossary(run.language.code)], how="diagonal")
    dated = entries.filter(pl.col("relation").is_in(REPLACING), ~pl.col("ambiguous"))["other_key"]
    return {
        "usage": count_uses(_texts(lexicon), keys, run.language).lazy(),
        "quotations": quotations_in(_texts(lexicon), dated, run.language).lazy(),
    }


def _texts(lexicon: Output) -> Iterator[pl.Series]:
    """The wordnet's own text, which the starter reads, says nothing of the law's wording."""
    documents = lexicon.input("documents").scan("documents").filter(~pl.col("name").str.starts_with("builtin/"))
    return (rows["text"] for rows in documents.select("text").collect_batches(chunk_size=DOCUMENTS_AT_ONCE))


def publish(run: Run, release: Output) -> Output | None:
    """The release if it is now the current one; a backfill's is published beside it, and a rolled-back one stays so."""
    from anlam.report.page import save_report

    is_new = release.ref not in read_pointer(run.store).published
    if is_new:
        attach_validations(release)
    is_current = publish_release(release, run.id)
    move_models_out_of_work(run.store)
    save_report(run, release)
    return replace(release, fresh=is_new) if is_current else None
