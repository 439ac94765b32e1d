import asyncio
from collections.abc import AsyncIterator
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

from airflow.triggers.base import BaseTrigger, TriggerEvent

from anlam.errors import AnlamError
from anlam_airflow.access import google_key

if TYPE_CHECKING:
    from anlam.labelling.vertex.client import Jobs


class BatchJobTrigger(BaseTrigger):
    """Fires once the job has ended, or at `until`. It only looks: the worker decides and acts.

    It cancels nothing on a clear or a restart, because the task will find the same job again.
    """

    def __init__(
        self, until: str, poll_seconds: float, job: str | None, endpoint: str | None, connection_id: str | None
    ) -> None:
        super().__init__()
        self.until, self.poll_seconds = until, poll_seconds
        self.job, self.endpoint, self.connection_id = job, endpoint, connection_id

    def serialize(self) -> tuple[str, dict[str, Any]]:
        names = ("until", "poll_seconds", "job", "endpoint", "connection_id")
        return f"{__name__}.{type(self).__name__}", {name: getattr(self, name) for name in names}

    async def run(self) -> AsyncIterator[TriggerEvent]:
        while (left := (datetime.fromisoformat(self.until) - datetime.now(UTC)).total_seconds()) > 0:
            await asyncio.sleep(min(left, self.poll_seconds))
            if await asyncio.to_thread(self._needs_worker):
                break
        yield TriggerEvent({"job": self.job})

    @cached_property
    def _jobs(self) -> "Jobs":
        from anlam.labelling.vertex.client import Jobs

        return Jobs(self.endpoint, google_key(self.connection_id))

    def _needs_worker(self) -> bool:
        try:
            return self.job is not None and self._jobs.status(self.job).ended
        except (AnlamError, OSError) as error:
            self.log.warning("%s", error)
            return isinstance(error, AnlamError)  # the worker meets the same refusal, and reports it for the shard
