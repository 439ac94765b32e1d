"""Passages that use both sides of an antonym pair."""

import re
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

from anlam.applications.guesses import Basis, guess_antonyms, models_for
from anlam.applications.positions import Lines
from anlam.applications.thesaurus import Config, Thesaurus, open_thesaurus
from anlam.language.rules import Occurrence
from anlam.readers.documents import unwrapped

Within = Literal["paragraph", "document"]
Passage = dict[str, Occurrence]
"""The first use of each term, in order."""

QUOTED = 600  # characters of a passage


@dataclass(frozen=True)
class Contradiction:
    term1: str
    term2: str
    start1: int
    end1: int
    start2: int
    end2: int
    line: int
    passage: str
    basis: Basis


def contradictions(
    text: str, config: Config = None, *, within: Within = "paragraph", models: bool = True, release: str | None = None
) -> list[Contradiction]:
    """One for each pair in each passage; `term1` is the side that comes first."""
    thesaurus, lines = open_thesaurus(config, release), Lines(text)
    missing = thesaurus.missing_terms(text) if models and models_for(thesaurus, "classifier") else set()
    # Looked for apart, so that a missing term does not hide a known one inside it.
    found = thesaurus.occurrences(text, set(thesaurus.links("antonym")["key"].to_list()))
    found = sorted(found + thesaurus.occurrences(text, missing), key=lambda term: term.start)
    breaks = [match.end() for match in re.finditer("\n", unwrapped(text))] if within == "paragraph" else []
    bounds = [0, *breaks, len(text)]
    passages: dict[int, Passage] = defaultdict(dict)
    for term in found:
        passages[bisect_right(breaks, term.start)].setdefault(term.key, term)
    antonyms = _antonyms(list(passages.values()), missing, thesaurus)
    return [
        Contradiction(
            first.key,
            second.key,
            *first[1:],
            *second[1:],
            lines.at(first.start)[0],
            _quote(text, bounds[number], max(bounds[number + 1], second.end), first, second),
            basis,
        )
        for number, passage in passages.items()
        for first in passage.values()
        for other, basis in antonyms[first.key].items()
        if (second := passage.get(other)) and first.start < second.start
    ]


def _antonyms(passages: list[Passage], missing: set[str], thesaurus: Thesaurus) -> dict[str, dict[str, Basis]]:
    known = thesaurus.related({key for passage in passages for key in passage}, "antonym")
    antonyms: dict[str, dict[str, Basis]] = {key: dict.fromkeys(others, "corpus") for key, others in known.items()}
    pairs = {
        (min(key, other), max(key, other))
        for passage in passages
        for key in missing.intersection(passage)
        for other in passage
        if other != key
    }
    for key, other in guess_antonyms(sorted(pairs), thesaurus):
        antonyms[key][other] = antonyms[other][key] = "model"
    return antonyms


def _quote(text: str, start: int, end: int, *terms: Occurrence) -> str:
    """The passage or, if it is long, what surrounds each of the two terms."""
    reach = QUOTED // 4
    spans = [(max(start, term.start - reach), min(end, term.end + reach)) for term in terms]
    if end - start <= QUOTED:
        spans = [(start, end)]
    elif spans[0][1] >= spans[1][0]:
        spans = [(spans[0][0], spans[1][1])]
    return " … ".join(" ".join(text[first:last].split()) for first, last in spans)
