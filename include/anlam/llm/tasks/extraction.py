"""Asking for the terms in passages of documents."""

import hashlib
import textwrap
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl
from pydantic import BaseModel

from anlam.handoffs.answers import EXTRACTED
from anlam.handoffs.declaration import REJECTS
from anlam.llm.tasks.base import Answers, Parsed, Task

SHORTEST, LONGEST = 1_500, 6_000
ORIGIN_OF_LIST = {"concepts": "concept", "technical": "technical", "events": "event", "facts": "fact"}


class Passage(BaseModel):
    n: int
    concepts: list[str] = []
    technical: list[str] = []
    events: list[str] = []
    facts: list[str] = []


class Passages(BaseModel):
    passages: list[Passage]


def split_passages(document: str) -> Iterator[str]:
    """A paragraph's own text decides whether a passage ends there, so an amendment changes only its surroundings.

    Passages are known by their text: any change here has every document paid for again.
    """
    passage = ""
    for line in document.splitlines():
        line = " ".join(line.split())
        for paragraph in textwrap.wrap(line, LONGEST) if len(line) > LONGEST else filter(None, [line]):
            passage += f"{paragraph}\n"
            is_boundary = zlib.crc32(paragraph.encode()) % SHORTEST < len(paragraph)
            if len(passage) >= (SHORTEST if is_boundary else LONGEST):
                yield passage
                passage = ""
    if passage:
        yield passage


def passage_key(passage: str) -> str:
    return hashlib.sha256(passage.encode()).hexdigest()[:24]


class Extraction(Task[Passages]):
    subject = "extraction"
    handoff = EXTRACTED
    answer = Passages
    prompt_version = 1
    parser_version = 1
    request_sizes = (4, 1)
    output_tokens_per_item = 110

    def question(self, asked: Sequence[Sequence[str]], context: Sequence[str]) -> dict[str, Any]:
        return {"passages": [{"n": number, "text": text} for number, (text,) in enumerate(asked, 1)]}

    def read(self, questions: pl.DataFrame, answers: Answers[Passages], model: str) -> Parsed:
        answered, findings, rejects = set(), [], []
        numbered = questions.with_columns(n=pl.int_range(1, pl.len() + 1).over("request"))
        entries = {(request, entry.n): entry for request, answer in answers for entry in answer.passages}
        for request, number, key, text in numbered.select("request", "n", "key", "text").iter_rows():
            if entry := entries.get((request, number)):
                terms = {term: origin for name, origin in ORIGIN_OF_LIST.items() for term in getattr(entry, name)}
                present = self._occurring(list(terms), text)
                findings += [(key, term, terms[term]) for term in terms if term in present]
                rejects += [(term, "not in its passage") for term in terms if term not in present]
                if present or not terms:  # an entry with none of its passage's terms is about some other passage
                    answered.add(key)
        return Parsed(
            pl.Series(sorted(answered), dtype=pl.String),
            pl.DataFrame(findings, schema=EXTRACTED.tables["findings"], orient="row"),
            pl.DataFrame(rejects, schema=REJECTS, orient="row"),
            {"occurrence": (len(findings), len(findings) + len(rejects))},
        )

    def _occurring(self, terms: list[str], passage: str) -> set[str]:
        language = self.run.language
        text, keys = language.lower(" ".join(passage.split())), {term: language.key(term) for term in terms}
        verbatim = {key for key in keys.values() if key and key in text}
        others = set(keys.values()) - verbatim
        inflected = {occurrence.key for occurrence in language.occurrences(passage, others)} if others else set()
        return {term for term, key in keys.items() if key in verbatim or key in inflected}


TASK = Extraction
