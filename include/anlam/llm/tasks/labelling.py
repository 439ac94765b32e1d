"""Asking for relations. The model names groups, and a group of n terms is expanded to its pairs here."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, ClassVar

import polars as pl
from pydantic import BaseModel

from anlam.handoffs.answers import LABELS
from anlam.llm.tasks.base import Answers, Parsed, Task
from anlam.records import Domain
from anlam.tables.columns import each_distinct, in_key_order, with_reasons

CAPS = {"s": 8, "a": 4, "m": 10}
RELATION_OF_ROLES = {"ss": "synonym", "sa": "antonym", "mm": "co-hyponym"}
GROUP = pl.Struct({"d": pl.String, "h": pl.String} | dict.fromkeys(CAPS, pl.List(pl.String)))
ANSWER = pl.Struct(dict.fromkeys(("concepts", "groups"), pl.List(GROUP)))


class Concept(BaseModel):
    s: list[str]
    a: list[str] = []
    d: Domain


class Group(BaseModel):
    h: str
    m: list[str]
    d: Domain


class Relations(BaseModel):
    concepts: list[Concept]
    groups: list[Group] = []


class Labelling(Task[Relations]):
    subject = "labelling"
    handoff = LABELS
    answer = Relations
    prompt_version = 1
    parser_version = 1
    request_sizes: ClassVar[tuple[int, ...]] = (40, 5, 1)
    output_tokens_per_item = 70  # as tests.benchmarks.cost counts it, at the paper's eight pairs a term

    def question(self, asked: Sequence[Sequence[str]], context: Sequence[str]) -> dict[str, Any]:
        return {"ask": asked, "context": context}

    def read(self, questions: pl.DataFrame, answers: Answers[Relations], model: str) -> Parsed:
        members = self._judged(self._members(answers, questions))
        sound = members.filter(pl.col("reason").is_null())
        pairs = _pairs(sound).with_columns(source=pl.lit("llm"), evidence=pl.lit(model))
        answered = sound.filter("is_asked")["key"].unique()
        rejects = members.drop_nulls("reason").select("reason", item="written")
        return Parsed(answered, pairs, rejects, self._quality(pairs, answered))

    def _members(self, answers: Answers[Relations], questions: pl.DataFrame) -> pl.DataFrame:
        """A row for each time that an answer names a term."""
        language = self.run.language
        groups = _groups(answers)
        groups = groups.with_row_index("group").with_columns(hypernym=each_distinct(groups["hypernym"], language.key))
        members = groups.unpivot(
            list(CAPS), index=~pl.selectors.by_name(CAPS), variable_name="role", value_name="written"
        )
        members = members.explode("written").drop_nulls("written")
        terms = each_distinct(members["written"], lambda written: language.natural_spelling([language.tidy(written)]))
        members = members.with_columns(term=terms, key=each_distinct(terms, language.lower))
        asked = questions.select("request", "key", is_asked=True)
        members = members.join(asked, ["request", "key"], "left", maintain_order="left")
        return members.with_columns(pl.col("is_asked").fill_null(False))

    def _judged(self, members: pl.DataFrame) -> pl.DataFrame:
        members = members.with_columns(reason=each_distinct(members["key"], self.run.language.fault))
        members = members.sort("group", ~pl.col("is_asked"), maintain_order=True)  # a cap never drops an asked term
        is_open = pl.col("reason").is_null()
        place, cap = is_open.cum_sum().over("group", "role"), pl.col("role").replace_strict(CAPS)
        reasons = {
            "named twice in one group": ~pl.struct("group", "key").is_first_distinct(),
            "its own hypernym": pl.col("key") == pl.col("hypernym"),
            "in a group about other terms": ~(pl.col("is_asked") & is_open).any().over("group"),
            "beyond the cap on group size": place > cap,
        }
        return with_reasons(members, reasons)

    def _quality(self, pairs: pl.DataFrame, answered: pl.Series) -> dict[str, tuple[int, int]]:
        """Agreement catches wrong labels; recognition catches answers that are empty or made up."""
        senses = self.run.knowledge.senses
        keys = pl.concat([pairs["key1"], pairs["key2"], answered]).unique()
        known = keys.filter(pl.Series([key in senses for key in keys.to_list()], dtype=pl.Boolean)).implode()
        candidates = pairs.filter(pl.all_horizontal(pl.col("key1", "key2").is_in(known)))
        verdicts: Counter[bool] = Counter()
        recognised: set[str] = set()
        for key1, key2, relation in candidates.select("key1", "key2", "relation").unique().iter_rows():
            if relations := senses.relations(key1, key2):
                verdicts[relation in relations] += 1
                recognised |= {key1, key2}
        familiar = set(answered.filter(answered.is_in(known)))
        return {
            "agreement": (verdicts[True], verdicts.total()),
            "recognition": (len(familiar & recognised), len(familiar)),
        }


def _groups(answers: Answers[Relations]) -> pl.DataFrame:
    """Through JSON, which becomes columns several times as fast as Python's lists do."""
    texts = [(request, answer.model_dump_json()) for request, answer in answers]
    decoded = pl.DataFrame(texts, {"request": pl.String, "text": pl.String}, orient="row").with_columns(
        pl.col("text").str.json_decode(ANSWER).struct.unnest()
    )
    groups = decoded.select("request", group=pl.concat_list("concepts", "groups")).explode("group").drop_nulls()
    return groups.unnest("group").select("request", *CAPS, domain="d", hypernym=pl.col("h").fill_null(""))


def _pairs(members: pl.DataFrame) -> pl.DataFrame:
    """Pairs never cross groups, so synonyms are not chained through a word with two senses."""
    members = members.with_columns(anchor=pl.col("key").first().over("group"))
    left = members.rename({"key": "key1", "term": "term1"}).drop("request", "written", "reason")
    right = members.select("group", key2="key", term2="term", role2="role", is_asked2="is_asked")
    roles = pl.col("role") + pl.col("role2")
    pairs = left.join(right, "group", maintain_order="left_right")
    pairs = pairs.filter(roles.is_in(list(RELATION_OF_ROLES)), (roles == "sa") | (pl.col("key1") < pl.col("key2")))
    asked = pl.when("is_asked").then("key1").when("is_asked2").then("key2").otherwise("anchor")
    return in_key_order(pairs.with_columns(asked=asked, relation=roles.replace(RELATION_OF_ROLES)))


TASK = Labelling
