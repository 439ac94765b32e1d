"""A task gives the prompt and reads the answers. It knows no provider."""

import json
import tomllib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from typing import Any, ClassVar, Generic, TypeVar

import polars as pl
from pydantic import BaseModel

from anlam.handoffs.declaration import Handoff
from anlam.llm.ledger import Intent
from anlam.records.plans import Subject
from anlam.run import Run
from anlam.storage.digests import digest_of

Answer = TypeVar("Answer", bound=BaseModel)
Answers = Iterable[tuple[str, Answer]]
"""Each with its request's id. One at a time: the garbage collector would comb through a whole job's again and again."""

# The digests of the prompts that version 0.1 shipped, which its ledger does not have.
UNRECORDED_INSTRUCTIONS = {
    "extraction-tr": "9c6f33684f8e8c05",
    "labelling-tr": "1d0ecf6f6817e4cc",
    "extraction-en": "44d242e9b903f418",
    "labelling-en": "c043af96f5f21a50",
}


@dataclass(frozen=True)
class Parsed:
    answered: pl.Series
    findings: pl.DataFrame
    rejects: pl.DataFrame
    quality: dict[str, tuple[int, int]]
    """The hits and trials of each measure."""


class Task(ABC, Generic[Answer]):
    subject: ClassVar[Subject]
    handoff: ClassVar[Handoff]
    answer: type[Answer]
    """Gives both the schema that is sent and the parser of what comes back."""
    prompt_version: ClassVar[int]
    """Bump it when the question or the schema changes; the instruction has its digest. Old answers stay in use."""
    parser_version: ClassVar[int]
    """Bump it when `read` changes. Stored answers are read again, for nothing."""
    request_sizes: ClassVar[tuple[int, ...]]
    """Items in a request, on the first try, the second, and so on."""
    output_tokens_per_item: ClassVar[float]
    """The estimate until the ledger knows better."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.name = f"{self.subject}-{run.settings.language}"

    @cached_property
    def examples(self) -> dict[str, Any]:
        path = files(f"anlam.language.{self.run.settings.language}") / "prompts.toml"
        return tomllib.loads(path.read_text(encoding="utf-8"))[self.subject]

    @cached_property
    def instruction(self) -> str:
        template = (files(__package__) / f"{self.subject}.txt").read_text(encoding="utf-8")
        examples = {name: compact(value) if isinstance(value, dict) else value for name, value in self.examples.items()}
        return template.format(language=self.run.language.name, **examples)

    @cached_property
    def instruction_digest(self) -> str:
        return digest_of(self.instruction)[:16]

    def was_asked_by(self, intent: Intent) -> bool:
        """Whether the job had this very prompt."""
        instruction = intent.instruction or UNRECORDED_INSTRUCTIONS.get(intent.topic)
        return (intent.topic, intent.prompt, instruction) == (self.name, self.prompt_version, self.instruction_digest)

    @abstractmethod
    def question(self, asked: Sequence[Sequence[str]], context: Sequence[str]) -> dict[str, Any]:
        """The texts, cluster by cluster. They go to the model as JSON, apart from the instruction."""

    @abstractmethod
    def read(self, questions: pl.DataFrame, answers: Answers[Answer], model: str) -> Parsed:
        """`questions` has a request, key and text for each item."""


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
