"""Whether a file that reads as a dictionary is one, by what the language, the wordnet and the glossary know."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import polars as pl

from anlam.errors import AnlamError
from anlam.knowledge import load_knowledge
from anlam.knowledge.glossary import PAIRED
from anlam.language import known_languages, load_language
from anlam.language.rules import RuleLanguage
from anlam.readers.dictionaries import read_dictionary
from anlam.readers.glossaries import read_built_in_glossary
from anlam.settings.section import Layout

SAMPLE = 600
LEAST_TERMS = 5
LEAST_LINKED = 0.25
"""Of the synonyms whose terms are both known. Words paired at random have almost none."""
GRACE = 2  # standard deviations, so that a short dictionary is not refused for bad luck
Pair = tuple[str, str]


def read_checked_dictionary(path: Path, language: RuleLanguage, layout: Layout | None) -> pl.DataFrame:
    """A file whose relation the user has stated is taken at their word."""
    entries = read_dictionary(path, language, layout)
    if not (layout and layout.relation) and (seeming := next(_doubts(entries, language), None)):
        raise AnlamError(
            f"{path}: seems to be {seeming}. If it is a dictionary, state its relation with --relation, "
            "or under inputs.layouts"
        )
    return entries


def _doubts(entries: pl.DataFrame, language: RuleLanguage) -> Iterator[str]:
    for relation in ("synonym", "antonym"):
        rows = entries.filter(pl.col("candidate") != "", relation=relation).select("headword", "candidate")
        pairs = rows.sample(min(SAMPLE, len(rows)), seed=0).rows()
        yield from _by_words(pairs, language)
        yield from _by_links([(language.key(a), language.key(b)) for a, b in pairs], relation, language)


def _by_words(pairs: list[Pair], language: RuleLanguage) -> Iterator[str]:
    """Old terms are as unknown to the analyser as foreign ones, so one side may be, if nothing else is amiss."""
    sides = [[language.key(term) for term in side if not _is_code(term)] for side in zip(*pairs, strict=True)]
    sides = [[key for key in side if key] for side in sides]
    sides = [side for side in sides if len(side) >= max(LEAST_TERMS, len(pairs) / 2)]
    for side in sides:
        if _share(side, lambda key: _is_name(key, language)) > 1 / 3:
            yield f"a list of names, such as {side[0]!r}"
    strange = [side for side in sides if _share(side, lambda key: _is_made_of(key, language)) < 0.5]
    for side in strange:
        for other in (load_language(code) for code in known_languages() if code != language.code):
            if _share(side, lambda key, other=other: _is_made_of(key, other)) > 0.6:  # type: ignore[misc]
                yield f"a list of words in {other.name}, or of translations"
        if len(strange) == 2 or _share(side, lambda key: bool(re.search(language.foreign_spelling, key))) > 0.1:
            yield f"in another language, or garbled: most of its words, such as {side[0]!r}, are not {language.name}"


def _is_code(term: str) -> bool:
    """An abbreviation says nothing of the language."""
    return " " not in term and len(term) < 8 and sum(map(str.isupper, term)) > 1


def _is_name(key: str, language: RuleLanguage) -> bool:
    """Of a place or a person. Many surnames are common words, and many institutions begin with a name."""
    words = key.split()
    is_institution = words[-1] in language.words["name_heads"] | language.words["likely_name_heads"]
    return len(words) < 4 and not is_institution and "name" in map(language.word_type, words)


def _is_made_of(key: str, language: RuleLanguage) -> bool:
    words = re.findall(r"[^\W\d_]+", key)
    return 2 * sum(map(language.knows, words)) > len(words)


def _share(keys: list[str], test: Callable[[str], bool]) -> float:
    return sum(map(test, keys)) / len(keys)


def _by_links(pairs: list[Pair], claimed: str, language: RuleLanguage) -> Iterator[str]:
    if not pairs:
        return
    knowledge, glossary = load_knowledge(language.code), read_built_in_glossary(language.code)
    listed = {
        frozenset(keys): PAIRED.get(relation, "synonym")
        for *keys, relation in glossary.filter(pl.col("relation") != "group")
        .select("key", "other_key", "relation")
        .rows()
    }
    found: Counter[str] = Counter()
    examples: dict[str, Pair] = {}
    for pair in pairs:
        relations = {listed.get(frozenset(pair)), *knowledge.relations(*pair)}
        if pair[0] != pair[1] and (relations != {None} or all(key in knowledge.senses for key in pair)):
            verdict = next((each for each in (claimed, "synonym", "antonym") if each in relations), "none")
            found[verdict] += 1
            examples.setdefault(verdict, pair)
    other, total = "antonym" if claimed == "synonym" else "synonym", found.total()
    if found[other] >= max(2, found[claimed] / 4, total / 10):
        among = " in part" if found[claimed] > found[other] else ""
        yield f"a list of {other}s{among}, such as {' and '.join(examples[other])}, and not of {claimed}s"
    spread = (total * LEAST_LINKED * (1 - LEAST_LINKED)) ** 0.5
    if claimed == "synonym" and found[claimed] < LEAST_LINKED * total - GRACE * spread:
        yield (
            f"a list of something else: of {total:,} pairs of known words, only {found[claimed]:,} are known synonyms, "
            f"unlike {' and '.join(examples.get('none') or examples[other])}"
        )
