"""One stack serves all the tests. Each test makes its own store, runs and users, and leans on no other test."""

import shutil
import tempfile
from pathlib import Path

import pytest

from tests.fakes.vertex import FakeVertex
from tests.fakes.webhook import Webhook
from tests.stack.cluster import ENDED, TRAINING, Cluster
from tests.stack.services import AIRFLOW, SERVERS, Services, tail

SERVICES = pytest.StashKey[Services]()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The tests that need no cluster run beside those that do, which mostly wait."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group("cluster" if "services" in item.fixturenames else "alone"))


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


@pytest.fixture
def cluster(services):
    cluster = Cluster(services)
    cluster.pause(TRAINING)
    yield cluster
    # A test that failed halfway must not hold up the next.
    services.start(*{*SERVERS, *AIRFLOW} - set(services.processes))
    services.kill(*{"gpu-worker"} & set(services.processes))
    services.sql("UPDATE dag_run SET state = 'failed', end_date = now() WHERE state != ALL(%s)", list(ENDED))


@pytest.fixture
def google():
    with FakeVertex() as server:
        yield server


@pytest.fixture
def alerts(cluster):
    """It answers with an error that quotes its secret, which must neither stop a task nor reach a log."""
    with Webhook(cluster.new_secret(), status=500) as hook:
        cluster.add_connection("anlam_alerts", "http", host="127.0.0.1", port=hook.server_port, password=hook.path)
        yield hook
        cluster.call("DELETE", "connections/anlam_alerts")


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
