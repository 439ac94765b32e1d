"""Building the view of a run. It opens no table, so it needs no polars.

What later runs do, and what the settings say by now, must not change the view of a run that has ended.
"""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from anlam.llm.ledger import Job, Ledger
from anlam.records.plans import BUDGET, PlanFacts
from anlam.records.scores import Scores
from anlam.records.statistics import Statistics
from anlam.records.task_ids import LISTING, TRAINING
from anlam.report.prefetching import PrefetchingStore
from anlam.report.shards import list_shards, plans_in
from anlam.report.stages import StageRecord, read_stages
from anlam.report.view import FINISHED, Model, Release, RunView, Spend, State, TaskView
from anlam.settings import Settings
from anlam.storage import models, releases
from anlam.storage.base import Store
from anlam.storage.journal import Journal
from anlam.storage.output import Output, find_output
from anlam.storage.releases import month_and_revision


def view_run(
    settings: Settings, store: PrefetchingStore, journal: Journal, tasks: Sequence[TaskView], state: State
) -> RunView:
    records, end = read_stages(store, tasks), _end(tasks, state)
    release = _release_in(store, records)
    month = month_and_revision(release.ref)[0] if release else journal.month
    jobs = Ledger(store).jobs
    own = [job for job in jobs if job.intent.run_id == journal.run_id]
    of_month = [job for job in jobs if job.intent.month == month and (job.intent.at <= end or job in own)]
    budget = _budget(settings, tasks, state)
    return RunView(
        dag=journal.dag,
        run_id=journal.run_id,
        month=month,
        state=state,
        stages=[record.stage for record in records if _is_worth_a_line(record)],
        shards=list_shards(records, own, "blocked" if state in ("failed", "held") else "pending"),
        spend=spend_on(own),
        month_spend=spend_on(of_month),
        budget_usd=budget,
        limit_usd=None if budget is None else max(budget, *_approved_limits(records, of_month), 0),
        estimate_usd=sum(plan.estimate.usd for plan in plans_in(records)),
        release=view_release(release) if release else None,
        earlier_release=_release_before(store, month, end),
        models=_models(store, journal.dag, records, release),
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
    standing = releases.read_pointer(release.store).versions.standing(release.ref)
    return Release(ref=release.ref, standing=standing, statistics=Statistics.model_validate(release.facts))


def _end(tasks: Sequence[TaskView], state: State) -> datetime:
    ends = [task.started + timedelta(seconds=task.seconds) for task in tasks if task.started]
    return max(ends) if ends and state in ("done", "failed", "held") else datetime.now(UTC)


def _budget(settings: Settings, tasks: Sequence[TaskView], state: State) -> float | None:
    """As the run's last task read it. Version 0.1 recorded none."""
    recorded = [task for task in tasks if task.started and task.manifest]
    if state in ("running", "pending") or not recorded:
        return settings.budget_usd
    return max(recorded, key=lambda task: task.started or datetime.min).budget_usd


def _approved_limits(records: Sequence[StageRecord], jobs: Sequence[Job]) -> list[float]:
    gates = ((each.manifest, each.stage.gate) for each in records if each.stage.state == "approved")
    approved = (manifest for manifest, gate in gates if gate and gate.fails_on(BUDGET))
    plans = [PlanFacts.model_validate(each.facts) for each in approved if each and each.handoff == "plan"]
    return [*(plan.limit_usd for plan in plans), *(job.intent.approved_usd for job in jobs)]


def _release_in(store: Store, records: Sequence[StageRecord]) -> Output | None:
    for record in records:
        if (manifest := record.manifest) and manifest.handoff == "release" and record.stage.state in FINISHED:
            return Output(store, record.stage.ref, manifest)
        if manifest and manifest.handoff == "split":
            return find_output(store, manifest.input_refs["release"])
    return None


def _release_before(store: Store, month: str, end: datetime) -> str | None:
    pointer = releases.read_pointer(store)
    later = {event.version for event in pointer.history if event.action == "publish" and event.at > end}
    return next(
        (ref for ref in pointer.versions.usable if month_and_revision(ref)[0] <= month and ref not in later), None
    )


def _models(store: PrefetchingStore, dag: str, records: Sequence[StageRecord], release: Output | None) -> list[Model]:
    """A training run's own; for a refresh, those that were trained on its release and promoted."""
    pointer = models.read_pointer(store)
    if dag == TRAINING:
        found = {each.stage.ref: each.manifest for each in records if each.manifest}
    else:
        for ref in pointer.promoted.values():
            store.prefetch(f"{ref}/manifest.json")
        found = {each.evaluation.ref: each.evaluation.manifest for each in models.named_models(store).values()}
    scored = {ref: Scores.model_validate(each.facts) for ref, each in found.items() if each.handoff == "evaluation"}
    promoted = {_recipe(ref): name for name, ref in pointer.promoted.items()}
    current = set(map(_recipe, pointer.evaluations.values()))
    return [
        Model(name=promoted.get(_recipe(ref)), is_current=_recipe(ref) in current, scores=scores)
        for ref, scores in scored.items()
        if dag == TRAINING or (release and scores.release == release.ref)
    ]


def _recipe(ref: str) -> str:
    """The part of a ref that stays when a model is moved out of `work/`."""
    return ref.rpartition("/")[2]


def _is_worth_a_line(record: StageRecord) -> bool:
    """Shards have a table of their own, and the tasks that only list them matter when they fail."""
    is_listing = record.task.task.rpartition(".")[2].startswith(LISTING)
    return record.task.map_index < 0 and (not is_listing or record.stage.state == "failed")
