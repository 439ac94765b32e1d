"""The view as one HTML page that needs no other file."""

import base64
import hashlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from inspect import getmembers, isfunction
from typing import TYPE_CHECKING, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from anlam.records.plans import Estimate
from anlam.records.task_ids import REFRESH
from anlam.report import figures
from anlam.report.catalog import Catalog
from anlam.report.prefetching import PrefetchingStore
from anlam.report.runs import view_release, view_run
from anlam.report.tasks import journalled_tasks
from anlam.report.view import FINISHED, RunView
from anlam.run import Run
from anlam.storage.base import Damaged, Store
from anlam.storage.journal import Journal
from anlam.storage.output import Output, find_output

if TYPE_CHECKING:
    from anlam.report.changes import Changes

SCRIPTS = ("tab.js", "packed.js", "lookup.js", "search.js", "changes.js")


@dataclass(frozen=True)
class Tab:
    """What the page knows when Airflow serves it."""

    may_change: bool = False
    is_local: bool = False
    is_live: bool = False
    is_paused: bool = False
    command: Callable[..., str] = str
    """Spells an `anlam` command on the run's settings."""
    retries: Mapping[str, Estimate] = field(default_factory=dict)
    """What each failed shard would ask, by its title."""


class ShownChanges(NamedTuple):
    output: Output
    lists: Sequence["Changes"]

    @property
    def ref(self) -> str:
        return self.output.ref


def release_shown(store: Store, view: RunView) -> Output | None:
    """Until a run has a release of its own, the one before it."""
    ref = view.release.ref if view.release else view.earlier_release
    with suppress(Damaged):
        return find_output(store, ref) if ref else None
    return None


def run_page(store: Store, view: RunView, release: Output | None, tab: Tab | None, **packed: object) -> str:
    shown, changes = view.release or (view_release(release) if release else None), _changes(store, view)
    size = max((len(each.first_page) for each in changes.lists), default=0) if changes else 0
    return _render("run.html", view=view, release=shown, changes=changes, page_size=size, tab=tab, packed=packed)


def _changes(store: Store, view: RunView) -> ShownChanges | None:
    """They show before there is a release, since they are what a person may be asked to approve."""
    stage = next((stage for stage in view.stages if stage.handoff == "changes"), None)
    with suppress(Damaged):  # its gate will say so, on this very page
        output = find_output(store, view.release.ref if view.release else stage.ref) if stage else None
        if output and output.facts["previous"]:
            from anlam.report.changes import changes_in

            return ShownChanges(output, changes_in(output))
    return None


def save_report(run: Run, release: Output) -> None:
    """Written once, like the rest of a release: it tells of the run that published it."""
    if (key := f"{release.ref}/report.html") not in run.store.keys(release.ref):
        run.store.create(key, saved_page(run, release).encode())


def saved_page(run: Run, release: Output) -> str:
    from anlam.report.page.packing import pack_changes, pack_corpus

    journal, store = Journal(dag=REFRESH, run_id=run.id, month=run.month), PrefetchingStore(run.store)
    tasks = [task for task in journalled_tasks(store, journal) if task.state in FINISHED]
    view = view_run(run.settings, store, journal, tasks, "done").model_copy(update={"release": view_release(release)})
    changes = _changes(store, view)
    packed = {each.table: pack_changes(release, each.table) for each in changes.lists} if changes else {}
    return run_page(store, view, release, None, corpus=pack_corpus(release, run.settings.language), **packed)


def releases_page(catalog: Catalog, run_id: str, tab: Tab) -> str:
    return _render("releases.html", catalog=catalog, run_id=run_id, tab=tab)


def notice_page(title: str, text: str, *, is_live: bool = False) -> str:
    return _render("notice.html", title=title, text=text, tab=Tab(is_live=is_live))


def _render(name: str, **values: object) -> str:
    return _templates().get_template(name).render(values)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    style, script = _asset("style.css"), "\n".join(map(_asset, SCRIPTS))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    templates.globals |= {
        "style": style,
        "script": script,
        "script_digest": digest,
        "FINISHED": FINISHED,
        "REFRESH": REFRESH,
    }
    templates.filters |= dict(getmembers(figures, isfunction))
    return templates


def _asset(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")
