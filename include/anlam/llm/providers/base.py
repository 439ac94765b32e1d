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

CUT_OFF, NO_REPLY = "cut off: MAX_TOKENS", "no row came back"


class Refused(AnlamError):
    """The provider understood, said no and did nothing."""


class Unavailable(OSError):
    """No usable reply. The request may or may not have taken effect."""


class Busy(Unavailable):
    """The request was not run, and may be sent again."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Placement(TypedDict):
    """The account in which a job runs, and where its requests and its rows lie."""

    parent: str
    input: str
    output: str


class JobStatus(NamedTuple):
    state: str
    ended: bool
    is_unknown: bool = False
    rows_run: int | None = 0
    """How many rows were billed, whatever the output shows. None if any of them may have been."""
    is_transient: bool = False
    """Whether it failed in a way that is worth a retry."""
    problem: str = ""
    """Completes "job 7 ...", if asking again would be no use until someone has looked."""
    output: str = ""


class Reply(NamedTuple):
    request: str | None
    text: str
    failure: str | None
    is_billed: bool
    input_tokens: int | None
    output_tokens: int | None
    """Either is None if the row does not say."""


class Provider(ABC):
    name: ClassVar[str]

    def __init__(self, settings: Any, access: Access) -> None:
        self.settings = settings

    @staticmethod
    @abstractmethod
    def parse(line: bytes) -> Reply:
        """Raises ValueError for a line that is no row."""

    @abstractmethod
    def checks(self) -> Iterator[tuple[str, Callable[[], str], str]]:
        """For `anlam doctor`: a subject, a free trial of it, and what to do if that fails."""


class BatchProvider(Provider):
    """Takes a job's requests at once, and runs them in its own time."""

    output_advice: ClassVar[str]
    """What to check when a job leaves no output."""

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


class ChatProvider(Provider):
    """Answers one request at a time."""

    @abstractmethod
    def body(self, task: Task, request: Request) -> dict[str, Any]: ...

    @abstractmethod
    def send(self, request: str, body: dict[str, Any]) -> bytes:
        """The row to keep. Raises Refused or Busy only if the request was certainly not run."""

    @staticmethod
    @abstractmethod
    def unanswered(request: str) -> bytes:
        """The row of a request that was sent, and so may be billed, but has no reply."""
