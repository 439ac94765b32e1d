"""Takes out the waits that an Airflow inside one process has no use for. None of this changes what a run does."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

from airflow import settings
from airflow.sdk import DAG
from sqlalchemy import event

_sleep = time.sleep


def _sleep_unless_polling(seconds: float) -> None:
    """`DAG.test` rests a second each time that a skip or a failure spreads by one task, though nothing else can act."""
    if sys._getframe(1).f_code is not DAG.test.__code__:
        _sleep(seconds)


def _sync_at_checkpoints(connection: Any, *_: Any) -> None:
    connection.execute("PRAGMA synchronous=NORMAL")  # a power cut may lose the last task states; the store has the work


@contextmanager
def haste() -> Iterator[None]:
    event.listen(settings.engine, "checkout", _sync_at_checkpoints)
    with patch.object(time, "sleep", _sleep_unless_polling):
        yield
