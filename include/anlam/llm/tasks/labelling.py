"""Asking for relations. The model names groups, and a group of n terms is expanded to its pairs here."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, ClassVar

import polars as pl
from pydantic import BaseModel

from anlam.handoffs.answers import PROPOSALS
from anlam.llm.tasks.base import Answers, Item, Number, Parsed, Task
from anlam.llm.tasks.signs import free_signs
from anlam.records import Domain
from anlam.tables.columns import each_distinct, in_key_order, with_domain, with_reasons

CAPS = {"s": 8, "a": 4, "m": 10}
RELATION_OF_ROLES = {"ss": "synonym", "sa": "antonym", "mm": "co-hyponym"}
GROUP = pl.Struct({"d": pl.String, "h": pl.String} | dict.fromkeys(CAPS, pl.List(pl.String)))
MAX_ALIASES = 3
ANSWER = pl.Struct(
    {
        **dict.fromkeys(("concepts", "groups"), pl.List(GROUP)),
        "aliases": pl.List(pl.Struct({"i": pl.Int64, "w": pl.List(pl.String)})),
        "typos": pl.List(pl.Struct({"i": pl.Int64, "to": pl.String})),
        **dict.fromkeys(("scraps", "alone"), pl.List(pl.Int64)),
    }
)


class Concept(BaseModel):
    s: list[str]
    a: list[str] = []
    d: Domain


class Group(BaseModel):
    h: str
    m: list[str]
    d: Domain


class Aliases(BaseModel):
    i: Number
    w: list[str]


class Typo(BaseModel):
    i: Number
    to: str


class Relations(BaseModel):
    """The answers that version 0.1 stored have the first two alone."""

    concepts: list[Concept]
    groups: list[Group] = []
    aliases: list[Aliases] = []
    typos: list[Typo] = []
    scraps: list[Number] = []
    alone: list[Number] = []


class Labelling(Task[Relations]):
    subject = "labelling"
    handoff = PROPOSALS
    answer = Relations
    prompt_version = 2
    parser_version = 2
    request_sizes: ClassVar[tuple[int, ...]] = (40, 5, 1)
    output_tokens_per_item = 22  # as tests.benchmarks.cost counts it in recorded answers
    max_tokens_per_item = 110

    def question(self, asked: Sequence[Sequence[str]], context: Sequence[str]) -> dict[str, Any]:
        numbers = {text: number for number, text in enumerate(chain(*asked), 1)}
        return {"ask": asked, "numbers": numbers, "context": context}

    def example_items(self) -> list[Item]:
        return [Item(self.run.language.key(term), term) for term, *_ in self.examples["question"]["ask"]]

    def read(self, questions: pl.DataFrame, answers: Answers[Relations], model: str) -> Parsed:
        decoded = _decoded(answers)
        members = self._judged(self._members(_groups(decoded), questions))
        sound = members.filter(pl.col("reason").is_null())
        pairs = _pairs(sound)
        aliases, typos, scraps, alone = (
            _by_number(decoded, name, questions) for name in ("aliases", "typos", "scraps", "alone")
        )
        numbered = (each["asked"] for each in (aliases, typos, scraps, alone))
        hypernyms = questions.join(sound.select("request", key="hypernym"), ["request", "key"], "semi")["key"]
        answered = pl.concat([sound.filter("is_asked")["key"], hypernyms, *numbered]).unique()
        aliases = self._aliases(aliases)
        findings = pl.concat([pairs, aliases.filter(pl.col("reason").is_null())], how="diagonal")
        tables = {
            "findings": findings.with_columns(source=pl.lit("llm"), evidence=pl.lit(model)),
            "flags": self._flags(typos, scraps),
            "rejects": pl.concat(
                rows.drop_nulls("reason").select("reason", item="written") for rows in (members, aliases)
            ),
        }
        return Parsed(answered, tables, free_signs(self.run, pairs, answered, questions["text"]))

    def _spelled(self, rows: pl.DataFrame) -> pl.DataFrame:
        """With the `term` and `key` of what is `written`."""
        language = self.run.language
        terms = each_distinct(rows["written"], lambda written: language.natural_spelling([language.tidy(written)]))
        return rows.with_columns(term=terms, key=each_distinct(terms, language.lower))

    def _aliases(self, listed: pl.DataFrame) -> pl.DataFrame:
        """As pairs, each of which leads to the term that was `asked`."""
        rows = self._spelled(listed.explode("w").drop_nulls("w").rename({"w": "written"}))
        reasons = {
            "its own alias": pl.col("key") == pl.col("asked"),
            "beyond the cap on aliases": pl.int_range(pl.len()).over("asked") >= MAX_ALIASES,
        }
        rows = with_reasons(rows.with_columns(reason=each_distinct(rows["key"], self.run.language.fault)), reasons)
        sides = {"key1": "asked", "term1": "text", "key2": "key", "term2": "term"}
        rows = rows.select("asked", "written", "reason", relation=pl.lit("alias"), hypernym=pl.lit(""), **sides)
        return with_domain(in_key_order(rows), self.run.knowledge)

    def _flags(self, typos: pl.DataFrame, scraps: pl.DataFrame) -> pl.DataFrame:
        misspelt = self._spelled(typos.rename({"to": "written"})).filter(pl.col("key") != pl.col("asked"))
        flags = [
            misspelt.select("asked", reason=pl.lit("a misspelling"), correction="term"),
            scraps.select("asked", reason=pl.lit("no term"), correction=pl.lit("")),
        ]
        return pl.concat(flags).unique("asked", keep="first", maintain_order=True)

    def _members(self, groups: pl.DataFrame, questions: pl.DataFrame) -> pl.DataFrame:
        """A row for each time that an answer names a term."""
        language = self.run.language
        groups = groups.with_row_index("group").with_columns(hypernym=each_distinct(groups["hypernym"], language.key))
        members = groups.unpivot(
            list(CAPS), index=~pl.selectors.by_name(CAPS), variable_name="role", value_name="written"
        )
        members = self._spelled(members.explode("written").drop_nulls("written"))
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


def _decoded(answers: Answers[Relations]) -> pl.DataFrame:
    """Through JSON, which becomes columns several times as fast as Python's lists do."""
    texts = [(request, answer.model_dump_json()) for request, answer in answers]
    return pl.DataFrame(texts, {"request": pl.String, "text": pl.String}, orient="row").select(
        "request", pl.col("text").str.json_decode(ANSWER).struct.unnest()
    )


def _by_number(decoded: pl.DataFrame, name: str, questions: pl.DataFrame) -> pl.DataFrame:
    """The entries of a list that names terms by their numbers, each with the term that was `asked` and its `text`."""
    entries = decoded.select("request", name).explode(name).drop_nulls()
    entries = entries.unnest(name) if entries.schema[name].is_nested() else entries.rename({name: "i"})
    asked = questions.select("request", "text", i="number", asked="key")
    return entries.join(asked, ["request", "i"], maintain_order="left")


def _groups(decoded: pl.DataFrame) -> pl.DataFrame:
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
