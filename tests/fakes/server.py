"""A scripted HTTP server on loopback."""

import json
import re
import threading
from collections import defaultdict, deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


def refusal(status, message="as scripted", **details):
    return status, {"error": {"code": status, "message": message, **details}}


class ScriptedServer(ThreadingHTTPServer):
    request_queue_size = 128
    routes = {}
    """From the name of a method to its verb and path."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.upsets = defaultdict(deque)
        self.lock = threading.RLock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def upset(self, route, *troubles):
        """The next calls of a route each meet one trouble: a status to refuse with, "lose the reply", or a function
        that is given the means to carry the call out, after which the caller is cut off."""
        self.upsets[route].extend(troubles)

    def carry_out(self, route, call, parts):
        with self.lock:
            return getattr(self, route)(call, *parts)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        self.query = dict(parse_qsl(address.query))
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        for route, (method, pattern) in self.server.routes.items():
            if method == self.command and (match := re.fullmatch(pattern, address.path)):
                return self._serve(route, match.groups())
        return self._reply(*refusal(404, "No such route"))

    do_POST = do_PUT = do_DELETE = do_GET

    def _serve(self, route, parts):
        def carry_out():
            return self.server.carry_out(route, self, parts)

        with self.server.lock:
            trouble = self.server.upsets[route].popleft() if self.server.upsets[route] else None
        if trouble is None:
            self._reply(*carry_out())
        elif isinstance(trouble, int):
            self._reply(*refusal(trouble))
        else:
            carry_out() if trouble == "lose the reply" else trouble(carry_out)

    def _reply(self, status, content, headers=None):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass
