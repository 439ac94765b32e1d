import polars as pl

from anlam.handoffs.corpus import DICTIONARY
from anlam.handoffs.lexicon import input_digest, read_inputs
from anlam.knowledge.glossary import resolved
from anlam.run import Run
from anlam.storage.output import Output
from anlam.tables.columns import with_domain


def filter_dictionaries(run: Run, inputs: Output) -> Output:
    recipe = DICTIONARY.recipe(
        run.store,
        2,
        files=input_digest(inputs, "dictionaries"),
        glossaries=input_digest(inputs, "glossaries"),
        rules=run.rules,
    )
    if done := recipe.find():
        return done
    from anlam.corpus.dictionary_filter import filter_dictionary
    from anlam.readers.dictionaries import read_dictionary
    from anlam.readers.glossaries import read_glossary

    pairs, glossary, rejects = ([schema.to_frame()] for schema in DICTIONARY.tables.values())
    dictionaries = read_inputs(inputs, "dictionaries", lambda path: read_dictionary(path, run.language))
    for name, entries in dictionaries:
        kept, dropped = filter_dictionary(entries, run.language)
        kept = with_domain(kept, run.knowledge).with_columns(source=pl.lit("dict"), evidence=pl.lit(name))
        pairs.append(kept.select(pairs[0].columns))
        rejects.append(dropped)
    for name, entries in read_inputs(inputs, "glossaries", lambda path: read_glossary(path, run.language)):
        glossary.append(entries.with_columns(evidence=pl.lit(name)))
    tables = {"pairs": pl.concat(pairs), "glossary": resolved(pl.concat(glossary)), "rejects": pl.concat(rejects)}
    return recipe.write(tables, facts={"rows_in": sum(len(entries) for _, entries in dictionaries)})
