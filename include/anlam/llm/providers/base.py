"""A provider only translates, submits, polls and fetches. It keeps no record, and decides nothing about money."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, TypedDict

from anlam.errors import AnlamError
from anlam.llm.ledger import Intent
from anlam.llm.requests import Request
from anlam.llm.tasks.base import Task
from anlam.run import Access


class Refused(AnlamError):
    """The provider understood, said no and did nothing."""


class Unavailable(OSError):
    """No usable reply. The request may or may not have taken effect."""


class Placement(TypedDict):
    """The account in which a job runs, and where its requests and its rows lie."""

    parent: str
    input: str
    output: str


class JobStatus(NamedTuple):
    state: str
    ended: bool
    is_unknown: bool = False
    has_run: bool = False
    """Whether its rows have run, and so were billed, even if no output can be found."""
    problem: str = ""
    """Completes "job 7 ...", if asking again would be no use until someone has looked."""
    output: str = ""


class Reply(NamedTuple):
    request: str | None
    text: str
    failure: str | None
    is_billed: bool
    input_tokens: int | None
    """None if the row does not say."""
    output_tokens: int


class Provider(ABC):
    name: ClassVar[str]
    output_advice: ClassVar[str]
    """What to check when a job leaves no output."""

    def __init__(self, settings: Any, access: Access) -> None:
        self.settings = settings

    @abstractmethod
    def response_schema(self, task: Task) -> dict[str, Any]: ...

    @abstractmethod
    def stage(self, name: str, task: Task, requests: Sequence[Request]) -> Placement:
        """Puts the requests where a job can read them."""

    @abstractmethod
    def create(self, intent: Intent) -> str:
        """Returns the job's id. Never retried, since that would make a second job."""

    @abstractmethod
    def find(self, parent: str, name: str) -> str | None:
        """The id of a job that was created under this name."""

    @abstractmethod
    def status(self, job: str) -> JobStatus: ...

    @abstractmethod
    def cancel(self, job: str) -> None: ...

    @abstractmethod
    def fetch(self, output: str, folder: Path) -> list[Path]:
        """The finished rows, as files of JSON lines."""

    @staticmethod
    @abstractmethod
    def parse(line: bytes) -> Reply:
        """Raises ValueError for a line that is no row."""

    @abstractmethod
    def checks(self) -> Iterator[tuple[str, Callable[[], str], str]]:
        """For `anlam doctor`: a subject, a free trial of it, and what to do if that fails."""
