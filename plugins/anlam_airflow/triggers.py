import asyncio
from collections.abc import AsyncIterator
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from airflow.triggers.base import BaseTrigger, TriggerEvent

from anlam.errors import AnlamError
from anlam.llm.providers import provider_for
from anlam.llm.providers.base import BatchProvider
from anlam.run import Access
from anlam_airflow.access import google_key
from anlam_airflow.context import service_settings


class BatchJobTrigger(BaseTrigger):
    """Fires once the job has ended, or at `until`. It only looks: the worker decides and acts.

    It cancels nothing on a clear or a restart, because the task will find the same job again.
    """

    def __init__(self, until: str, poll_seconds: float, job: str | None) -> None:
        super().__init__()
        self.until, self.poll_seconds, self.job = until, poll_seconds, job

    def serialize(self) -> tuple[str, dict[str, Any]]:
        arguments = {"until": self.until, "poll_seconds": self.poll_seconds, "job": self.job}
        return f"{__name__}.{type(self).__name__}", arguments

    async def run(self) -> AsyncIterator[TriggerEvent]:
        while (left := (datetime.fromisoformat(self.until) - datetime.now(UTC)).total_seconds()) > 0:
            await asyncio.sleep(min(left, self.poll_seconds))
            if await asyncio.to_thread(self._needs_worker):
                break
        yield TriggerEvent({"job": self.job})

    @cached_property
    def _provider(self) -> BatchProvider:
        settings = service_settings()
        access = Access(google_key=google_key(settings.connections.google))
        for each in (settings.llm, settings.llm.second_reader):
            if isinstance(provider := provider_for(each, access), BatchProvider):
                return provider
        raise AnlamError("the settings no longer name the provider of this job")

    def _needs_worker(self) -> bool:
        try:
            return self.job is not None and self._provider.status(self.job).ended
        except (AnlamError, OSError) as error:
            self.log.warning("%s", error)
            return isinstance(error, AnlamError)  # the worker meets the same refusal, and reports it for the shard
