"""The offline labeller: glossary and wordnet look-up, and rules of term formation. It abstains when unsure."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

import polars as pl

from anlam.corpus.trust import FROM_GLOSSARY
from anlam.knowledge.base import KnowledgeBase
from anlam.knowledge.glossary import pairs_of
from anlam.labelling.formation import Compounds, Partners, Swaps, listed_partners
from anlam.labelling.lookup import Lookup
from anlam.language.grammar import Grammar
from anlam.language.likeness import skeleton
from anlam.language.rules import RuleLanguage
from anlam.readers.glossaries import read_built_in_glossary
from anlam.records import PAIR, RELATIONS, Relation


class Claim(NamedTuple):
    key: str
    other: str
    relation: Relation
    evidence: str


def label_terms(
    language: RuleLanguage, knowledge: KnowledgeBase, lexicon: pl.DataFrame, keys: Sequence[str]
) -> pl.DataFrame:
    """The relations of `keys`, a shard of the lexicon, as the columns key, other, relation and evidence.

    A key's rows do not depend on its shard, so a pair of lexicon terms comes once from each of them, with one label.
    """
    settled = [claim for claim in _settle(claims(knowledge, lexicon, keys)) if not _is_copy(knowledge.grammar, claim)]
    others = lexicon.filter(pl.col("key").is_in([claim.other for claim in settled]))
    glossary = read_built_in_glossary(language.code)
    spellings = dict(glossary.select("other_key", "other").rows() + glossary.select("key", "term").rows())
    spellings |= dict(others.select("key", "term").rows())
    rows = [
        claim._replace(other=spellings.get(claim.other) or language.tidy(knowledge.senses.spelling(claim.other)))
        for claim in settled
    ]
    return pl.DataFrame(rows, schema=dict.fromkeys(Claim._fields, pl.String), orient="row").sort("key", "other")


def claims(knowledge: KnowledgeBase, lexicon: pl.DataFrame, keys: Sequence[str]) -> Iterator[Claim]:
    """What each source says, the surest first, with conflicts left in."""
    asked, known = set(keys), set(lexicon["key"].to_list())
    yield from (claim for claim in _glossary(knowledge.code) if claim.key in asked)
    yield from (claim for claim in _abbreviations(lexicon, known) if claim.key in asked)
    guesses = _guesses(knowledge, Lookup(knowledge, known), keys)
    yield from (claim for claim in guesses if claim.other in known or claim.other in knowledge.senses)
    clusters = lexicon.filter(pl.col("key").is_in(list(keys)).any().over("cluster")).group_by("cluster").agg("key")
    pairs = chain.from_iterable(map(Compounds(knowledge).same_head, clusters["key"].to_list()))
    yield from (Claim(key, other, "co-hyponym", "rule:same-head") for key, other in pairs if key in asked)


def _glossary(code: str) -> Iterator[Claim]:
    for first, second, relation in pairs_of(read_built_in_glossary(code)).select(*PAIR, "relation").iter_rows():
        yield from (Claim(first, second, relation, FROM_GLOSSARY), Claim(second, first, relation, FROM_GLOSSARY))


def _guesses(knowledge: KnowledgeBase, lookup: Lookup, keys: Sequence[str]) -> Iterator[Claim]:
    """Most of the forms that the rules build are no terms at all."""
    grammar, meanings = knowledge.grammar, knowledge.meanings
    sources: list[tuple[Partners, Relation, str]] = [
        (Swaps(grammar, listed_partners(meanings.synonyms)).of, "synonym", "rule:synonym-swap"),
        (Swaps(grammar, listed_partners(meanings.antonyms)).of, "antonym", "rule:antonym-swap"),
        (lookup.synonyms, "synonym", "wordnet"),
        (lookup.antonyms, "antonym", "wordnet"),
        (lookup.co_hyponyms, "co-hyponym", "wordnet"),
        (Swaps(grammar, cache(lookup.synonyms)).within, "synonym", "rule:wordnet-swap"),
    ]
    for key in keys:
        yield from (Claim(key, other, "antonym", f"rule:{rule}") for other, rule in grammar.negations(key))
        for source, relation, evidence in sources:
            yield from (Claim(key, other, relation, evidence) for other in source(key))


def _abbreviations(lexicon: pl.DataFrame, known: set[str]) -> Iterator[Claim]:
    for key, expansion in lexicon.filter(pl.col("expansion") != "").select("key", "expansion").rows():
        if expansion in known:
            yield Claim(key, expansion, "synonym", "rule:abbreviation")
            yield Claim(expansion, key, "synonym", "rule:abbreviation")


def _settle(claims: Iterable[Claim]) -> Iterator[Claim]:
    """The glossary decides a pair. Otherwise a co-hyponym gives way to the closer relations, which cancel out."""
    pairs: dict[tuple[str, str], dict[Relation, Claim]] = defaultdict(dict)
    for claim in claims:
        pairs[claim.key, claim.other].setdefault(claim.relation, claim)
    for said in pairs.values():
        if listed := [claim for claim in said.values() if claim.evidence == FROM_GLOSSARY]:
            yield min(listed, key=lambda claim: RELATIONS.index(claim.relation))
        elif not ("synonym" in said and "antonym" in said):
            yield said.get("synonym") or said.get("antonym") or said["co-hyponym"]


def _is_copy(grammar: Grammar, claim: Claim) -> bool:
    """Whether its two terms are one, spelt or inflected in two ways."""
    same_start = claim.key[:2] == claim.other[:2]
    return skeleton(claim.key) == skeleton(claim.other) or (same_start and grammar.inflects(claim.key, claim.other))
