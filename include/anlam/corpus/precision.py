"""A release's precision, from people's verdicts on a random sample of it."""

from pathlib import Path
from typing import NamedTuple

import polars as pl

from anlam.errors import AnlamError
from anlam.language.rules import RuleLanguage
from anlam.readers.reviews import read_review
from anlam.records.statistics import interval

SAMPLE = "sample"


class Precision(NamedTuple):
    of: str
    right: int
    judged: int

    @property
    def interval(self) -> tuple[float, float]:
        return interval(self.right, self.judged)

    def __str__(self) -> str:
        low, high = self.interval
        share = f"{self.right / self.judged:.1%}"
        return f"{self.of}: {share} ({self.right} of {self.judged}; 95% interval {low:.1%} to {high:.1%})"


def precisions(path: Path, language: RuleLanguage) -> list[Precision]:
    """By what the sheet says was released: once the sheet is an input, the release agrees with every verdict."""
    rows = read_review(path, language, "released as", "doubt").filter(pl.col("doubt").str.starts_with(SAMPLE))
    if rows.is_empty():
        raise AnlamError(f"{path} has no decision on a sampled pair: draw some with `anlam review --sample 200`")
    is_right = pl.col("decision") == pl.col("released as")
    parts = (pl.lit("all"), pl.col("released as"), pl.col("doubt").str.strip_prefix(f"{SAMPLE}, "))
    counts = (rows.with_columns(of=part).group_by("of").agg(is_right.sum(), pl.len()).sort("of") for part in parts)
    return [Precision(*row) for row in pl.concat(counts).iter_rows()]
