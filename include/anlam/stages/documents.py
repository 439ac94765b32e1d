"""Documents as text, and the terms that the language's own rules find in them."""

import logging

import polars as pl

from anlam.errors import AnlamError
from anlam.handoffs.lexicon import DOCUMENTS, by_own_name, input_digest, input_paths
from anlam.progress import with_progress
from anlam.run import Run
from anlam.storage.output import Output

log = logging.getLogger(__name__)


def read_documents(run: Run, inputs: Output) -> Output:
    recipe = DOCUMENTS.recipe(run.store, 2, files=input_digest(inputs, "documents"), rules=run.rules)
    if done := recipe.find():
        return done
    from anlam.extraction.terms import extract_terms
    from anlam.readers.documents import read_document

    texts, rejects = [], []
    for name, path in with_progress(input_paths(inputs, "documents"), "Reading documents"):
        try:
            texts.append((name, read_document(path, run.language)))
        except AnlamError as error:
            log.warning("Skipped %s", by_own_name(error, name, path))
            rejects.append((name, by_own_name(error, name, path).removeprefix(f"{name}: ")))
    rows: dict[str, list] = {
        "documents": texts,
        "found": extract_terms((text for _, text in texts), run.language),
        "rejects": rejects,
    }
    tables = {name: pl.DataFrame(rows[name], schema=schema, orient="row") for name, schema in DOCUMENTS.tables.items()}
    return recipe.write(tables, facts={"files": len(texts) + len(rejects)})
