"""Judging an output against its hand-off."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import polars as pl

from anlam import handoffs
from anlam.errors import AnlamError
from anlam.handoffs.checks import Check, holds, not_null, row_count
from anlam.handoffs.declaration import Handoff, handoff_named
from anlam.language import data_digest
from anlam.settings import Settings
from anlam.storage.digests import digest_of, file_digest
from anlam.storage.manifest import Result, Verdict
from anlam.storage.output import VALIDATION, Output
from anlam.storage.releases import WAY_OUT, describe_damage, read_pointer


def judge(output: Output, settings: Settings) -> Verdict:
    """Records the verdict beside the manifest. One that passed stands until the files, limits or gates change."""
    damaged, earlier = output.damaged_files(), output.verdict
    if output.manifest.handoff == "release" and output.ref in read_pointer(output.store).published:
        return _published_verdict(output, earlier, damaged)
    thresholds = digest_of([settings.gates.model_dump(), settings.budget_usd, data_digest(settings.language), _code()])
    if earlier and earlier.lets_through and earlier.thresholds == thresholds and not damaged:
        return earlier
    files = pl.DataFrame({"file": list(output.manifest.files)}, {"file": pl.String})
    results = _results(output, settings, files.with_columns(intact=~pl.col("file").is_in(damaged)))
    verdict = Verdict(manifest=output.manifest.digest, thresholds=thresholds, results=results)
    if earlier and _failed_claims(earlier) == _failed_claims(verdict):
        verdict = verdict.model_copy(update={"approved_by": earlier.approved_by, "approved_at": earlier.approved_at})
    output.record(verdict)
    return verdict


def approve(output: Output, person: str) -> Verdict:
    verdict = output.verdict
    if verdict is None or verdict.state == "failed":
        raise AnlamError(f"{output.ref} is not waiting for approval")
    output.record(verdict := verdict.model_copy(update={"approved_by": person, "approved_at": datetime.now(UTC)}))
    return verdict


def _published_verdict(release: Output, verdict: Verdict | None, damaged: list[str]) -> Verdict:
    """It is part of the release, and so never changes."""
    if damaged or not verdict or not verdict.lets_through:
        raise AnlamError(f"{describe_damage(release.ref, damaged or ['verdict.json'])}. {WAY_OUT}")
    return verdict


def _failed_claims(verdict: Verdict) -> list[str]:
    """The manifest is the same, so the same claim has failed by the same figures."""
    return [result.claim for result in verdict.failures]


@cache
def _code() -> list[str]:
    """Judging again is free, so any change to a gate calls for it."""
    folders = (Path(__file__).parent, Path(handoffs.__file__).parent)
    return [file_digest(path) for folder in folders for path in sorted(folder.glob("*.py"))]


def _results(output: Output, settings: Settings, files: pl.DataFrame) -> list[Result]:
    from anlam.gates.validation import validate, validation_json

    handoff = handoff_named(output.manifest.handoff)
    judged: list[tuple[Result, object]] = []
    # Each round relies on the one before: a file must be whole to be read, and have its columns to be judged.
    for checks in (
        lambda: [holds("every file has the SHA-256 in its manifest", files, pl.col("intact"))],
        lambda: _schemas(output, handoff),
        lambda: _completeness(output, handoff),
        lambda: handoff.expectations(output, settings),
    ):
        judged += map(validate, checks())
        if not all(result.passed for result, _ in judged):
            break
    output.store.write(f"{output.ref}/{VALIDATION}", validation_json(handoff.name, [outcome for _, outcome in judged]))
    return [result for result, _ in judged]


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
