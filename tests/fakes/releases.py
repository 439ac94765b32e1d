"""A real store with a published release of given pairs, without running the pipeline."""

from dataclasses import replace

import polars as pl

from anlam.corpus.data_card import describe
from anlam.corpus.doubts import doubts_in
from anlam.corpus.quotations import quotations_in
from anlam.handoffs.corpus import RELEASE
from anlam.handoffs.models import EVALUATION, MODEL
from anlam.knowledge.glossary import BUILT_IN, pairs_of
from anlam.language import load_language
from anlam.readers.glossaries import read_built_in_glossary
from anlam.records import PAIR
from anlam.settings import load_settings
from anlam.storage.manifest import Verdict
from anlam.storage.models import POINTER, Pointer
from anlam.storage.releases import publish_release
from anlam.storage.store import open_store
from anlam.tables.columns import in_key_order

key = load_language("tr").key


def publish(
    folder,
    pairs,
    *,
    conflicts=(),
    refused=(),
    origins=None,
    month="2027-01",
    inputs="",
    store=None,
    glossary=False,
    uses=None,
    statutes=(),
):
    """Each pair is two terms, a relation, and perhaps a source, a trust and other fields. Returns the settings file."""
    config = folder / "anlam.toml"
    if store is None:
        config.write_text(f'[inputs]\nterms = ["terms.txt"]\n{inputs}', encoding="utf-8")
        store = open_store(load_settings(config))
    lexicon = [
        {"key": key(term), "term": term, "origins": [origin], "uses": 1} for term, origin in (origins or {}).items()
    ]
    tables = {name: schema.to_frame() for name, schema in RELEASE.tables.items()}
    tables["lexicon"] = pl.DataFrame(lexicon, schema=RELEASE.tables["lexicon"])
    for name, rows in [("corpus", pairs), ("conflicts", conflicts)]:
        tables[name] = in_key_order(pl.DataFrame([_record(*row) for row in rows], schema=RELEASE.tables[name]))
    readings = [_record(*terms, "synonym") | {"reading": reading} for *terms, reading in refused]
    tables["refused"] = in_key_order(pl.DataFrame(readings, schema=RELEASE.tables["refused"]))
    tables["corpus"] = tables["corpus"].sort("key1", "key2")
    tables["usage"] = pl.DataFrame(list((uses or {}).items()), RELEASE.tables["usage"], orient="row")
    if glossary:
        tables |= _with_glossary(tables["corpus"], statutes)
    tables["doubts"] = doubts_in(*(tables[name].lazy() for name in ("corpus", "conflicts", "refused", "usage")))
    recipe = RELEASE.recipe(store, 1, month=month, language="tr", starter=False)
    scans = {name: rows.lazy() for name, rows in tables.items()}
    facts = describe(scans, {"previous": None, "last_month": None, "agreement": {}}, load_language("tr")).model_dump()
    publish_release(_passed(replace(recipe, place=f"releases/{month}/r1").write(tables, facts=facts)), "a test")
    return config


def _with_glossary(corpus, statutes):
    entries = read_built_in_glossary("tr").with_columns(evidence=pl.lit(BUILT_IN))
    pairs = in_key_order(pairs_of(entries)).with_columns(source=pl.lit("dict"), trust=pl.lit("high"), proposed=False)
    return {
        "corpus": pl.concat([corpus, pairs.select(corpus.columns)]).unique(PAIR, keep="last").sort(PAIR),
        "glossary": entries.filter(pl.col("relation") != "group"),
        "quotations": quotations_in([pl.Series(statutes, dtype=pl.String)], entries["other_key"], load_language("tr")),
    }


def promote(config, **folders):
    """Trained models' folders, by kind."""
    store, evaluations = open_store(load_settings(config)), {}
    tables = {name: schema.to_frame() for name, schema in EVALUATION.tables.items()}
    for kind, folder in folders.items():
        model = _passed(MODEL.recipe(store, 1, kind=kind).write(files={"model": folder}))
        evaluations[kind] = _passed(EVALUATION.recipe(store, 1, {"model": model}).write(tables)).ref
    store.save(
        POINTER, Pointer(evaluations=evaluations, promoted={f"{kind}/v1": ref for kind, ref in evaluations.items()})
    )


def _passed(output):
    output.record(Verdict(manifest=output.manifest.digest, thresholds="", results=[]))
    return output


def _record(term1, term2, relation, source="llm", trust="medium", more=()):
    terms = {"term1": term1, "term2": term2, "key1": key(term1), "key2": key(term2)}
    labels = {"relation": relation, "source": source, "domain": "legal", "evidence": "test", "trust": trust}
    return terms | labels | dict(more)
