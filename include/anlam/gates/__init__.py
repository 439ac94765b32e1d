"""Judging an output against its hand-off."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import polars as pl

from anlam.errors import AnlamError
from anlam.handoffs.checks import Check, holds, not_null, row_count
from anlam.handoffs.declaration import TRANSFERS, Handoff, handoff_named
from anlam.settings import Settings
from anlam.storage.digests import digest_of
from anlam.storage.manifest import Result, Verdict
from anlam.storage.output import Output
from anlam.storage.store import Damaged


def judge(output: Output, settings: Settings) -> Verdict:
    """Records the verdict beside the manifest. One that passed before stands for as long as the files are intact."""
    thresholds = digest_of([settings.gates.model_dump(), getattr(settings.labeller, "budget_usd", None)])
    with ThreadPoolExecutor(TRANSFERS) as pool:
        intact = list(pool.map(partial(_is_intact, output), output.manifest.files))
    files = pl.DataFrame([list(output.manifest.files), intact], {"file": pl.String, "intact": pl.Boolean}, orient="col")
    earlier = output.verdict
    if earlier and earlier.lets_through and earlier.thresholds == thresholds and files["intact"].all():
        return earlier
    results = _results(output, settings, files)
    verdict = Verdict(manifest=output.manifest.digest, thresholds=thresholds, results=results)
    if earlier and earlier.failures == verdict.failures:
        verdict = verdict.model_copy(update={"approved_by": earlier.approved_by})
    output.record(verdict)
    return verdict


def approve(output: Output, person: str) -> None:
    verdict = output.verdict
    if verdict is None or verdict.state == "failed":
        raise AnlamError(f"{output.ref} is not waiting for approval")
    output.record(verdict.model_copy(update={"approved_by": person}))


def _is_intact(output: Output, name: str) -> bool:
    try:
        output.path(name)
    except Damaged:
        return False
    return True


def _results(output: Output, settings: Settings, files: pl.DataFrame) -> list[Result]:
    from anlam.gates.validation import validate

    handoff = handoff_named(output.manifest.handoff)
    results: list[Result] = []
    # Each round relies on the one before: a file must be whole to be read, and have its columns to be judged.
    for checks in (
        lambda: [holds("every file has the SHA-256 in its manifest", files, pl.col("intact"))],
        lambda: _schemas(output, handoff),
        lambda: _completeness(output, handoff),
        lambda: handoff.expectations(output, settings),
    ):
        results += map(validate, checks())
        if not all(result.passed for result in results):
            break
    return results


def _schemas(output: Output, handoff: Handoff) -> Iterator[Check]:
    for table, schema in handoff.tables.items():
        found = output.scan(table).collect_schema() if f"{table}.parquet" in output.manifest.files else {}
        columns = [(name, str(schema.get(name)), str(found.get(name))) for name in {**schema, **found}]
        rows = pl.DataFrame(columns, schema=["column", "declared", "found"], orient="row")
        yield holds(f"{table} has the declared columns", rows, pl.col("declared") == pl.col("found"))


def _completeness(output: Output, handoff: Handoff) -> Iterator[Check]:
    for table, schema in handoff.tables.items():
        rows, count = output.scan(table), output.manifest.rows[table]
        yield row_count(f"{table} has the {count:,} rows in its manifest", rows, count, count)
        yield from (not_null(f"{table}.{column} has no nulls", rows, column) for column in schema)
