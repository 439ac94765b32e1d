"""What both fake providers have behind them: a model with its bad habits, and the server's own count of the bill."""

import json
import tomllib
from collections import Counter
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from tests.fakes.teacher import Teacher

ROW_FAULTS = ("missing", "error", "blocked", "max_tokens", "safety", "invalid_json", "other_terms")


class Completion(NamedTuple):
    text: str
    is_cut_off: bool
    input_tokens: int
    output_tokens: int
    thinking_tokens: int


@cache
def _controls():
    listed = tomllib.loads((files("anlam.language.tr") / "prompts.toml").read_text())["controls"]
    return {pair for pairs in listed.values() for pair in pairs}


def items_in(question):
    """Its terms, passages or pairs. The controls are meant to come again, and so are not counted."""
    if "pairs" in question:
        return [pair for _, *terms in question["pairs"] if (pair := ", ".join(terms)) not in _controls()]
    return list(question.get("numbers", ())) or [passage["text"] for passage in question["passages"]]


class Model:
    def __init__(self, teacher=None):
        self.teacher = teacher or Teacher()
        self.thinking_tokens = 7
        self.spoil = lambda items: None
        """From what a row asks about to one of ROW_FAULTS, or None."""
        self.answered = Counter()
        """How often each item was in a row that was answered."""
        self.rows_billed = self.input_tokens = self.output_tokens = 0

    def complete(self, prompt, question, cap, fault=None, wrong=False):
        """Whatever goes wrong, the row is billed: one that is cut off, at its whole cap."""
        answer = self.teacher.answer(question, wrong=wrong)
        if fault == "other_terms":
            stranger = {"concepts": [{"s": ["yabancı konu"], "d": "general"}], "readings": []}
            answer = stranger | {"passages": [{"id": 1, "concepts": ["x" * 12]}]}
        text = "" if fault == "blocked" else json.dumps(answer, ensure_ascii=False, separators=(",", ":"))
        thinking = min(self.thinking_tokens, cap) if text else 0
        is_cut_off = fault == "max_tokens" or thinking + len(text) // 3 > cap
        output = cap - thinking if is_cut_off else len(text) // 3
        self.rows_billed += 1
        self.input_tokens += len(prompt) // 3
        self.output_tokens += output + thinking
        self.answered.update([] if fault or is_cut_off else items_in(question))
        text = text[: len(text) // 2] if is_cut_off or fault == "invalid_json" else text
        return Completion(text, is_cut_off, len(prompt) // 3, output, thinking)

    def bill(self, price):
        return price.of(self.input_tokens, self.output_tokens)

    def paid_twice(self):
        return [item for item, times in self.answered.items() if times > 1]
