"""Every shard of a run, started or not, with the jobs that it ordered."""

from collections.abc import Iterator, Sequence

from anlam.llm import ledger
from anlam.records import plans
from anlam.records.plans import PILOT, PlanFacts
from anlam.records.task_ids import answer_task
from anlam.report.stages import StageRecord
from anlam.report.view import JobView, Shard, Stage, State


def plans_in(records: Sequence[StageRecord]) -> list[PlanFacts]:
    manifests = (record.manifest for record in records)
    return [PlanFacts.model_validate(each.facts) for each in manifests if each and each.handoff == "plan"]


def list_shards(records: Sequence[StageRecord], jobs: Sequence[ledger.Job], unstarted: State) -> list[Shard]:
    """The plan names the shards, because a task that never ran, or was killed, could not name itself."""
    mapped = {(each.task.task, each.task.map_index): each for each in records if each.task.map_index >= 0}
    shards = []
    for plan in plans_in(records):
        for (task, index), planned in _places(plan):
            record = mapped.pop((task, index), None)
            is_its_own = record and (record.task.shard in ("", planned.name) or record.stage.state == "failed")
            absent = Stage(task=task, map_index=index, name=planned.name, state=unstarted)
            stage = record.stage if record and is_its_own else absent
            shards.append(_with_jobs(Shard.model_validate(dict(stage) | dict(planned)), plan.subject, jobs))
    planned_groups = {shard.group for shard in shards}
    rest = [Shard.model_validate(dict(record.stage)) for record in mapped.values()]
    # What a plan no longer lists is of no interest, unless it stops the run.
    return shards + [shard for shard in rest if shard.group not in planned_groups or shard.state == "failed"]


def _places(plan: PlanFacts) -> Iterator[tuple[tuple[str, int], plans.PlannedShard]]:
    for is_pilot in (True, False):
        for index, shard in enumerate(shard for shard in plan.shards if (shard.name == PILOT) == is_pilot):
            yield (answer_task(plan.subject, shard.name), index), shard


def _with_jobs(shard: Shard, subject: str, jobs: Sequence[ledger.Job]) -> Shard:
    own = [job for job in jobs if job.is_for(subject, shard.name)]
    return shard.model_copy(update={"jobs": list(map(_job, own)), "usd": sum(job.usd for job in own)})


def _job(job: ledger.Job) -> JobView:
    state = (
        job.receipt.state if job.receipt else "lost" if job.is_lost else "submitted" if job.submission else "ordered"
    )
    return JobView(
        number=job.number,
        task=job.task,
        id=job.submission.job if job.submission else None,
        state=state.lower().replace("_", " "),
        requests=job.intent.estimate.requests,
        usd=job.usd,
        ended=job.receipt is not None,
    )
