"""Which of a job's pairs a model reads again, and what follows from its readings."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from anlam.handoffs.answers import CHECKED, PAIRS
from anlam.handoffs.quality import QUALITY
from anlam.llm.tasks.base import compact
from anlam.records import PAIR
from anlam.storage.output import Output

SAMPLE_SHARE, LEAST_SAMPLE = 0.05, 200  # of a job's co-hyponyms
PAIRS_A_TERM = 2
"""That count toward a job's score. The pairs of one group stand or fall together, so more would prove no more."""

relation, reading = pl.col("relation"), pl.col("reading")
PAIR_KEY = pl.concat_str(*PAIR, separator="\t")
CONFIRMS = (reading == relation) | ((relation == "alias") & (reading == "synonym"))


@dataclass(frozen=True)
class Claims:
    """What some jobs say that is to be read again. Whole jobs, so that each gets the same score in every shard."""

    rows: pl.DataFrame

    @classmethod
    def of(cls, parsed_jobs: Mapping[int, Output]) -> "Claims":
        parts = (output.table("findings").with_columns(job=pl.lit(n, pl.Int64)) for n, output in parsed_jobs.items())
        rows = pl.concat([pl.Schema({**PAIRS, "job": pl.Int64()}).to_frame(), *parts]).with_columns(key=PAIR_KEY)
        # The order, and so the sample, must be the same in every run and with every version of polars.
        draws = pl.Series([zlib.crc32(key.encode()) for key in rows["key"].to_list()], dtype=pl.Int64)
        rows = rows.with_columns(draw=draws).sort("job", "draw", "key", "asked")
        place = pl.col("key").rle_id().over("job", "relation")
        size = pl.max_horizontal(LEAST_SAMPLE, SAMPLE_SHARE * pl.len().over("job", "relation"))
        return cls(rows.filter((relation != "co-hyponym") | (place < size)))

    def questions(self) -> pl.DataFrame:
        """Each pair once, in no order that tells its label."""
        pairs = self.rows.unique("key", keep="first", maintain_order=True).sort("draw", "key")
        texts = pl.Series(map(compact, pairs.select("term1", "term2").iter_rows()), dtype=pl.String)
        return pairs.select("key", text=texts, cluster=pl.int_range(pl.len()))

    def scores(self, readings: pl.DataFrame) -> pl.DataFrame:
        """As QUALITY. A pair with no reading counts against its job."""
        measure = pl.when(relation == "co-hyponym").then(pl.lit("sample")).otherwise(pl.lit("confirmation"))
        rows = _read(self.rows.filter(relation != "alias"), readings).with_columns(measure=measure)
        rows = rows.filter(pl.int_range(pl.len()).over("job", "measure", "asked") < PAIRS_A_TERM)
        counts = rows.group_by("job", "measure", model="evidence").agg(hits=pl.sum("confirmed"), trials=pl.len())
        return counts.select(QUALITY.names()).cast(QUALITY).sort("job", "measure")


def settled(findings: pl.DataFrame, readings: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """The pairs that may go on, and all that were or should have been read."""
    rows = _read(findings.with_columns(key=PAIR_KEY), readings)
    is_unsampled = (relation == "co-hyponym") & (reading == "")
    return {
        "findings": rows.filter(pl.col("confirmed") | is_unsampled, relation != "alias"),
        "checked": rows.filter(~is_unsampled).select(CHECKED.names()),
    }


def _read(rows: pl.DataFrame, readings: pl.DataFrame) -> pl.DataFrame:
    rows = rows.join(readings.select("reading", key="asked"), "key", "left", maintain_order="left")
    return rows.with_columns(reading.fill_null("")).with_columns(confirmed=CONFIRMS)
