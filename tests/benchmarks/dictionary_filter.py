"""How many of the thesaurus's pairs the wordnet confirms, with and without the test of ambiguity."""

import polars as pl

from anlam.corpus.dictionary_filter import filter_dictionary
from anlam.knowledge import load_knowledge
from anlam.language import load_language
from anlam.readers.dictionaries import read_dictionary
from anlam.tables.columns import each_distinct
from tests.benchmarks.harness import argument_parser, print_table

OUR_REASONS = ["ambiguous", "a piece of a sentence", "a verb and a word that is none"]


def main():
    parser = argument_parser(__doc__)
    data = parser.parse_args().data or parser.error("this needs the real thesaurus: give --data")
    language, knowledge = load_language("tr"), load_knowledge("tr")
    kept, rejects = filter_dictionary(read_dictionary(data.thesaurus, language), language)
    sides = rejects.filter(pl.col("reason").is_in(OUR_REASONS))["item"].str.split(" | ")
    keys = [each_distinct(sides.list.get(side), language.key) for side in (0, 1)]
    ambiguous = set(pl.select(key1=pl.min_horizontal(keys), key2=pl.max_horizontal(keys)).rows())
    kept = set(kept.select("key1", "key2").rows())
    known = {language.key(term) for synset in knowledge.senses.synsets for term in synset.terms}

    def row(name, pairs):
        judged = [pair for pair in pairs if known.issuperset(pair)]
        confirmed = sum("synonym" in knowledge.relations(*pair) for pair in judged)
        return name, len(pairs), len(judged), f"{confirmed / len(judged):.1%}"

    rows = [row("At most two candidates", kept | ambiguous), row("And the other tests", kept)]
    print_table("The dictionary filter", ["Filter", "Pairs", "Both words in KeNet", "Synonyms there"], rows)


if __name__ == "__main__":
    main()
