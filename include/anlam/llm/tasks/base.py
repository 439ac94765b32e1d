"""A task gives the prompt and reads the answers. It knows no provider."""

import json
import tomllib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from typing import Annotated, Any, ClassVar, Generic, NamedTuple, TypeVar

import polars as pl
from pydantic import BaseModel, Field

from anlam.handoffs.declaration import Handoff
from anlam.llm.ledger import Intent
from anlam.run import Run
from anlam.storage.digests import digest_of

Answer = TypeVar("Answer", bound=BaseModel)
Answers = Iterable[tuple[str, Answer]]
"""Each with its request's id. One at a time: the garbage collector would comb through a whole job's again and again."""
Number = Annotated[int, Field(ge=-(2**31), le=2**31)]
"""An item's, in its request. Whatever a model writes there must fit a column."""
Measures = dict[str, tuple[int, int]]
"""The hits and trials of each."""


class Item(NamedTuple):
    key: str
    text: str


@dataclass(frozen=True)
class Parsed:
    answered: pl.Series
    tables: dict[str, pl.DataFrame]
    """The hand-off's own, and `rejects`."""
    quality: Measures


class Task(ABC, Generic[Answer]):
    subject: ClassVar[str]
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
    max_tokens_per_item: ClassVar[int]
    """Room for a generous answer. A model that repeats itself without end is stopped here."""

    def __init__(self, run: Run, name: str = "") -> None:
        """Answers are kept under the name, so those of another name than the usual never reach the corpus."""
        self.run = run
        self.name = name or f"{self.subject}-{run.settings.language}"

    @cached_property
    def prompts(self) -> dict[str, Any]:
        path = files(f"anlam.language.{self.run.settings.language}") / "prompts.toml"
        return tomllib.loads(path.read_text(encoding="utf-8"))

    @property
    def examples(self) -> dict[str, Any]:
        return self.prompts[self.subject]

    @cached_property
    def instruction(self) -> str:
        template = (files(__package__) / f"{self.subject}.txt").read_text(encoding="utf-8")
        examples = {name: compact(value) if isinstance(value, dict) else value for name, value in self.examples.items()}
        return template.format(language=self.run.language.name, **examples)

    @cached_property
    def instruction_digest(self) -> str:
        return digest_of(self.instruction)[:16]

    @cached_property
    def schema(self) -> dict[str, Any]:
        """With no `$ref`, which fails a whole job on Vertex, and no keyword that some server refuses."""
        schema = self.answer.model_json_schema()
        return _inlined(schema, schema.get("$defs", {}))

    @property
    def versions(self) -> list[object]:
        return [self.prompt_version, self.instruction_digest, self.parser_version]

    def was_asked_by(self, intent: Intent) -> bool:
        """Whether the job had this very prompt."""
        prompt = (self.name, self.prompt_version, self.instruction_digest)
        return (intent.topic, intent.prompt, intent.instruction) == prompt

    def arranged(self, clusters: list[list[Item]]) -> list[list[Item]]:
        """What one request shows, in order."""
        return clusters

    def parts(self, item: Item) -> list[Item]:
        """Smaller ones under the same key, for an item that does not fit a model's context."""
        return [item]

    @abstractmethod
    def question(self, asked: Sequence[Sequence[str]], context: Sequence[str]) -> dict[str, Any]:
        """The texts, cluster by cluster. They go to the model as JSON, apart from the instruction."""

    @abstractmethod
    def example_items(self) -> list[Item]:
        """For a trial of the model."""

    @abstractmethod
    def read(self, questions: pl.DataFrame, answers: Answers[Answer], model: str) -> Parsed:
        """`questions` has a request, key and text for each item, and its `number` in that request."""


def _inlined(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    if "$ref" in schema:
        return _inlined(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    plain: dict[str, Any] = {name: schema[name] for name in ("type", "enum", "required") if name in schema}
    if "items" in schema:
        plain["items"] = _inlined(schema["items"], definitions)
    if "properties" in schema:
        plain["properties"] = {name: _inlined(part, definitions) for name, part in schema["properties"].items()}
    return plain


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
