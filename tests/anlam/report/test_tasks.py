from datetime import UTC, datetime

import pytest

from anlam.report.tasks import MARKED, SILENT, reconciled
from anlam.report.view import TaskView

EARLY, LATE = (datetime(2027, 1, 1, hour, tzinfo=UTC) for hour in (1, 2))


@pytest.mark.parametrize(
    ("scheduled", "journalled", "written", "state", "reason"),
    [
        ("done", "reused", LATE, "reused", "why"),
        ("failed", "failed", LATE, "failed", "why"),
        ("retrying", "failed", LATE, "retrying", "why"),
        ("waiting", "waiting", LATE, "waiting", "why"),
        ("failed", "held", LATE, "held", "why"),
        ("failed", "running", LATE, "failed", SILENT),
        ("failed", "failed", EARLY, "failed", SILENT),
        ("running", "failed", EARLY, "running", ""),
        ("pending", "done", LATE, "pending", ""),
        ("blocked", "done", LATE, "blocked", ""),
        ("done", "failed", LATE, "marked", MARKED),
    ],
)
def test_the_scheduler_gives_the_state_and_the_journal_the_reason(scheduled, journalled, written, state, reason):
    entry = TaskView(task="merge", state=journalled, reason="why", started=written)
    [task] = reconciled([TaskView(task="merge", state=scheduled, started=LATE)], [entry])
    assert (task.state, task.reason) == (state, reason)


def test_what_the_scheduler_no_longer_has_is_left_out():
    assert reconciled([], [TaskView(task="labelling.shard.answer", map_index=7, state="failed")]) == []
