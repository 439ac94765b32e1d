"""Numbers as people read them."""

from collections.abc import Mapping
from datetime import UTC, datetime

from anlam.records.statistics import Statistics
from anlam.storage.history import Event
from anlam.storage.releases import release_name

BAND_STARTS = (1, 2, 3, 4, 5, 6, 11, 21, 51, 101)


def count(number: int | None) -> str:
    return "–" if number is None else f"{number:,}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def dollars(usd: float) -> str:
    return "<$0.01" if 0 < usd < 0.005 else f"${usd:,.2f}"


def share(part: float, whole: float) -> str:
    fraction = part / whole if whole else 0
    return "<0.1%" if 0 < fraction < 0.0005 else f"{fraction:.1%}"


def score(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}"


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def moment(at: datetime) -> str:
    return f"{at.astimezone(UTC):%Y-%m-%d at %H:%M} UTC"


def size(bytes_: int) -> str:
    return f"{bytes_ / 1e9:,.2f} GB" if bytes_ >= 1e9 else f"{bytes_ / 1e6:,.1f} MB"


def changes_summary(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{counts.get(kind, 0):,} {kind}" for kind in ("added", "removed", "relabelled"))


def release_summary(statistics: Statistics) -> str:
    since = statistics.previous and f"; {changes_summary(statistics.changes)} since {release_name(statistics.previous)}"
    return f"{counted(statistics.pairs, 'pair')} from {counted(statistics.terms, 'term')}{since or ''}"


def rollback_summary(event: Event) -> str:
    replaced = f" in place of {release_name(event.replaced)}" if event.replaced else ""
    return f"{event.by} made {release_name(event.version)} current{replaced} on {moment(event.at)}"


def size_bands(sizes: Mapping[str, int]) -> dict[str, int]:
    """How many clusters there are in each band of sizes, up to the largest."""
    counts = {int(size): clusters for size, clusters in sizes.items()}
    largest = max(counts, default=0)
    starts = [start for start in BAND_STARTS if start <= largest]
    bands = [range(start, end) for start, end in zip(starts, [*starts[1:], largest + 1], strict=False)]
    names = [f"{band[0]}–{band[-1]}" if len(band) > 1 else str(band[0]) for band in bands]
    return {name: sum(counts.get(size, 0) for size in band) for name, band in zip(names, bands, strict=True)}
