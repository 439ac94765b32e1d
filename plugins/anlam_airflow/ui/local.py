"""Airflow's UI over the embedded runs' database. It has no scheduler and its one user is a viewer, so nothing runs."""

import gc
import json
import logging
import os
import secrets
import signal
import socket
from argparse import Namespace
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple
from urllib.parse import quote

from anlam.errors import AnlamError
from anlam.records.task_ids import REFRESH
from anlam.settings import Settings
from anlam_airflow.embedded import enter_airflow_home, prepare_database

log = logging.getLogger("anlam.ui")

HOST, USER = "127.0.0.1", "anlam"


class Login(NamedTuple):
    address: str
    user: str
    password: str


def serve(settings: Settings, config: Path | None, port: int, announce: Callable[[Login], None]) -> None:
    """In this process, so that nothing can be left behind. Returns on Ctrl-C or SIGTERM."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    password = secrets.token_urlsafe(12)
    with suppress(KeyboardInterrupt), _listen(port) as listener, NamedTemporaryFile("w") as passwords:
        home = enter_airflow_home(settings, config)
        log.info("Starting Airflow. Its log is %s", home / "ui.log")
        print(json.dumps({USER: password}), file=passwords, flush=True)
        os.environ.update(_login_environment(passwords.name))
        prepare_database(home)
        root = f"http://{HOST}:{listener.getsockname()[1]}"
        with (home / "ui.log").open("w", buffering=1) as airflow_log, redirect_stdout(airflow_log):
            _run_server(listener, lambda path: announce(Login(root + path, USER, password)))


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except (OSError, OverflowError) as error:
        problem = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else "No such port"
        raise AnlamError(f"cannot listen on port {port} ({problem}): choose another with --port") from None


def _login_environment(passwords: str) -> dict[str, str]:
    return {
        "AIRFLOW__CORE__AUTH_MANAGER": "airflow.api_fastapi.auth.managers.simple.simple_auth_manager.SimpleAuthManager",
        "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS": f"{USER}:viewer",
        "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": passwords,
        "AIRFLOW__API_AUTH__JWT_SECRET": secrets.token_urlsafe(64),
        "AIRFLOW__API__HOST": HOST,
        "AIRFLOW__API__ENABLE_SWAGGER_UI": "False",  # it comes from a CDN
        "_AIRFLOW_PROCESS_CONTEXT": "server",
    }


def _run_server(listener: socket.socket, announce: Callable[[str], None]) -> None:
    import uvicorn
    from airflow.api_fastapi.app import cached_app
    from airflow.cli.commands.dag_command import dag_reserialize

    dag_reserialize(Namespace(bundle_name=None))  # so that the DAGs show before they have run
    config = uvicorn.Config(cached_app(apps="core"), log_config=None, access_log=False, timeout_graceful_shutdown=3)
    gc.freeze()  # or else stopping would comb through all of Airflow's objects
    announce(_first_page())
    uvicorn.Server(config).run([listener])


def _first_page() -> str:
    from airflow.models import DagRun

    run = max(DagRun.find(dag_id=REFRESH), key=lambda run: run.id, default=None)
    return f"/dags/{REFRESH}/runs/{quote(run.run_id, safe=':+')}/plugin/anlam" if run else "/dags"
