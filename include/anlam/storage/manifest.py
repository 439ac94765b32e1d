"""The two documents beside every output: what it is, and whether it may be used."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from anlam.storage.digests import digest_of

Format = Literal[1]


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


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


class Result(Stored):
    claim: str
    expectation: str
    passed: bool
    approvable: bool = False
    observed: str = ""
    examples: list[dict[str, str]] = []

    def __str__(self) -> str:
        examples = "".join(f"\n    {' | '.join(f'{k}={v}' for k, v in row.items())}" for row in self.examples)
        return f"expected that {self.claim} ({self.expectation}), but found {self.observed}{examples}"


class Verdict(Stored):
    manifest: str
    """The digest of the manifest that was judged."""
    thresholds: str
    results: list[Result]
    approved_by: str | None = None

    @property
    def failures(self) -> list[Result]:
        return [result for result in self.results if not result.passed]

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
