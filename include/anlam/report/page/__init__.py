"""The view as one HTML page that needs no other file."""

import base64
import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from anlam.report import REFRESH, figures
from anlam.report.glance import Glance
from anlam.report.runs import view_release, view_run
from anlam.report.tasks import journalled_tasks
from anlam.report.view import FINISHED, RunView
from anlam.run import Run
from anlam.storage.journal import Journal
from anlam.storage.output import Output, find_output
from anlam.storage.releases import previous_release
from anlam.storage.store import Damaged, Store


@dataclass(frozen=True)
class Tab:
    """What the page knows when Airflow serves it."""

    may_retry: bool = False
    is_local: bool = False
    is_live: bool = False
    is_paused: bool = False


def release_shown(store: Store, view: RunView) -> Output | None:
    """Until a run has a release of its own, the one before it."""
    return find_output(store, view.release.ref) if view.release else previous_release(store, view.month)


def run_page(store: Store, view: RunView, release: Output | None, tab: Tab | None, packed: object = None) -> str:
    shown = view.release or (view_release(release) if release else None)
    previous, changes = _changes(store, view)
    return _render("run.html", view=view, release=shown, previous=previous, changes=changes, tab=tab, packed=packed)


def _changes(store: Store, view: RunView) -> tuple[str | None, Sequence[object]]:
    """They show before there is a release, since they are what a person may be asked to approve."""
    stage = next((stage for stage in view.stages if stage.task == "changes" and stage.ref), None)
    output = find_output(store, stage.ref) if stage else None
    if output and output.facts["previous"]:
        from anlam.report.corpus import changes_in

        with suppress(Damaged):  # its gate will say so, on this very page
            return output.facts["previous"], changes_in(output)
    return None, []


def saved_page(run: Run, release: Output) -> str:
    from anlam.report.page.packing import pack

    journal, store = Journal(dag=REFRESH, run_id=run.id, month=run.month), Glance(run.store)
    tasks = [task for task in journalled_tasks(store, journal) if task.state in FINISHED]
    view = view_run(run.settings, store, journal, tasks, "done")
    view = view.model_copy(update={"release": view_release(release)})
    return run_page(store, view, release, None, pack(release))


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
    style = _asset("style.css")
    script = "\n".join(map(_asset, ("tab.js", "packed.js", "search.js")))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    templates.globals |= {"style": style, "script": script, "script_digest": digest, "FINISHED": FINISHED}
    templates.filters |= {name: getattr(figures, name) for name in figures.__all__}
    return templates


def _asset(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")
