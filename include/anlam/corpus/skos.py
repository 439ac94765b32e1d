"""A release as a SKOS concept scheme, in Turtle."""

import json
from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import quote

import polars as pl

from anlam.knowledge.glossary import REPLACING
from anlam.records import LINK_FIELDS

PREFIXES = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix lexinfo: <http://www.lexinfo.net/ontology/3.0/lexinfo#> .
"""


def skos(records: pl.DataFrame, glossary: pl.DataFrame, language: str, release: str) -> Iterator[str]:
    """A concept for each term, but a dated term or an abbreviation is only a label of the term in force."""
    concepts = _Concepts(records, glossary)
    scheme = f"urn:anlam:{language}"

    def text(term: str) -> str:
        return f"{json.dumps(term, ensure_ascii=False)}@{language}"

    def address(key: str) -> str:
        return f"<{scheme}:{quote(key, safe='')}>"

    yield f"{PREFIXES}\n<{scheme}> a skos:ConceptScheme ;\n    skos:prefLabel {text(f'anlam {release}')} .\n"
    for key in sorted(concepts.terms.keys() - concepts.leaders.keys()):
        term, links = concepts.terms[key], concepts.links[key]
        values = {
            "skos:inScheme": [f"<{scheme}>"],
            "skos:prefLabel": [text(term)],
            "skos:altLabel": map(text, links["synonym"] - {term}),
            "skos:hiddenLabel": map(text, links["alias"] - links["synonym"] - {term}),
            "skos:broader": map(address, links["hypernym"] - {key}),
            "lexinfo:antonym": map(address, links["antonym"] - {key}),
        }
        lines = (f"    {name} {listed}" for name, own in values.items() if (listed := ", ".join(sorted(own))))
        yield " ;\n".join([f"\n{address(key)} a skos:Concept", *lines]) + " .\n"


class _Concepts:
    def __init__(self, records: pl.DataFrame, glossary: pl.DataFrame) -> None:
        replaced = glossary.filter(pl.col("relation").is_in([*REPLACING, "abbreviation"]), ~pl.col("ambiguous"))
        replaced = replaced.join(glossary, left_on="other_key", right_on="key", how="anti", maintain_order="left")
        self.leaders = dict(replaced.select("other_key", "key").iter_rows())
        self.terms: dict[str, str] = {}
        self.links: defaultdict[str, defaultdict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for key1, key2, term1, term2, relation, hypernym in records.select(LINK_FIELDS).iter_rows():
            self.terms |= {key1: term1, key2: term2}
            for own, key, term in ((key1, key2, term2), (key2, key1, term1)):
                self._link(own, relation, term if relation == "synonym" else self._concept(key))
                if hypernym:
                    self._link(own, "hypernym", self._concept(hypernym))
                    self.terms.setdefault(hypernym, hypernym)
        labels = pl.concat([replaced.with_columns(relation=pl.lit("synonym")), glossary.filter(relation="alias")])
        for key, term, relation, other in labels.select("key", "term", "relation", "other").iter_rows():
            self.terms.setdefault(key, term)
            self._link(key, relation, other)

    def _concept(self, key: str) -> str:
        return self.leaders.get(key, key)

    def _link(self, key: str, relation: str, value: str) -> None:
        if relation != "co-hyponym":  # they share their broader concept
            self.links[self._concept(key)][relation].add(value)
