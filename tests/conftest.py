"""Every test reaches loopback only, with dummy credentials; and Airflow, if imported, is a throwaway one."""

import gc
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path
from uuid import uuid4

import pytest

from anlam_airflow.embedded import airflow_environment, close_database, prepare_database, run_dag
from tests.fakes.project import Project

# In one process, a DAG remembers the parameters of its last run.
DEFAULTS = {
    "corpus_refresh": {"month": "2027-01", "ask_again": [], "retrain_vectors": False},
    "model_training": {"release": None},
}

os.environ |= {
    "AWS_ACCESS_KEY_ID": "dummy",
    "AWS_SECRET_ACCESS_KEY": "dummy",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "NO_GCE_CHECK": "true",
    "HF_DATASETS_OFFLINE": "1",
}
for name in ("ANLAM_CONFIG", "AWS_PROFILE", "AWS_SESSION_TOKEN", "GOOGLE_APPLICATION_CREDENTIALS"):
    os.environ.pop(name, None)
if "PYTEST_XDIST_WORKER" in os.environ:  # the workers fill the cores, and idle threads would spin
    os.environ.setdefault("OMP_NUM_THREADS", "1")
gc.set_threshold(200_000)  # Airflow and torch make millions of objects, which every collection goes through


def refuse_other_hosts(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0].decode() if isinstance(arguments[0], bytes) else arguments[0] or "localhost"
        if host not in ("localhost", "127.0.0.1", "::1", os.uname().nodename) and "huggingface.co" not in host:
            raise OSError(f"a test tried to reach {host}")


sys.addaudithook(refuse_other_hosts)


def sleep_unless_airflow_idles(seconds, sleep=time.sleep):
    """`DAG.test` rests a second whenever a skip spreads. Over the suite's runs, that adds up to many minutes."""
    if sys._getframe(1).f_code.co_qualname != "DAG.test":
        sleep(seconds)


def pytest_configure(config):
    if not any("stack" in Path(argument).parts for argument in config.args):  # those start an Airflow of their own
        home = Path(tempfile.mkdtemp(prefix="anlam-airflow-"))
        config.add_cleanup(lambda: shutil.rmtree(home, ignore_errors=True))
        os.environ |= airflow_environment(home, None)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(scope="session")
def run():
    """Runs a real DAG in this process, as `anlam run` does. Raises AnlamError if it fails."""
    prepare_database(Path(os.environ["AIRFLOW_HOME"]))

    def run(project, dag="corpus_refresh", **parameters):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("ANLAM_CONFIG", str(project.config))
            patch.setattr(time, "sleep", sleep_unless_airflow_idles)
            run_dag(dag, DEFAULTS[dag] | parameters)

    yield run
    close_database()


@pytest.fixture(scope="session")
def s3_server():
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    server.stop()


@pytest.fixture
def bucket(s3_server, monkeypatch):
    """The address of an empty bucket, which boto3 finds through the environment."""
    import boto3

    monkeypatch.setenv("AWS_ENDPOINT_URL", s3_server)
    name = f"test-{uuid4().hex}"
    boto3.Session().client("s3").create_bucket(Bucket=name)
    return f"s3://{name}"
