"""The status, for a terminal."""

from collections.abc import Iterator, Sequence
from io import StringIO
from textwrap import indent

from rich.console import Console
from rich.table import Table
from rich.text import Text

from anlam.records.task_ids import REFRESH, TRAINING
from anlam.report.catalog import Catalog
from anlam.report.figures import count, counted, dollars, duration, release_name, release_summary, rollback_summary
from anlam.report.status import Month, Status
from anlam.report.view import Model, RunView, Shard, Stage

WIDEST = 500  # so that no cell is wrapped or cut
# Reasons quote terms, and a term must not be able to steer the terminal.
CONTROLS = dict.fromkeys({*range(32), *range(127, 160)} - {ord("\n")}, " ")


def status_text(status: Status) -> str:
    if not status.months:
        return f"Nothing has run in {status.store} yet. `anlam run` builds the first release."
    months = [_month(month, status.current_release) for month in status.months]
    parts = [table(("Month", "Refresh", "Training", "Release", ">Pairs", ">Spent"), months)]
    parts += (part for run in status.runs for part in _run(run))
    return "\n\n".join(parts).translate(CONTROLS)


def catalog_text(catalog: Catalog) -> str:
    if not catalog.releases:
        return f"{catalog.store} holds no release yet. `anlam run` builds the first."
    releases = [
        [each.name, each.standing, release_summary(each.statistics) if each.statistics else "damaged"]
        for each in catalog.releases
    ]
    models = [
        [
            each.name,
            each.standing,
            *([release_name(each.scores.release), str(each.scores)] if each.scores else ["–", "damaged"]),
        ]
        for each in catalog.models
    ]
    parts = [
        f"{catalog.store}: language {catalog.language}, {'the starter' if catalog.is_starter else 'your own'} inputs",
        table(("Release", "Standing", "Content"), releases),
        table(("Model", "Standing", "Trained on", "Score"), models) if models else "No model has been promoted yet.",
        "\n".join(map(rollback_summary, catalog.rollbacks)),
    ]
    return "\n\n".join(filter(None, parts)).translate(CONTROLS)


def _month(month: Month, current: str | None) -> list[str]:
    release = release_name(month.release) + " (current)" * (month.release == current) if month.release else "–"
    states = (month.states.get(dag, "–") for dag in (REFRESH, TRAINING))
    return [month.month, *states, release, count(month.pairs), dollars(month.spend.spent_usd)]


def _run(run: RunView) -> Iterator[str]:
    yield f"{run.dag} {run.month}: {run.headline}"
    yield indent(table(("Stage", "State", ">Gate", ">Time", "Output"), list(map(_stage, run.stages))), "  ")
    if run.shards and run.dag == REFRESH:
        heads = ("Shard", "State", ">Gate", ">Items", ">Found", "Jobs", ">Cost")
        yield indent(table(heads, list(map(_shard, run.shards))), "  ")
    elif run.shards:
        yield indent(table(("Shard", "State", ">Gate", ">Time", "Output"), list(map(_stage, run.shards))), "  ")
    if reasons := [f"{each.title}: {each.reason}" for each in (*run.stages, *run.shards) if each.reason]:
        yield indent("\n".join(reasons), "  ")
    if run.dag == TRAINING and run.models:
        yield indent("\n".join(map(_model, run.models)), "  ")
    if run.dag == REFRESH and run.limit_usd is not None:
        spend = run.month_spend
        yield (
            f"  Spent {dollars(spend.spent_usd)} of the month's {dollars(run.limit_usd)} on "
            f"{counted(spend.jobs, 'job')}, {dollars(run.spend.spent_usd)} of it in this run; "
            f"{dollars(spend.reserved_usd)} is reserved."
        )


def _stage(stage: Stage) -> list[str]:
    rows = [f"{table} {number:,}" for table, number in stage.rows.items() if number]
    result = ", ".join(rows[:2]) if stage.score is None else f"score {stage.score:.3f}"
    return [stage.title, stage.state, _gate(stage), duration(stage.seconds), result]


def _shard(shard: Shard) -> list[str]:
    jobs = ",".join(str(job.number) for job in shard.jobs) or "–"
    found = count(shard.rows.get("findings"))
    return [shard.title, shard.state, _gate(shard), count(shard.items), found, jobs, dollars(shard.usd)]


def _model(model: Model) -> str:
    return f"{model.scores.kind}{' (current)' * model.is_current}: {model.scores}, from {model.scores.base}"


def _gate(stage: Stage) -> str:
    results = stage.gate.results if stage.gate else []
    return f"{sum(result.passed for result in results)}/{len(results)}" if results else "–"


def table(heads: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """A head that starts with ">" stands over numbers."""
    grid = Table(box=None, pad_edge=False, header_style=None)
    for head in heads:
        grid.add_column(Text(head.removeprefix(">")), justify="right" if head.startswith(">") else "left")
    for row in rows:
        grid.add_row(*map(Text, row))  # as Text, a cell is never read as markup
    Console(file=(text := StringIO()), width=WIDEST, color_system=None).print(grid)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())
