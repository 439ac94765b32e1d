"""Serving a release."""

import os
import socket
import sys
from argparse import Namespace

from anlam.errors import AnlamError
from anlam_cli.arguments import Commands, add_command


def register(commands: Commands) -> None:
    parser = add_command(commands, serve)
    parser.add_argument("--port", type=int, default=8090, metavar="P", help="default: 8090")
    parser.add_argument("--host", default="127.0.0.1", metavar="ADDRESS", help="any but loopback needs $ANLAM_TOKEN")


def serve(arguments: Namespace) -> None:
    """Serve the current release and models over HTTP."""
    import uvicorn

    from anlam.serving.app import create_app
    from anlam.serving.following import Following
    from anlam.serving.guards import TOKEN_VARIABLE, is_loopback
    from anlam.settings import load_settings

    host, token = arguments.host, os.environ.get(TOKEN_VARIABLE)
    if not token and not is_loopback(host):
        raise AnlamError(f"on {host}, other machines could call the server: put a long secret in ${TOKEN_VARIABLE}")
    app = create_app(Following(load_settings(arguments.config)), token)
    try:
        listener = socket.create_server(
            (host, arguments.port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        raise AnlamError(f"cannot listen on port {arguments.port} of {host} ({error}): give another --port") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(f"Listening on port {listener.getsockname()[1]} of {host}; /docs lists the routes", file=sys.stderr)
    # Queries are users' own, so they stay out of the log.
    uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False, proxy_headers=False)).run([listener])
