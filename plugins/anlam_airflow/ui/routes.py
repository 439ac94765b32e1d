"""The tab's routes. Airflow leaves a plugin's routes open, so the app as a whole asks for the DAG's permission."""

from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any, Literal

from airflow.api_fastapi.auth.managers.models.base_user import BaseUser
from airflow.api_fastapi.auth.managers.models.resource_details import DagAccessEntity, DagDetails
from airflow.api_fastapi.common.db.common import SessionDep
from airflow.api_fastapi.core_api.security import GetUserDep, requires_access_dag
from airflow.api_fastapi.logging.decorators import action_logging
from airflow.models import DagRun
from fastapi import BackgroundTasks, Depends, FastAPI, HTTPException, Query, Request
from fastapi.responses import HTMLResponse, JSONResponse
from sqlalchemy import select

from anlam.errors import AnlamError
from anlam.records.plans import SUBJECTS, Estimate
from anlam.records.task_ids import REFRESH, TRAINING
from anlam.report.catalog import read_catalog
from anlam.report.page import Tab, notice_page, release_shown, releases_page, run_page
from anlam.report.prefetching import PrefetchingStore
from anlam.report.view import RunView
from anlam.run import Run
from anlam.settings import Settings
from anlam.storage.output import Output, find_output, open_output
from anlam.storage.releases import REF_PATTERN
from anlam_airflow.access import store_of
from anlam_airflow.context import is_embedded, service_settings
from anlam_airflow.ui.runs import clear_shards, view_of

RUN = "/dags/{dag_id}/runs/{run_id}"
PAGE_HEADERS = {"Cache-Control": "no-store", "Content-Security-Policy": "frame-ancestors 'self'"}

app = FastAPI(openapi_url=None, dependencies=[Depends(requires_access_dag("GET", DagAccessEntity.TASK_INSTANCE))])


def our_run(dag_id: str, run_id: str, session: SessionDep) -> DagRun:
    """The right to read some other DAG must not open the corpus."""
    run = session.scalar(select(DagRun).filter_by(dag_id=dag_id, run_id=run_id))
    if run is None or dag_id not in (REFRESH, TRAINING):
        raise HTTPException(404, f"This tab tells of the runs of {REFRESH} and {TRAINING}, and this is none of them.")
    return run


def guards(header: str, *dag_ids: str) -> list[Any]:
    """For a route that changes something, in these DAGs or else in the run's own."""

    def check(dag_id: str, request: Request, user: GetUserDep) -> None:
        if not _may_edit(request, user, *dag_ids or [dag_id]):
            raise HTTPException(403, "You need permission to edit task instances.")
        # Another site's form can set no header, and a browser says when another site's script is asking.
        if header not in request.headers or request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin":
            raise HTTPException(403, f"This must come from the tab, or carry the header {header}.")

    def on_a_cluster() -> None:
        if is_embedded():
            raise HTTPException(409, "This Airflow only shows: use the `anlam` command.")

    return [Depends(our_run), Depends(on_a_cluster), Depends(check), Depends(action_logging())]


@app.get(RUN)
def page(
    dag_id: str, run_id: str, request: Request, session: SessionDep, user: GetUserDep, later: BackgroundTasks
) -> HTMLResponse:
    def render(settings: Settings) -> str:
        run, store = our_run(dag_id, run_id, session), PrefetchingStore(store_of(settings))
        view = view_of(request, run, settings, store, session)
        tab = Tab(
            may_change=not is_embedded() and _may_edit(request, user, dag_id),
            is_local=is_embedded(),
            is_live=view.state != "done",
            is_paused=run.dag_model.is_paused,
            command=settings.command,
            retries=_retry_estimates(settings, view),
        )
        if release := release_shown(store, view):
            later.add_task(_prepare_search, release, settings)
        return run_page(store, view, release, tab)

    return _html(render)


@app.get(f"{RUN}/releases")
def releases(dag_id: str, run_id: str, request: Request, session: SessionDep, user: GetUserDep) -> HTMLResponse:
    def render(settings: Settings) -> str:
        our_run(dag_id, run_id, session)
        may_change = not is_embedded() and _may_edit(request, user, REFRESH, TRAINING)
        tab = Tab(may_change=may_change, is_local=is_embedded(), command=settings.command)
        return releases_page(read_catalog(store_of(settings)), run_id, tab)

    return _html(render)


