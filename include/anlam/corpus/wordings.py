"""Which words to add to a search, and which to put in place of others. Both run one way: toward the law's wording."""

from functools import cached_property

import polars as pl

from anlam.corpus.trust import FROM_GLOSSARY, at_least, records_of
from anlam.handoffs.corpus import GLOSSARY, QUOTATIONS, USAGE
from anlam.knowledge.glossary import BUILT_IN, PAIR_OF_ENTRY, REPLACING
from anlam.readers.glossaries import read_built_in_glossary
from anlam.records import PAIR, Trust
from anlam.storage.output import Output

COMMON = 500
"""Uses in the documents, from which a word with another meaning is left to stand for that."""
DOMINANCE, LEAST_USES = 30, 30
"""How many times as often, and how often at least, the documents must use a synonym for it to be the law's wording."""

relation, uses, term_uses = pl.col("relation"), pl.col("uses"), pl.col("term_uses")
COLUMNS = ("key", "term_key", "term", "kind", "source", "domain", "trust", "evidence")


class Wordings:
    """Its tables have a row for each `key` and each `term` that it leads to, with their `uses` and `term_uses`."""

    def __init__(self, release: Output, language: str) -> None:
        self.release, self.language = release, language

    @cached_property
    def pairs(self) -> pl.DataFrame:
        """Co-hyponyms are most of a corpus, and no application acts on them."""
        return records_of(self.release).filter(relation != "co-hyponym").drop("hypernym").collect()

    @cached_property
    def usage(self) -> pl.DataFrame:
        return self.release.table_or_empty("usage", USAGE)

    @cached_property
    def quotations(self) -> pl.Series:
        return self.release.table_or_empty("quotations", QUOTATIONS)["digest"]

    @cached_property
    def glossary(self) -> pl.DataFrame:
        """If the built-in one was not listed, it still tells what it knows of the corpus's own pairs."""
        entries = self.release.table_or_empty("glossary", GLOSSARY)
        if (entries["evidence"] == BUILT_IN).any():
            return entries
        built_in = read_built_in_glossary(self.language).with_columns(evidence=pl.lit(BUILT_IN), **PAIR_OF_ENTRY)
        known = built_in.filter(relation != "alias").join(self.pairs, PAIR, "semi", maintain_order="left")
        known = known.join(entries.select(**PAIR_OF_ENTRY), PAIR, "anti", maintain_order="left")
        return pl.concat([entries, known.drop(PAIR)])

    def expansions(self, trust: Trust = "medium") -> pl.DataFrame:
        """What a glossary leads to; for other keys, the synonyms that the documents use more, or use neither of."""
        is_directed = (pl.col("kind") != "synonym") | (pl.col("ambiguous") & (term_uses > uses))
        listed = self._listed.filter(is_directed, ~pl.col("ambiguous") | self._is_rare)
        synonyms = self._synonyms(trust).join(listed, "key", "anti")
        is_preferred = pl.col("key").is_in(self.glossary["key"].implode())
        used_more = synonyms.filter((term_uses > uses) | ((uses == 0) & ~is_preferred))
        has_used = (term_uses > 0) | (term_uses.max().over("key") == 0)
        return self._best_first(pl.concat([listed.drop("ambiguous"), used_more.filter(has_used)]))

    def replacements(self) -> pl.DataFrame:
        """One for each key at most, and never toward a term that is itself replaced."""
        pinned = self._listed.filter(pl.col("kind").is_in(REPLACING), ~pl.col("ambiguous")).drop("ambiguous")
        dominant = self._synonyms("high").filter(term_uses >= LEAST_USES, term_uses >= DOMINANCE * uses)
        dominant = dominant.join(self._listed.filter(pl.col("kind") != "synonym"), "key", "anti")
        dominant = dominant.join(self.glossary, "key", "anti")
        rows = self._best_first(pl.concat([pinned, dominant])).unique("key", keep="first", maintain_order=True)
        return rows.join(rows, left_on="term_key", right_on="key", how="anti", maintain_order="left")

    @property
    def _is_rare(self) -> pl.Expr:
        """With no documents to tell, a phrase or an everyday word is taken to be."""
        return uses < COMMON if len(self.usage) else pl.col("key").str.contains(" ") | (pl.col("kind") == "alias")

    @cached_property
    def _listed(self) -> pl.DataFrame:
        kinds = ["preferred", "former", "abbreviation", "synonym", "alias"]
        rows = self.glossary.filter(relation.is_in(kinds)).rename({"key": "term_key", "relation": "kind"})
        rows = rows.with_columns(key="other_key", source=pl.lit("dict"), trust=pl.lit("high"))
        return self._with_uses(rows.select(*COLUMNS, "ambiguous"))

    def _synonyms(self, trust: Trust) -> pl.DataFrame:
        """Both ways round, but for those to which a glossary gives a direction or a second meaning."""
        pairs = self.pairs.filter(at_least(trust), relation="synonym")
        special = self.glossary.filter((relation != "synonym") | pl.col("ambiguous")).select(**PAIR_OF_ENTRY)
        # Folded, a glossary's pair has other keys than its entry: ilişikte, ekte.
        folded = pairs.filter(pl.col("evidence").is_in([BUILT_IN, FROM_GLOSSARY])).select(PAIR)
        folded = folded.join(self.glossary.select(**PAIR_OF_ENTRY), PAIR, "anti")
        pairs = pairs.join(pl.concat([special, folded]), PAIR, "anti").with_columns(kind=pl.lit("synonym"))
        ways = (pairs.with_columns(key=f"key{a}", term_key=f"key{b}", term=f"term{b}") for a, b in ("12", "21"))
        return self._with_uses(pl.concat(ways).select(COLUMNS))

    def _with_uses(self, rows: pl.DataFrame) -> pl.DataFrame:
        of_term = self.usage.rename({"key": "term_key", "uses": "term_uses"})
        rows = rows.join(self.usage, "key", "left").join(of_term, "term_key", "left")
        return rows.with_columns(pl.col("uses", "term_uses").fill_null(0))

    def _best_first(self, rows: pl.DataFrame) -> pl.DataFrame:
        order = ("key", pl.col("kind") != "preferred", pl.col("kind") == "synonym", -term_uses, "term_key")
        return rows.sort(order).unique(["key", "term_key"], keep="first", maintain_order=True)
