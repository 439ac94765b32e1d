"""Running the DAGs in this process, on SQLite."""

import asyncio
import gc
import logging
import os
import signal
import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, redirect_stdout
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from threading import Event
from typing import Any

from filelock import FileLock, Timeout

from anlam.errors import AnlamError
from anlam.local_files import atomic_path, cache_folder
from anlam.settings import CONFIG_VARIABLE, Settings
from anlam.storage.digests import digest_of

INTERRUPTED = Event()


def airflow_home(settings: Settings) -> Path:
    if settings.store.startswith("s3://"):
        return cache_folder() / "airflow" / digest_of(settings.store)[:16]
    return Path(settings.store, ".airflow")


def airflow_environment(home: Path, config: Path | None) -> dict[str, str]:
    """An Airflow of our own, which leaves any other on this machine alone."""
    from sqlalchemy import URL

    dags = find_spec("anlam_dags")
    assert dags and dags.submodule_search_locations
    return {
        "ANLAM_EMBEDDED": "1",
        **({CONFIG_VARIABLE: str(config.absolute())} if config else {}),
        "AIRFLOW_HOME": str(home),
        "AIRFLOW_CONFIG": str(home / "airflow.cfg"),
        "AIRFLOW__CORE__DAGS_FOLDER": next(iter(dags.submodule_search_locations)),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
        "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": str(URL.create("sqlite", database=str(home / "airflow.db"))),
    }


def enter_airflow_home(settings: Settings, config: Path | None) -> Path:
    """Puts our Airflow's settings in the place of any other's in this process."""
    home = airflow_home(settings)
    home.mkdir(parents=True, exist_ok=True)
    for name in [name for name in os.environ if name.startswith("AIRFLOW__")]:
        del os.environ[name]
    os.environ.update(airflow_environment(home, config))
    return home


@contextmanager
def embedded_airflow(settings: Settings, config: Path | None) -> Iterator[None]:
    """Airflow reads its settings when it is first imported, so this must come before, and once in a process."""
    home = enter_airflow_home(settings, config)
    try:
        lock = FileLock(home / "run.lock").acquire(blocking=False)
    except Timeout:
        raise AnlamError(f"another `anlam run` is at work on {settings.store}: wait for it") from None
    with lock, (home / "embedded.log").open("w") as log, redirect_stdout(log):
        prepare_database(home)
        gc.set_threshold(1_000_000)  # starting Airflow makes millions of objects, and little garbage
        with _own_progress_log():
            import_module("airflow")
        try:
            yield
        finally:
            close_database()
            gc.freeze()  # or the interpreter spends a second going through them all on its way out


def close_database() -> None:
    """Airflow's own exit handler cannot close SQLite's asynchronous connection, and prints a traceback."""
    asyncio.run(import_module("airflow.settings").dispose_async_engine())


def prepare_database(home: Path) -> None:
    """Migrating takes seconds, so an empty database is made once for the machine and copied."""
    database, airflow = home / "airflow.db", version("apache-airflow-core")
    migrated, empty = home / f"migrated-{airflow}", cache_folder() / f"airflow-{airflow}.db"
    if migrated.exists() and database.exists():
        return
    is_new = not database.exists()
    if is_new and empty.exists():
        _copy_database(empty, database)
    else:
        logging.getLogger("anlam").info("Setting up Airflow's database")
        with (home / "migrate.log").open("w") as log:
            subprocess.run([sys.executable, "-m", "airflow", "db", "migrate"], stdout=log, stderr=log, check=True)
        if is_new:
            _copy_database(database, empty)
    migrated.touch()


def _copy_database(source: Path, target: Path) -> None:
    with atomic_path(target) as draft, closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(draft)) as new:
        old.backup(new)


@contextmanager
def _own_progress_log() -> Iterator[None]:
    """Importing Airflow takes over all logging."""
    logger = logging.getLogger("anlam")
    handlers = list(logger.handlers)
    yield
    logger.handlers, logger.propagate, logger.disabled = handlers, not handlers, False


@contextmanager
def _heeding_ctrl_c() -> Iterator[None]:
    """Airflow takes it for one task's failure, and would go on to the others. They look at INTERRUPTED."""

    def interrupt(*_: object) -> None:
        INTERRUPTED.set()
        raise KeyboardInterrupt

    before = signal.getsignal(signal.SIGINT)
    signal.signal(signal.SIGINT, interrupt if before is signal.default_int_handler else before)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
    if INTERRUPTED.is_set():
        raise KeyboardInterrupt


def run_dag(dag_id: str, parameters: dict[str, Any]) -> None:
    dag = import_module(f"anlam_dags.{dag_id}").dag
    for task in dag.tasks:
        task.retries = 0  # a person is watching, and running again resumes
    with _heeding_ctrl_c():
        run = dag.test(run_conf=parameters)
    if run.state != "success":
        failed = sorted({instance.task_id for instance in run.get_task_instances(state=["failed"])})
        log = Path(os.environ["AIRFLOW_HOME"], "embedded.log")
        raise AnlamError(f"{dag_id} stopped at {', '.join(failed)}; running again resumes it. Airflow's log: {log}")
