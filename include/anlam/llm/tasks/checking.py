"""Asking how two terms are related, without saying what another answer made of them."""

import json
import re
from collections.abc import Sequence
from functools import cached_property
from random import Random
from typing import Any, ClassVar

import polars as pl
from pydantic import BaseModel

from anlam.handoffs.answers import READINGS
from anlam.handoffs.declaration import REJECTS
from anlam.llm.tasks.base import Answers, Item, Parsed, Task, compact

CONTROLS = 4  # true ones in each request, and as many false ones
CONTROL = "\t"
"""Begins a control's key, before its right answer. No term's key has it."""
NAMES = {
    "same": "synonym",
    "everyday": "alias",
    "opposite": "antonym",
    "kind": "hyponym",
    "sibling": "co-hyponym",
    "unrelated": "unrelated",
}
"""From the words that the model writes, each a single token, to the corpus's."""
READING = re.compile(rf"\s*(\d{{1,6}})\W*({'|'.join(NAMES)})\s*", re.IGNORECASE | re.ASCII)


class Readings(BaseModel):
    readings: list[str]
    """A number and a word, in a third of the tokens that an object would take."""


class Checking(Task[Readings]):
    subject = "checking"
    handoff = READINGS
    answer = Readings
    prompt_version = 1
    parser_version = 1
    request_sizes: ClassVar[tuple[int, ...]] = (72, 12, 1)
    output_tokens_per_item = 6
    max_tokens_per_item = 20

    def arranged(self, clusters: list[list[Item]]) -> list[list[Item]]:
        pairs = [item for cluster in clusters for item in cluster]
        random = Random(pairs[0].key)
        pairs += [control for controls in self._controls for control in random.sample(controls, CONTROLS)]
        random.shuffle(pairs)
        return [[pair] for pair in pairs]

    @cached_property
    def _controls(self) -> list[list[Item]]:
        """The true ones, and the false ones."""
        listed = self.prompts["controls"]
        return [
            [
                Item(CONTROL.join(["", NAMES[name], pair]), compact(pair.split(", ")))
                for name in names
                for pair in listed[name]
            ]
            for names in (("same", "opposite"), ("unrelated",))
        ]

    def question(self, asked: Sequence[Sequence[str]], context: Sequence[str]) -> dict[str, Any]:
        return {"pairs": [[number, *json.loads(pair)] for number, (pair,) in enumerate(asked, 1)]}

    def example_items(self) -> list[Item]:
        return [Item(str(number), compact(terms)) for number, *terms in self.examples["question"]["pairs"]]

    def read(self, questions: pl.DataFrame, answers: Answers[Readings], model: str) -> Parsed:
        found = ((request, READING.fullmatch(each)) for request, answer in answers for each in answer.readings)
        rows = [(request, int(match[1]), NAMES[match[2].lower()]) for request, match in found if match]
        given = pl.DataFrame(rows, {"request": pl.String, "number": pl.Int64, "reading": pl.String}, orient="row")
        # Two different answers for one number are none.
        given = given.unique().unique(["request", "number"], keep="none")
        asked = questions.filter(pl.col("request").is_in(given["request"].implode()))
        read = asked.join(given, ["request", "number"], "left", maintain_order="left")
        is_control = pl.col("key").str.starts_with(CONTROL)
        findings = read.filter(~is_control).drop_nulls("reading").select("reading", asked="key", model=pl.lit(model))
        controls = read.filter(is_control).select("reading", right=pl.col("key").str.split(CONTROL).list.get(1))
        is_false = pl.col("right") == "unrelated"
        measures = {"true controls": controls.filter(~is_false), "false controls": controls.filter(is_false)}
        quality = {name: (int((rows["reading"] == rows["right"]).sum()), len(rows)) for name, rows in measures.items()}
        return Parsed(findings["asked"], {"findings": findings, "rejects": REJECTS.to_frame()}, quality)


TASK = Checking
