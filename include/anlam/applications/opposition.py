"""Two statements of a document that say opposite things of the same subject."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from typing import Literal

from anlam.applications.clashes import ClashFinder, Kind
from anlam.applications.current import Config, open_thesaurus
from anlam.applications.guesses import Basis
from anlam.applications.positions import Lines
from anlam.applications.statements import StatementReader
from anlam.applications.subjects import Subjects
from anlam.applications.thesaurus import Thesaurus
from anlam.readers.documents import unwrapped

Within = Literal["paragraph", "document"]
QUOTED = 300  # characters of a statement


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
    kind: Kind
    line2: int


def contradictions(
    text: str, config: Config = None, *, within: Within = "document", models: bool = True, release: str | None = None
) -> list[Contradiction]:
    """One for each pair of sentences at most, in order; `term1` is the side that comes first."""
    return contradictions_in(text, open_thesaurus(config, release), within=within, models=models)


def contradictions_in(text: str, thesaurus: Thesaurus, *, within: Within, models: bool) -> list[Contradiction]:
    lines, subjects = Lines(text), Subjects(StatementReader(thesaurus.language).read(text))
    finder = ClashFinder(text, thesaurus, ask_model=models and "classifier" in thesaurus.models)
    breaks = [match.end() for match in re.finditer("\n", unwrapped(text))] if within == "paragraph" else []
    found: dict[tuple[int, int], Contradiction] = {}
    for first, second in subjects.alike():
        sentences = first.sentence, second.sentence
        if sentences in found or bisect_right(breaks, first.start) != bisect_right(breaks, second.start):
            continue
        for clash in finder.between(first, second):
            if subjects.are_same(first, second, clash):
                kind, one, other, basis = clash
                passage = " … ".join(" ".join(text[each.start : each.end].split())[:QUOTED] for each in (first, second))
                line, line2 = lines.at(one.start)[0], lines.at(other.start)[0]
                found[sentences] = Contradiction(
                    one.key, other.key, one.start, one.end, other.start, other.end, line, passage, basis, kind, line2
                )
                break
    return sorted(found.values(), key=lambda each: (each.start1, each.start2))
