"""What is refused before a request is read."""

from hmac import compare_digest
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

TOKEN_VARIABLE = "ANLAM_TOKEN"
MAX_BODY = 2**20
OPEN_PATHS = ("/health", "/docs", "/openapi.json", "/static-offline-docs/")


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Guards:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self.app, self.wanted = app, token and f"Bearer {token}".encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and (refusal := self._refusal(scope["path"], Headers(scope=scope))):
            status, detail = refusal
            headers = {"Connection": "close"} | ({"WWW-Authenticate": "Bearer"} if status == 401 else {})
            await JSONResponse({"detail": detail}, status, headers)(scope, receive, send)
        else:
            await self.app(scope, receive, send)

    def _refusal(self, path: str, headers: Headers) -> tuple[int, str] | None:
        if self.wanted:
            given = headers.get("authorization", "").encode("latin-1")
            if not path.startswith(OPEN_PATHS) and not compare_digest(given, self.wanted):
                return 401, f"send the header `Authorization: Bearer` with the server's ${TOKEN_VARIABLE}"
        elif not _names_loopback(headers.get("host", "localhost")):  # a web page can point its own name at loopback
            return 403, f"with no ${TOKEN_VARIABLE}, the server answers only under a loopback address"
        if "transfer-encoding" in headers:
            return 411, "send the body with its Content-Length"
        if int(headers.get("content-length", 0)) > MAX_BODY:
            return 413, f"the body is past the limit of {MAX_BODY:,} bytes: send it in parts"
        return None


def _names_loopback(header: str) -> bool:
    try:
        return is_loopback(urlsplit(f"//{header}").hostname or "")
    except ValueError:
        return False
