"""Taking a job from its entry in the ledger to its receipt. Anyone may take any step, at any time, again."""

from anlam.errors import AnlamError
from anlam.llm.ledger import Job
from anlam.llm.providers import provider_class, provider_for
from anlam.llm.providers.base import BatchProvider, ChatProvider
from anlam.llm.runners.batch import BatchRunner
from anlam.llm.runners.chat import ChatRunner, stop_job
from anlam.run import Run, Waiting
from anlam.settings.labeller import Llm


def runner_for(run: Run, settings: Llm) -> BatchRunner | ChatRunner:
    provider = provider_for(settings, run.access)
    if isinstance(provider, BatchProvider):
        return BatchRunner(run.store, provider)
    assert isinstance(provider, ChatProvider)
    return ChatRunner(run.store, provider)


def settings_of(run: Run, job: Job) -> Llm | None:
    """Those by which it can be carried on. A batch runs whatever the settings say by now; a chat job does not."""
    labeller, is_batch = run.settings.llm, issubclass(provider_class(job.intent.provider), BatchProvider)
    readers = [labeller.second_reader, labeller] if job.task == "checking" else [labeller, labeller.second_reader]
    fitting = (each for each in readers if each.kind == job.intent.provider)
    return next((each for each in fitting if is_batch or each.model == job.intent.model), None)


def advance(run: Run, job: Job) -> Waiting | None:
    """None once the job has its receipt."""
    if settings := settings_of(run, job):
        return runner_for(run, settings).advance(job)
    provider = provider_class(job.intent.provider)
    if issubclass(provider, ChatProvider):
        return stop_job(run.store, job)
    raise AnlamError(
        f"job {job.number} is still open on {provider.name}, and its answers are paid for: "
        f'run once more with labeller.kind = "{job.intent.provider}", so that they are fetched'
    )
