"""The view as one HTML page that needs no other file."""

import base64
import hashlib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from anlam.report import REFRESH, figures
from anlam.report.runs import view_release, view_run
from anlam.report.tasks import journalled_tasks
from anlam.report.view import FINISHED, RunView
from anlam.run import Run
from anlam.storage.journal import Journal
from anlam.storage.output import Output, find_output
from anlam.storage.releases import previous_release
from anlam.storage.store import Store


@dataclass(frozen=True)
class Tab:
    """What the page knows when Airflow serves it."""

    may_retry: bool
    is_local: bool
    is_live: bool


def release_shown(store: Store, view: RunView) -> Output | None:
    """Until a run has a release of its own, the one before it."""
    return find_output(store, view.release.ref) if view.release else previous_release(store, view.month)


def run_page(store: Store, view: RunView, release: Output | None, tab: Tab | None, packed: object = None) -> str:
    # The run's own changes come first: they are what a person is asked to approve.
    own = next((stage.ref for stage in view.stages if stage.task == "changes" and stage.ref), None)
    changed = find_output(store, own) if own else release if view.release else None
    previous, changes = changed.facts["previous"] if changed else None, []
    if changed and previous:
        from anlam.report.corpus import changes_in

        changes = changes_in(changed)
    shown = view.release or (view_release(release) if release else None)
    return _render("run.html", view=view, release=shown, previous=previous, changes=changes, tab=tab, packed=packed)


def saved_page(run: Run, release: Output) -> str:
    from anlam.report.page.packing import pack

    journal = Journal(dag=REFRESH, run_id=run.id, month=run.month)
    tasks = [task for task in journalled_tasks(run.store, journal) if task.state in FINISHED]
    view = view_run(run.settings, run.store, journal, tasks, "done")
    view = view.model_copy(update={"release": view_release(release)})
    return run_page(run.store, view, release, None, pack(release))


def notice_page(title: str, text: str, *, is_live: bool = False) -> str:
    return _render("notice.html", title=title, text=text, tab=Tab(False, False, is_live))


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
