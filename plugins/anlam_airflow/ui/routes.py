"""The tab's routes. Airflow leaves a plugin's routes open, so the app as a whole asks for the DAG's permission."""

from typing import Annotated, Any

from airflow.api_fastapi.auth.managers.models.resource_details import DagAccessEntity
from airflow.api_fastapi.common.db.common import SessionDep
from airflow.api_fastapi.core_api.security import GetUserDep, requires_access_dag
from airflow.api_fastapi.logging.decorators import action_logging
from airflow.models import DagRun
from fastapi import BackgroundTasks, Depends, FastAPI, HTTPException, Query, Request
from fastapi.responses import HTMLResponse, JSONResponse
from sqlalchemy import select

from anlam.errors import AnlamError
from anlam.language import load_language
from anlam.report import REFRESH, TRAINING
from anlam.report.glance import Glance
from anlam.report.page import Tab, notice_page, release_shown, run_page
from anlam.settings import Settings
from anlam.storage.output import Output, open_output
from anlam_airflow.access import store_of
from anlam_airflow.context import is_embedded, service_settings
from anlam_airflow.ui.runs import clear_shards, view_of

RUN = "/dags/{dag_id}/runs/{run_id}"
PAGE_HEADERS = {"Cache-Control": "no-store", "Content-Security-Policy": "frame-ancestors 'self'"}

may_read = requires_access_dag("GET", DagAccessEntity.TASK_INSTANCE)
may_clear = requires_access_dag("PUT", DagAccessEntity.TASK_INSTANCE)
app = FastAPI(openapi_url=None, dependencies=[Depends(may_read)])


def our_run(dag_id: str, run_id: str, session: SessionDep) -> DagRun:
    """The right to read some other DAG must not open the corpus."""
    run = session.scalar(select(DagRun).filter_by(dag_id=dag_id, run_id=run_id))
    if run is None or dag_id not in (REFRESH, TRAINING):
        raise HTTPException(404, f"This tab tells of the runs of {REFRESH} and {TRAINING}, and this is none of them.")
    return run


def from_our_page(request: Request) -> None:
    """Another site's form can set no header, and a browser says when another site's script is asking."""
    if "X-Anlam-Retry" not in request.headers or request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin":
        raise HTTPException(403, "A retry must come from the tab, or carry the header X-Anlam-Retry.")


RunDep = Annotated[DagRun, Depends(our_run)]


@app.get(RUN)
def page(
    dag_id: str, run_id: str, request: Request, session: SessionDep, user: GetUserDep, later: BackgroundTasks
) -> HTMLResponse:
    try:
        run, settings = our_run(dag_id, run_id, session), service_settings()
        store = Glance(store_of(settings))
        view = view_of(run, settings, store, session)
        tab = Tab(_is_allowed_to_retry(request, user), is_embedded(), view.state != "done", run.dag_model.is_paused)
        if release := release_shown(store, view):
            later.add_task(_prepare_search, release, settings)
        return HTMLResponse(run_page(store, view, release, tab), headers=PAGE_HEADERS)
    except HTTPException as refusal:
        return HTMLResponse(notice_page("Nothing to show", refusal.detail), refusal.status_code, PAGE_HEADERS)
    except (AnlamError, OSError) as error:
        return HTMLResponse(notice_page("The store cannot be read", str(error), is_live=True), 503, PAGE_HEADERS)


@app.get(f"{RUN}/search", dependencies=[Depends(our_run)])
def search(
    release: Annotated[str, Query(pattern=r"^releases/\d{4}-\d\d/r\d+$")], q: Annotated[str, Query(max_length=200)]
) -> dict[str, Any]:
    from anlam.report import corpus

    settings = service_settings()
    return corpus.search(open_output(store_of(settings), release), load_language(settings.language), q)


@app.post(f"{RUN}/retry", dependencies=[Depends(may_clear), Depends(from_our_page), Depends(action_logging())])
def retry_failed_shards(run: RunDep, request: Request, session: SessionDep) -> dict[str, list[str]]:
    if is_embedded():
        raise HTTPException(409, "This Airflow has no scheduler: `anlam run` retries the failed shards.")
    settings = service_settings()
    if failed := view_of(run, settings, Glance(store_of(settings)), session).failed_shards:
        clear_shards(request, run, failed)
    return {"shards": [shard.title for shard in failed]}


@app.exception_handler(AnlamError)
@app.exception_handler(OSError)
def explain(request: Request, error: Exception) -> JSONResponse:
    return JSONResponse({"detail": str(error)}, 503)


def _is_allowed_to_retry(request: Request, user: GetUserDep) -> bool:
    try:
        may_clear(request, user)
    except HTTPException:
        return False
    return not is_embedded()


def _prepare_search(release: Output, settings: Settings) -> None:
    """So that the first search waits for no import, download or index."""
    from anlam.report.corpus import terms_of

    load_language(settings.language)
    terms_of(release)
