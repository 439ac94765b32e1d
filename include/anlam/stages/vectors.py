"""The FastText model, and a vector for each term."""

import logging
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from anlam.handoffs.clusters import FASTTEXT, VECTORS
from anlam.handoffs.lexicon import input_files, input_key
from anlam.run import Run
from anlam.storage.output import Output, find_output, follow_ref

log = logging.getLogger(__name__)


def prepare_fasttext(run: Run, inputs: Output, documents: Output) -> Output:
    """The given model; or else one trained once and kept, since training again would move every cluster."""
    if given := input_files(inputs, "vectors"):
        recipe = FASTTEXT.recipe(run.store, 1, sha256=given[0][1])
        return recipe.find() or recipe.write(facts={"given": list(given[0])})
    key = f"vectors/{run.settings.language}/model.txt"
    kept = None if run.retrain_vectors else follow_ref(run.store, key)
    output = kept if kept and not _outgrown(kept, documents) else _train(run, documents)
    run.store.write(key, output.ref.encode())
    return output


def _outgrown(model: Output, documents: Output) -> bool:
    """A model of the wordnet's text only stands in until the user has documents."""
    read = find_output(model.store, model.manifest.input_refs["documents"])
    return read is not None and not _has_own(read) and _has_own(documents)


def _has_own(documents: Output) -> bool:
    return not documents.table("documents", ["name"])["name"].str.starts_with("builtin/").all()


def _train(run: Run, documents: Output) -> Output:
    anew = {"run": run.id} if run.retrain_vectors else {}
    recipe = FASTTEXT.recipe(run.store, 1, {"documents": documents}, language=run.settings.language, **anew)
    if done := recipe.find():
        return done
    from anlam.clustering.word_vectors import train_model

    texts = documents.table("documents", ["text"])["text"].to_list() or [run.knowledge.starter_text()]
    return recipe.write(files={"model.bin": partial(train_model, map(run.language.lower, texts))})


def embed_terms(run: Run, lexicon: Output, fasttext: Output) -> Output:
    recipe = VECTORS.recipe(run.store, 1, {"lexicon": lexicon, "fasttext": fasttext})
    if done := recipe.find():
        return done
    latest = f"vectors/{run.settings.language}/{fasttext.digest[:20]}-{recipe.version}.txt"
    terms, earlier = lexicon.table("lexicon", ["key"]), follow_ref(run.store, latest)
    output = recipe.write({"terms": terms}, {"vectors.npy": partial(np.save, arr=_vectors(terms, fasttext, earlier))})
    run.store.write(latest, output.ref.encode())
    return output


def _vectors(terms: pl.DataFrame, fasttext: Output, earlier: Output | None) -> np.ndarray:
    """Takes what it can from an earlier run: the model may be 7 GB, and is not opened unless a term is new."""
    from anlam.clustering.word_vectors import embed

    if earlier is None:
        return embed(_model_path(fasttext), terms["key"].to_list())
    rows = terms.join(earlier.table("terms").with_row_index(), on="key", how="left", maintain_order="left")["index"]
    vectors = np.load(earlier.path("vectors.npy"), mmap_mode="r")[rows.fill_null(0).to_numpy()]
    if new := terms["key"].filter(rows.is_null()).to_list():
        vectors[rows.is_null().to_numpy()] = embed(_model_path(fasttext), new)
    return vectors


def _model_path(fasttext: Output) -> Path:
    log.info("Loading the FastText model")
    if given := fasttext.facts.get("given"):
        return fasttext.store.fetch(input_key(*given), given[1])
    return fasttext.path("model.bin")
