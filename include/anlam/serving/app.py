"""The routes. Each takes the thesaurus once, so that a reply is wholly from the release that it names."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, FastAPI, HTTPException, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi_offline import FastAPIOffline

from anlam.applications import expansion, guesses, opposition, standardization
from anlam.applications.thesaurus import Thesaurus
from anlam.errors import AnlamError
from anlam.language.spelling import MAX_TERM_LENGTH
from anlam.serving import messages
from anlam.serving.following import Following
from anlam.serving.guards import Guards

router = APIRouter()


def create_app(following: Following, token: str | None = None) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        following.look()
        following.start()
        yield
        following.stopped.set()

    # The page's scripts come from this server, not from a CDN.
    app = FastAPIOffline(title="anlam", version=version("anlam"), lifespan=lifespan, redoc_url=None)
    app.state.following = following
    app.router.routes += router.routes
    app.add_middleware(Guards, token=token)
    for error in (AnlamError, OSError, RequestValidationError):
        app.add_exception_handler(error, _explain)
    if token:
        app.openapi()["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        app.openapi()["security"] = [{"token": []}]
    return app


async def _explain(request: Request, error: Exception) -> JSONResponse:
    """In one line, and without the input, which may be long."""
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return JSONResponse({"detail": f"{'.'.join(map(_printable, first['loc']))}: {first['msg']}"}, 422)
    return JSONResponse({"detail": str(error)}, 422 if isinstance(error, AnlamError) else 503)


def _printable(part: object) -> str:
    return str(part)[:40].encode(errors="replace").decode()


def _current(request: Request) -> Thesaurus:
    if thesaurus := request.app.state.following.thesaurus:
        return thesaurus
    raise HTTPException(503, "there is no release to serve yet: the server's log says why")


@router.get("/health")
async def health(request: Request) -> messages.Health:
    """Which release and models are served. It needs no token."""
    following: Following = request.app.state.following
    if not (thesaurus := following.thesaurus):
        return messages.Health(status="waiting", release=None, models={})
    status = "stale" if following.problem else "ok"
    return messages.Health(status=status, release=thesaurus.name, models=thesaurus.model_names)  # type: ignore[arg-type]


@router.get("/expand")
async def expand(
    request: Request, q: Annotated[str, Query(max_length=messages.MAX_QUERY)], models: bool = True
) -> messages.Expansion:
    """A query with the wording that the documents use."""
    thesaurus = _current(request)
    query = expansion.Query(q, thesaurus, models=models)
    # A thread costs more than an expansion, so only what may load a model goes to one.
    expanded = await to_thread.run_sync(query.expanded) if query.unknown else query.expanded()
    return messages.Expansion(release=thesaurus.name, query=expanded)


@router.get("/relations")
async def relations(request: Request, term: Annotated[str, Query(max_length=MAX_TERM_LENGTH)]) -> messages.Relations:
    """A term's synonyms, antonyms and co-hyponyms. It may be inflected, or typed without accents."""
    thesaurus = _current(request)
    key, found = thesaurus.relations_of(term)
    return messages.Relations(release=thesaurus.name, key=key, relations=found)


@router.post("/standardize")
def standardize(request: Request, body: messages.Text) -> messages.Variants:
    """Each dated term in a text, with its position and the term in force."""
    thesaurus = _current(request)
    found = standardization.variants_in(body.text, thesaurus, models=body.models)
    return messages.Variants(release=thesaurus.name, variants=found)


@router.post("/contradictions")
def contradictions(request: Request, body: messages.Statements) -> messages.Contradictions:
    """The statements of a text that say opposite things of one subject."""
    thesaurus = _current(request)
    found = opposition.contradictions_in(body.text, thesaurus, within=body.within, models=body.models)
    return messages.Contradictions(release=thesaurus.name, contradictions=found)


@router.post("/classify")
def classify(request: Request, body: messages.Pairs) -> messages.Classifications:
    """Each pair's relation, by the current classifier."""
    thesaurus = _current(request)
    if "classifier" not in thesaurus.models:
        raise HTTPException(503, "no classifier has been promoted")
    answers = guesses.classify([(pair.term1, pair.term2) for pair in body.pairs], thesaurus, related=body.related)
    pairs = [
        messages.Classified(**dict(pair), relation=relation, confidence=round(confidence, 4))
        for pair, (relation, confidence) in zip(body.pairs, answers, strict=True)
    ]
    return messages.Classifications(release=thesaurus.name, model=thesaurus.model_names["classifier"], pairs=pairs)
