"""What the pointers to releases and to models share: versions in order, of which one is current."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from pydantic import Field

from anlam.records.base import Stored

Standing = Literal["current", "published", "rolled back", "unpublished"]


class Event(Stored):
    action: Literal["publish", "rollback", "prune"]
    version: str
    replaced: str | None = None
    """The version that was current until then, if this made another one current."""
    by: str
    at: datetime = Field(default_factory=lambda: datetime.now(UTC))


class Versions(NamedTuple):
    names: Sequence[str]
    """Oldest first."""
    current: str | None
    rolled_back: Collection[str]

    def standing(self, name: str) -> Standing:
        if name not in self.names:
            return "unpublished"
        return "current" if name == self.current else "rolled back" if name in self.rolled_back else "published"

    @property
    def usable(self) -> list[str]:
        """Newest first."""
        return [name for name in reversed(self.names) if self.standing(name) != "rolled back"]

    @property
    def before_current(self) -> str | None:
        earlier = self.names[: self.names.index(self.current)] if self.current else []
        return next((name for name in self.usable if name in earlier), None)

    def rolled_back_by_choosing(self, name: str) -> list[str]:
        """Whatever is later than the chosen version has been passed over."""
        later = self.names[self.names.index(name) + 1 :]
        return sorted({*self.rolled_back, *later} - {name})

    def kept(self, count: int) -> set[str]:
        """The newest usable ones, and the later ones that undoing a rollback would need."""
        undoable = self.names[self.names.index(self.current) :] if self.current else []
        return {*self.usable[:count], *undoable}