@app.get(f"{RUN}/search", dependencies=[Depends(our_run)])
def search(
    release: Annotated[str, Query(pattern=f"^{REF_PATTERN}$")], q: Annotated[str, Query(max_length=200)]
) -> dict[str, Any]:
    from anlam.report.search import search

    settings = service_settings()
    return search(open_output(store_of(settings), release), settings.language, q)


@app.get(f"{RUN}/changes", dependencies=[Depends(our_run)])
def changes(
    ref: Annotated[str, Query(pattern=f"^({REF_PATTERN}|work/changes/[0-9a-f]+)$")],
    table: Literal["changes", "month_changes"],
) -> dict[str, Any]:
    """Whether or not they have passed their gate: a person reads them in order to decide that."""
    from anlam.report.page.packing import pack_changes

    output = find_output(store_of(service_settings()), ref)
    if output is None or table not in output.manifest.rows:
        raise HTTPException(404, "These changes are no longer in the store.")
    return pack_changes(output, table)


@app.post(f"{RUN}/retry", dependencies=guards("X-Anlam-Retry"))
def retry_failed_shards(
    run: Annotated[DagRun, Depends(our_run)], request: Request, session: SessionDep
) -> dict[str, list[str]]:
    settings = service_settings()
    if failed := view_of(request, run, settings, PrefetchingStore(store_of(settings)), session).failed_shards:
        clear_shards(request, run, failed)
    return {"shards": [shard.title for shard in failed]}


@app.post(f"{RUN}/releases/rollback", dependencies=guards("X-Anlam-Rollback", REFRESH, TRAINING))
def roll_back(to: Annotated[str, Query(min_length=1, max_length=50)], user: GetUserDep) -> dict[str, list[str]]:
    from anlam.maintenance import rollback

    try:
        return {"done": rollback.roll_back(store_of(service_settings()), to, user.get_name())}
    except AnlamError as error:
        raise HTTPException(409, str(error)) from None


@app.exception_handler(AnlamError)
@app.exception_handler(OSError)
def explain(request: Request, error: Exception) -> JSONResponse:
    return JSONResponse({"detail": str(error)}, 503)


def _html(render: Callable[[Settings], str]) -> HTMLResponse:
    unreadable = "The settings cannot be read"
    try:
        settings = service_settings()
        unreadable = "The store cannot be read"
        return HTMLResponse(render(settings), headers=PAGE_HEADERS)
    except HTTPException as refusal:
        return HTMLResponse(notice_page("Nothing to show", refusal.detail), refusal.status_code, PAGE_HEADERS)
    except (AnlamError, OSError) as error:
        return HTMLResponse(notice_page(unreadable, str(error), is_live=True), 503, PAGE_HEADERS)


def _may_edit(request: Request, user: BaseUser, *dag_ids: str) -> bool:
    manager, entity = request.scope["airflow"].state.auth_manager, DagAccessEntity.TASK_INSTANCE
    details = (DagDetails(id=dag_id) for dag_id in dag_ids)
    return all(
        manager.is_authorized_dag(method="PUT", access_entity=entity, details=each, user=user) for each in details
    )


def _retry_estimates(settings: Settings, view: RunView) -> dict[str, Estimate]:
    """With today's settings, as the retry would have them. None is shown unless all can be made."""
    plans: dict[str, str] = {stage.group: stage.ref for stage in view.stages if stage.group in SUBJECTS and stage.ref}
    if settings.budget_usd is None or not (failed := [shard for shard in view.failed_shards if shard.group in plans]):
        return {}
    from anlam.maintenance.preview import estimate_retry

    run = Run(settings, store_of(settings), view.month, id=view.run_id)
    with suppress(AnlamError):
        return {
            shard.title: estimate_retry(run, open_output(run.store, plans[shard.group]), shard.name) for shard in failed
        }
    return {}


def _prepare_search(release: Output, settings: Settings) -> None:
    """So that the first search waits for no import, download or index."""
    from anlam.report.search import search

    with suppress(AnlamError):
        search(release, settings.language, "")
