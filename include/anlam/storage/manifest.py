"""The two documents beside every output: what it is, and whether it may be used."""

from datetime import datetime
from typing import Any, Literal

from anlam.records.base import Stored
from anlam.storage.digests import digest_of

Format = Literal[1]


class Manifest(Stored):
    format: Format = 1
    handoff: str
    version: int
    recipe: str
    inputs: dict[str, str]
    """The content digest of each input."""
    input_refs: dict[str, str]
    settings: dict[str, Any]
    folder: str
    files: dict[str, str]
    """The SHA-256 of each file in the folder."""
    rows: dict[str, int]
    facts: dict[str, Any]

    @property
    def digest(self) -> str:
        return digest_of(self.model_dump(mode="json"))


class ApprovalRequest(Stored):
    """What a person is asked when a failure may be let through. It holds no text of the users'."""

    question: str
    why: str
    figures: dict[str, str]
    """Each with its unit."""
    effect: str
    """What approving does."""
    alternative: str
    """What to do instead."""


class Result(Stored):
    claim: str
    expectation: str
    passed: bool
    approvable: bool = False
    observed: str = ""
    examples: list[dict[str, str]] = []
    request: ApprovalRequest | None = None

    def __str__(self) -> str:
        examples = "".join(f"\n    {' | '.join(f'{k}={v}' for k, v in row.items())}" for row in self.examples)
        return f"expected that {self.claim} ({self.expectation}), but found {self.observed}{examples}"


class Results(Stored):
    results: list[Result]

    @property
    def failures(self) -> list[Result]:
        return [result for result in self.results if not result.passed]

    def fails_on(self, setting: str) -> bool:
        return any(setting in result.claim for result in self.failures)

    @property
    def requests(self) -> list[ApprovalRequest]:
        """Several failures may share one."""
        return list({each.request.question: each.request for each in self.results if each.request}.values())


class Verdict(Results):
    manifest: str
    """The digest of the manifest that was judged."""
    thresholds: str
    """The digest of the limits and the expectations that it was judged by."""
    approved_by: str | None = None
    approved_at: datetime | None = None

    @property
    def state(self) -> Literal["passed", "approved", "held", "failed"]:
        if not self.failures:
            return "passed"
        if not all(result.approvable for result in self.failures):
            return "failed"
        return "approved" if self.approved_by else "held"

    @property
    def lets_through(self) -> bool:
        return self.state in ("passed", "approved")
