"""All cores, with results that do not depend on how many there are."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Job = TypeVar("Job")
Result = TypeVar("Result")

_BLAS_SETTING = Lock()  # it is the whole process's, and two callers at once would restore each other's


class Workers(ThreadPoolExecutor):
    def run(self, work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
        return [work(jobs[0])] if len(jobs) == 1 else list(self.map(work, jobs))


@contextmanager
def start_workers() -> Iterator[Workers]:
    """Takes over BLAS's threads: its rounding depends on how it divides a product, and ours is divided one way."""
    with _BLAS_SETTING:
        threads = max((library["num_threads"] for library in _blas().info()), default=None)
        with _blas().limit(limits=1), Workers(threads) as workers:
            yield workers


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def slices(length: int, step: int) -> list[slice]:
    return [slice(start, start + step) for start in range(0, length, step)]
