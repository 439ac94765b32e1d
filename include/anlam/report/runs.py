"""Building the view of a run. It opens no table, so it needs no polars."""

from collections.abc import Sequence

from anlam.report import TRAINING
from anlam.report.glance import Glance
from anlam.report.shards import list_shards, plans_in
from anlam.report.stages import Reading, read_stages
from anlam.report.view import Model, Release, RunView, Spend, Standing, State, Task
from anlam.settings import Settings
from anlam.storage import models
from anlam.storage.journal import Journal
from anlam.storage.ledger import Job, Ledger
from anlam.storage.output import Output, find_output
from anlam.storage.releases import month_and_revision, published_refs
from anlam.storage.statistics import Statistics
from anlam.storage.store import Store


def view_run(settings: Settings, store: Glance, journal: Journal, tasks: Sequence[Task], state: State) -> RunView:
    readings, jobs = read_stages(store, tasks), Ledger(store).jobs
    release = _release_in(store, readings)
    month = month_and_revision(release.ref)[0] if release else journal.month
    own = [job for job in jobs if job.intent.run_id == journal.run_id]
    return RunView(
        dag=journal.dag,
        run_id=journal.run_id,
        month=month,
        state=state,
        stages=[reading.stage for reading in readings if _is_worth_a_line(reading)],
        shards=list_shards(readings, own, "blocked" if state in ("failed", "held") else "pending"),
        spend=spend_on(own),
        month_spend=spend_on([job for job in jobs if job.intent.month == month]),
        budget_usd=getattr(settings.labeller, "budget_usd", None),
        estimate_usd=sum(plan.estimate.usd for plan in plans_in(readings)),
        release=view_release(release) if release else None,
        models=_models(store, journal.dag, readings),
    )


def spend_on(jobs: Sequence[Job]) -> Spend:
    receipts = [job.receipt for job in jobs if job.receipt]
    return Spend(
        spent_usd=sum(receipt.usd for receipt in receipts),
        reserved_usd=sum(job.usd for job in jobs if not job.receipt),
        jobs=len(jobs),
        input_tokens=sum(receipt.input_tokens for receipt in receipts),
        output_tokens=sum(receipt.output_tokens for receipt in receipts),
    )


def view_release(release: Output) -> Release:
    refs = published_refs(release.store)
    standing: Standing = (
        "unpublished" if release.ref not in refs else "current" if release.ref == refs[-1] else "published"
    )
    return Release(ref=release.ref, standing=standing, statistics=Statistics.model_validate(release.facts))


def _release_in(store: Store, readings: Sequence[Reading]) -> Output | None:
    manifests = [(each.stage.ref, each.manifest) for each in readings if each.manifest]
    refs = (ref for own, manifest in manifests for ref in (own, manifest.input_refs.get("release", "")))
    ref = next((ref for ref in refs if ref.startswith("releases/")), None)
    release = find_output(store, ref) if ref else None
    return release if release and release.passed else None


def _models(store: Store, dag: str, readings: Sequence[Reading]) -> list[Model]:
    current = (store.load(models.POINTER, models.Pointer) or models.Pointer()).evaluations.values()
    own = [each.stage.ref for each in readings if each.manifest and each.manifest.handoff == "evaluation"]
    outputs = filter(None, (find_output(store, ref) for ref in (own if dag == TRAINING else current)))
    return [Model(is_current=output.ref in current, scores=models.Evaluated(output).scores) for output in outputs]


def _is_worth_a_line(reading: Reading) -> bool:
    """Shards have a table of their own, and the tasks that only list them matter when they fail."""
    is_listing = reading.task.task.rpartition(".")[2].startswith("list_")
    return reading.task.map_index < 0 and (not is_listing or reading.stage.state == "failed")
