"""What is known of meanings without asking an LLM."""

from functools import cache
from typing import TYPE_CHECKING

from anlam.language import knowledge_of

if TYPE_CHECKING:
    from anlam.knowledge.base import KnowledgeBase


@cache
def load_knowledge(code: str) -> "KnowledgeBase":
    from anlam.knowledge.base import KnowledgeBase

    return KnowledgeBase(*knowledge_of(code))
