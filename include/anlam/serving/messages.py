"""The bodies of requests and replies."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from anlam.applications.opposition import Contradiction, Within
from anlam.applications.relations import Related
from anlam.applications.standardization import Variant
from anlam.language.spelling import MAX_TERM_LENGTH

MAX_QUERY = 2000
MAX_PAIRS = 10_000

Term = Annotated[str, Field(min_length=1, max_length=MAX_TERM_LENGTH)]


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Text(Request):
    text: str
    models: bool = Field(default=True, description="Whether to ask the models about terms that the release lacks")


class Statements(Text):
    within: Within = "document"


class Pair(BaseModel):
    term1: Term
    term2: Term


class Pairs(Request):
    pairs: list[Pair] = Field(max_length=MAX_PAIRS)
    related: bool = Field(default=False, description="The pairs are known to be related: only say how")


class Reply(BaseModel):
    release: str


class Health(BaseModel):
    status: Literal["ok", "stale", "waiting"] = Field(description="`stale`: the last look at the store failed")
    release: str | None
    models: dict[str, str]


class Expansion(Reply):
    query: str = Field(description="In Lucene syntax")


class Variants(Reply):
    variants: list[Variant]


class Contradictions(Reply):
    contradictions: list[Contradiction]


class Classified(Pair):
    relation: str
    confidence: float


class Classifications(Reply):
    model: str
    pairs: list[Classified]


class Relations(Reply):
    key: str = Field(description="Of the term that was taken to be meant")
    relations: list[Related]
