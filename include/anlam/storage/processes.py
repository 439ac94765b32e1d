import os
import socket
from datetime import datetime
from typing import Self

from anlam.records.base import Stored

CLOCK_SLACK = 60  # seconds: the start of a process is reckoned from the boot time, which drifts


class Process(Stored):
    """Names a process in a record, so that a reader on the same machine can tell when it has died."""

    host: str
    pid: int

    @classmethod
    def this(cls) -> Self:
        return cls(host=socket.gethostname(), pid=os.getpid())

    def died_since(self, seen: datetime) -> bool:
        """`seen` is when it was at work: a process that is younger only has its number."""
        if self.host != socket.gethostname():
            return False
        import psutil

        try:
            process = psutil.Process(self.pid)
            return process.status() == psutil.STATUS_ZOMBIE or process.create_time() > seen.timestamp() + CLOCK_SLACK
        except psutil.NoSuchProcess:
            return True
