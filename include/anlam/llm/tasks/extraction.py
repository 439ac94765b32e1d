"""Asking for the terms in passages of documents."""

import hashlib
import textwrap
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl
from pydantic import AliasChoices, BaseModel, Field

from anlam.handoffs.answers import EXTRACTED
from anlam.handoffs.declaration import REJECTS
from anlam.llm.tasks.base import Answers, Item, Parsed, Task

SHORTEST, LONGEST = 1_500, 6_000
ENDING, LEAST_STEM = 3, 3  # letters of a term's last word: those that inflection may change, and those that must stay
ORIGIN_OF_LIST = {"concepts": "concept", "technical": "technical", "names": "name", "events": "event", "facts": "fact"}


class Passage(BaseModel):
    id: int = Field(validation_alias=AliasChoices("id", "n"))  # version 0.1 asked for n, which BigQuery reads as false
    concepts: list[str] = []
    technical: list[str] = []
    names: list[str] = []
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
    prompt_version = 2
    parser_version = 2
    request_sizes = (4, 1)
    output_tokens_per_item = 200
    max_tokens_per_item = 600

    def parts(self, item: Item) -> list[Item]:
        words = item.text.split(" ")
        halves = (" ".join(words[: len(words) // 2]), " ".join(words[len(words) // 2 :]))
        return [Item(item.key, half) for half in halves] if all(halves) else [item]

    def example_items(self) -> list[Item]:
        return [Item(passage_key(each["text"]), each["text"]) for each in self.examples["question"]["passages"]]

    def question(self, asked: Sequence[Sequence[str]], context: Sequence[str]) -> dict[str, Any]:
        return {"passages": [{"id": number, "text": text} for number, (text,) in enumerate(asked, 1)]}

    def read(self, questions: pl.DataFrame, answers: Answers[Passages], model: str) -> Parsed:
        unanswered, findings, rejects = set(), [], []
        entries = {(request, entry.id): entry for request, answer in answers for entry in answer.passages}
        for request, number, key, text in questions.select("request", "number", "key", "text").iter_rows():
            entry = entries.get((request, number))
            terms = {term: origin for name, origin in ORIGIN_OF_LIST.items() for term in getattr(entry, name, ())}
            present = self._occurring(list(terms), text)
            findings += [(key, term, terms[term]) for term in terms if term in present]
            rejects += [(term, "not in its passage") for term in terms if term not in present]
            if not entry or (terms and not present):  # an entry with none of its passage's terms is about another
                unanswered.add(key)
        tables = {
            "findings": pl.DataFrame(findings, schema=EXTRACTED.tables["findings"], orient="row"),
            "rejects": pl.DataFrame(rejects, schema=REJECTS, orient="row"),
        }
        answered = pl.Series(sorted(set(questions["key"]) - unanswered), dtype=pl.String)
        return Parsed(answered, tables, {"occurrence": (len(findings), len(findings) + len(rejects))})

    def _occurring(self, terms: list[str], passage: str) -> set[str]:
        language = self.run.language
        text, keys = language.lower(" ".join(passage.split())), {term: language.key(term) for term in terms}
        begun = {key for key in keys.values() if key and _without_ending(key) in text}
        others = set(keys.values()) - begun
        inflected = {occurrence.key for occurrence in language.occurrences(passage, others)} if others else set()
        return {term for term, key in keys.items() if key in begun or key in inflected}


def _without_ending(key: str) -> str:
    """The analyser does not know every old or misspelt word, so it cannot find all their forms."""
    return key[: len(key) - min(ENDING, len(key) // 5, max(len(key.rpartition(" ")[2]) - LEAST_STEM, 0))]


TASK = Extraction
