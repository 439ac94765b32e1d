"""The vocabulary of the corpus."""

from typing import Literal, get_args

Relation = Literal["synonym", "antonym", "co-hyponym"]
Domain = Literal["legal", "financial", "technical", "administrative", "general"]
Source = Literal["llm", "offline", "dict", "llm+dict", "offline+dict", "review"]
Trust = Literal["low", "medium", "high"]

RELATIONS: tuple[Relation, ...] = get_args(Relation)
DOMAINS: tuple[Domain, ...] = get_args(Domain)
SOURCES: tuple[Source, ...] = get_args(Source)
TRUSTS: tuple[Trust, ...] = get_args(Trust)

# What a classifier or a reviewer says of two terms that have none of the relations. Never in a release.
UNRELATED = "unrelated"

PAIR = ("key1", "key2")
RECORD_FIELDS = ("term1", "term2", "relation", "source", "domain")
LINK_FIELDS = (*PAIR, "term1", "term2", "relation", "hypernym")

# What a dictionary's reader says, in place of a relation, of a cell that holds no candidate.
DEFINITION, PLACEHOLDER = "a definition", "a placeholder"
