import json

import pytest

from anlam_airflow.access import s3_client


@pytest.mark.parametrize(
    ("extra", "endpoint"),
    [({}, "https://s3.eu-central-1.amazonaws.com"), ({"endpoint_url": "http://127.0.0.1:9"}, "http://127.0.0.1:9")],
)
def test_a_connection_decides_the_s3_server_whatever_the_environment_says(monkeypatch, extra, endpoint):
    """No request is made."""
    login = {"conn_type": "aws", "login": "dummy", "password": "dummy"}
    monkeypatch.setenv("AIRFLOW_CONN_TEAM", json.dumps(login | {"extra": extra | {"region_name": "eu-central-1"}}))
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:8333")
    assert s3_client("team").meta.endpoint_url == endpoint
