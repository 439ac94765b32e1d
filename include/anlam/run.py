"""What a stage is given besides its inputs."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any

from anlam.errors import AnlamError
from anlam.knowledge import load_knowledge
from anlam.language import data_digest, load_language
from anlam.settings import Settings
from anlam.storage.base import Store

if TYPE_CHECKING:
    from anlam.knowledge.base import KnowledgeBase
    from anlam.language.rules import RuleLanguage

MONTH_PATTERN = r"^\d{4}-(0[1-9]|1[0-2])$"
MONTHS_AHEAD = 6


def check_month(month: str, today: datetime) -> None:
    """A release of a mistyped month would stay current, and keep every real month from becoming so."""
    year, number = map(int, month.split("-"))
    if (year - today.year) * 12 + number - today.month > MONTHS_AHEAD:
        raise AnlamError(f"{month} is more than {MONTHS_AHEAD} months after {today:%Y-%m}: check the month")


@dataclass(frozen=True)
class Access:
    """Ways into the clouds. Left out, each library finds its own credentials."""

    s3_client: Any = field(default=None, repr=False)
    google_key: dict[str, Any] | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Run:
    settings: Settings
    store: Store
    month: str
    id: str = ""
    attempt: int = 1
    """Goes up when the task is retried or cleared, but not when it resumes from waiting."""
    ask_again: tuple[str, ...] = ()
    """The tasks on which the answers of other models and prompts do not count; and `failed`, for any that failed."""
    retrain_vectors: bool = False
    release: str | None = None
    """The ref of the release that a training run was started for."""
    access: Access = field(default_factory=Access)

    @property
    def language(self) -> "RuleLanguage":
        return load_language(self.settings.language)

    @property
    def rules(self) -> str:
        """For the recipe of whatever depends on the language's word lists."""
        return f"{self.settings.language}-{data_digest(self.settings.language)}"

    @property
    def knowledge(self) -> "KnowledgeBase":
        return load_knowledge(self.settings.language)


@dataclass(frozen=True)
class Waiting:
    """A stage's reply when it should be called again later: once the job has ended, or at the latest `until`."""

    reason: str
    until: datetime
    job: str | None = None

    @classmethod
    def briefly(cls, reason: str, seconds: float) -> "Waiting":
        return cls(reason, datetime.now(UTC) + timedelta(seconds=seconds))
