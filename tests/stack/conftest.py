"""One stack serves all the tests. Each module is a story on a store of its own, and its tests run in order."""

import shutil
import tempfile
from pathlib import Path

import pytest

from tests.fakes.vertex import FakeVertex
from tests.stack.cluster import ENDED, TRAINING, Cluster
from tests.stack.services import AIRFLOW, Services, tail

SERVICES = pytest.StashKey[Services]()


@pytest.fixture(scope="session")
def services(request):
    folder = Path(tempfile.mkdtemp(prefix="anlam-stack-"))  # PostgreSQL's user cannot enter pytest's own folders
    services = request.config.stash[SERVICES] = Services(folder)
    try:
        services.up()
        yield services
    finally:
        services.down()
        if not request.session.testsfailed:
            shutil.rmtree(folder)


@pytest.fixture(scope="module")
def cluster(services):
    cluster = Cluster(services)
    cluster.pause(TRAINING)
    yield cluster
    # A story that failed halfway must not hold up the next.
    services.start(*{"s3", *AIRFLOW} - set(services.processes))
    services.sql("UPDATE dag_run SET state = 'failed', end_date = now() WHERE state != ALL(%s)", list(ENDED))


@pytest.fixture(scope="module")
def google():
    with FakeVertex() as server:
        yield server


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.failed and (services := item.config.stash.get(SERVICES, None)):
        report.sections += [(str(log), tail(log)) for log in _telling_logs(services)]
    return report


def _telling_logs(services):
    """Those of the services, and of unfinished tasks: a task's log is emptied once it is in the store."""
    logs = [*services.folder.glob("logs/*.log"), *services.folder.glob("*worker/logs/**/*.log")]
    return [log for log in logs if log.stat().st_size]
