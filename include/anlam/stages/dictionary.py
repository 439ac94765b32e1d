import logging

import polars as pl

from anlam.handoffs.corpus import DICTIONARY
from anlam.handoffs.lexicon import input_digest, read_inputs
from anlam.knowledge.glossary import resolved
from anlam.run import Run
from anlam.storage.output import Output
from anlam.tables.columns import with_domain

log = logging.getLogger(__name__)


def filter_dictionaries(run: Run, inputs: Output) -> Output:
    recipe = DICTIONARY.recipe(
        run.store,
        3,
        files=input_digest(inputs, "dictionaries"),
        glossaries=input_digest(inputs, "glossaries"),
        layouts=run.settings.inputs.model_dump()["layouts"],
        rules=run.rules,
    )
    if done := recipe.find():
        return done
    from anlam.corpus.dictionary_check import read_checked_dictionary
    from anlam.corpus.dictionary_filter import filter_dictionary
    from anlam.readers.glossaries import read_glossary

    pairs, glossary, rejects = ([schema.to_frame()] for schema in DICTIONARY.tables.values())
    layout_of = run.settings.inputs.layout_of
    dictionaries = read_inputs(
        inputs, "dictionaries", lambda path: read_checked_dictionary(path, run.language, layout_of(path))
    )
    for name, entries in dictionaries:
        kept, dropped = filter_dictionary(entries, run.language)
        if kept.is_empty():
            log.warning("No pair of %s passes the filter: `anlam dictionary --rejects` says why", name)
        kept = with_domain(kept, run.knowledge).with_columns(source=pl.lit("dict"), evidence=pl.lit(name))
        pairs.append(kept.select(pairs[0].columns))
        rejects.append(dropped)
    for name, entries in read_inputs(inputs, "glossaries", lambda path: read_glossary(path, run.language)):
        glossary.append(entries.with_columns(evidence=pl.lit(name)))
    tables = {"pairs": pl.concat(pairs), "glossary": resolved(pl.concat(glossary)), "rejects": pl.concat(rejects)}
    return recipe.write(tables, facts={"rows_in": sum(len(entries) for _, entries in dictionaries)})
