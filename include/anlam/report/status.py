"""The whole store in brief, and one month's runs in full."""

from anlam.errors import AnlamError
from anlam.llm.ledger import Ledger
from anlam.records.base import Stored
from anlam.report.prefetching import PrefetchingStore
from anlam.report.runs import spend_on, view_run
from anlam.report.tasks import journalled_tasks, state_of
from anlam.report.view import RunView, Spend, State
from anlam.settings import Settings
from anlam.storage.base import Store
from anlam.storage.journal import latest_journals
from anlam.storage.output import find_output
from anlam.storage.releases import month_and_revision, read_pointer


class Month(Stored):
    month: str
    states: dict[str, State]
    """Of the last run of each DAG."""
    release: str | None
    pairs: int | None
    spend: Spend


class Status(Stored):
    store: str
    current_release: str | None
    months: list[Month]
    spend: Spend
    runs: list[RunView]


def read_status(settings: Settings, store: Store, month: str | None = None) -> Status:
    """The runs are those of the given month, or else of the one that was last worked on."""
    store = PrefetchingStore(store)
    journals, pointer = latest_journals(store), read_pointer(store)
    published = pointer.versions.usable[::-1]
    for journal in journals:
        store.prefetch_folder(journal.folder)
    for ref in published:
        store.prefetch(f"{ref}/manifest.json")
    runs = {journal: tasks for journal in journals if (tasks := journalled_tasks(store, journal))}
    states = {journal: state_of(journal.dag, tasks) for journal, tasks in runs.items()}
    jobs = Ledger(store).jobs
    releases = {month_and_revision(ref)[0]: find_output(store, ref) for ref in published}
    months = [
        Month(
            month=name,
            states={journal.dag: state for journal, state in states.items() if journal.month == name},
            release=release.ref if (release := releases.get(name)) else None,
            pairs=release.manifest.rows["corpus"] if release else None,
            spend=spend_on([job for job in jobs if job.intent.month == name]),
        )
        for name in sorted({*releases, *(journal.month for journal in runs), *(job.intent.month for job in jobs)})
    ]
    if month and month not in (known.month for known in months):
        raise AnlamError(f"nothing has run for {month}")
    if runs and not month:
        month = max(runs, key=lambda journal: runs[journal][-1].started.timestamp()).month  # type: ignore[union-attr]
    return Status(
        store=store.location,
        current_release=pointer.current,
        months=months,
        spend=spend_on(jobs),
        runs=[view_run(settings, store, each, runs[each], states[each]) for each in runs if each.month == month],
    )
