"""Airflow's public REST API, called within the API server on behalf of whoever asked for the page."""

from typing import Any

import httpx
from anyio import from_thread
from fastapi import HTTPException, Request

CREDENTIALS = ("authorization", "cookie")


def call_airflow(request: Request, method: str, path: str, **options: Any) -> Any:
    """Airflow's refusal becomes ours."""

    async def call() -> httpx.Response:
        headers = {name: request.headers[name] for name in CREDENTIALS if name in request.headers}
        transport = httpx.ASGITransport(request.scope["airflow"], raise_app_exceptions=False)
        async with httpx.AsyncClient(transport=transport, base_url=str(request.base_url), headers=headers) as client:
            return await client.request(method, f"api/v2/{path}", **options)

    reply = from_thread.run(call)
    if reply.is_error:
        raise HTTPException(reply.status_code, f"Airflow answered {reply.status_code}: {reply.text[:300]}")
    return reply.json()
