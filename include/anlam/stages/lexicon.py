"""The listed terms and the extracted ones, with one entry for all the spellings and inflections of a term."""

from collections import Counter
from collections.abc import Sequence

import polars as pl

from anlam.handoffs.declaration import Recipe
from anlam.handoffs.lexicon import LEXICON, input_digest, read_inputs
from anlam.language.rules import RuleLanguage
from anlam.run import Run
from anlam.storage.output import Output, numbered
from anlam.tables.columns import each_distinct

WORD = r"\p{L}+"


def lexicon_recipe(run: Run, inputs: Output, documents: Output, plan: Output, shards: Sequence[Output]) -> Recipe:
    return LEXICON.recipe(
        run.store,
        3,
        {"documents": documents, "plan": plan, **numbered("shard", shards)},
        files=input_digest(inputs, "terms"),
        column=run.settings.inputs.term_column,
        rules=run.rules,
    )


def build_lexicon(run: Run, inputs: Output, documents: Output, plan: Output, shards: Sequence[Output]) -> Output:
    recipe, column = lexicon_recipe(run, inputs, documents, plan, shards), run.settings.inputs.term_column
    if done := recipe.find():
        return done
    from anlam.readers.terms import read_placed_terms

    lists = read_inputs(inputs, "terms", lambda path: read_placed_terms(path, run.language, column))
    listed = [(term, f"{name}, {place}") for name, terms in lists for term, place in terms]
    seeds = pl.DataFrame(listed, {"term": pl.String, "place": pl.String}, orient="row")
    mentions = pl.concat(
        [
            seeds.with_columns(origin=pl.lit("seed")),
            documents.table("found"),
            *(shard.table("findings", ["term", "origin"]) for shard in shards),
        ],
        how="diagonal",
    )
    tables = _entries(mentions, run.language)
    tables["lexicon"] = _with_uses(tables["lexicon"], documents, run.language)
    return recipe.write(tables, facts={"rows_in": len(mentions), "listed": len(seeds)})


def _entries(mentions: pl.DataFrame, language: RuleLanguage) -> dict[str, pl.DataFrame]:
    spellings = each_distinct(mentions["term"], language.tidy)
    forms = each_distinct(spellings, language.lower)
    mentions = mentions.with_columns(
        spelling=spellings,
        form=forms,
        reason=each_distinct(forms, language.fault),
        expansion=each_distinct(mentions["expansion"].fill_null(""), language.key),
    )
    sound = mentions.filter(pl.col("reason").is_null())
    folds = _folds(sound, language)
    sound = sound.with_columns(key=pl.col("form").replace(folds), expansion=pl.col("expansion").replace(folds))
    expansions = pl.col("expansion").filter(pl.col("expansion") != "").unique()
    entries = sound.group_by("key").agg(
        spellings=pl.col("spelling").sort(),
        origins=pl.col("origin").unique().sort(),
        forms=pl.col("form").filter(pl.col("form") != pl.col("key")).unique().sort(),
        # An abbreviation that stands for two things stands for neither.
        expansion=pl.when(expansions.len() == 1).then(expansions.first()).otherwise(pl.lit("")),
        mentions=pl.len(),
    )
    terms = map(language.entry_spelling, entries["key"].to_list(), entries["spellings"].to_list())
    return {
        "lexicon": entries.with_columns(term=pl.Series(terms, dtype=pl.String)).sort("key"),
        "rejects": mentions.drop_nulls("reason").with_columns(pl.col("place").fill_null(""), item="term"),
    }


def _folds(mentions: pl.DataFrame, language: RuleLanguage) -> dict[str, str]:
    """What an abbreviation stands for is a name, and keeps its plural unless its singular is a term as well."""
    forms = mentions["form"].unique().sort().to_list()
    folds = language.fold(forms)
    entries = Counter(folds.get(form, form) for form in forms)
    names = set(mentions.filter(origin="expansion")["form"])
    return {form: entry for form, entry in folds.items() if form not in names or entries[entry] > 1}


def _with_uses(lexicon: pl.DataFrame, documents: Output, language: RuleLanguage) -> pl.DataFrame:
    """How often the documents use each term's rarest word: enough to tell a living term from a dead one."""
    words = documents.scan("documents").select(word=pl.col("text").str.extract_all(WORD)).explode("word").drop_nulls()
    counts = words.group_by("word").len().collect(engine="streaming")
    counts = counts.group_by(each_distinct(counts["word"], language.lower)).agg(pl.sum("len"))
    parts = lexicon.select("key", word=pl.col("key").str.extract_all(WORD)).explode("word").join(counts, "word", "left")
    uses = parts.group_by("key").agg(uses=pl.col("len").fill_null(0).min())
    return lexicon.join(uses, "key", maintain_order="left")
