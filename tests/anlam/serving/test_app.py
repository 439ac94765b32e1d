import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import httpx
import pytest
from fastapi.testclient import TestClient

import anlam
from anlam.serving.app import create_app
from anlam.serving.following import Following
from anlam.serving.guards import MAX_BODY
from anlam.settings import load_settings
from anlam_cli.main import main
from tests.fakes.releases import publish

PAIRS = [("kanun", "yasa", "synonym"), ("geçerli", "geçersiz", "antonym"), ("kanun", "tüzük", "co-hyponym")]
TEXT = "Şahit dinlendi. Bu sözleşme geçerlidir. Bu sözleşme geçersizdir."


@contextmanager
def serving(config, token=None):
    following = Following(load_settings(config), seconds=0.02)
    with TestClient(create_app(following, token), base_url="http://localhost") as client:
        yield client


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    return publish(tmp_path_factory.mktemp("served"), PAIRS, glossary=True)


@pytest.fixture(scope="module")
def client(config):
    with serving(config) as client:
        yield client


def test_each_route_gives_what_the_library_does_and_names_its_release(client, config):
    named = {"release": "2027-01/r1"}
    assert client.get("/health").json() == named | {"status": "ok", "models": {}}
    expanded = anlam.expand("ev sahibi ve yasa", config)
    assert "OR" in expanded
    assert client.get("/expand", params={"q": "ev sahibi ve yasa"}).json() == named | {"query": expanded}
    for route, field in (("standardize", "variants"), ("contradictions", "contradictions")):
        found = [vars(each) for each in getattr(anlam, route)(TEXT, config)]
        assert found and client.post(f"/{route}", json={"text": TEXT}).json() == named | {field: found}


@pytest.mark.parametrize("typed", ["tüzük", "TÜZÜK", "tüzüğün", "tuzuk"])
def test_a_terms_relations_are_found_from_either_side_and_any_form(client, typed):
    found = client.get("/relations", params={"term": typed}).json()
    assert found["key"] == "tüzük"
    assert ("kanun", "co-hyponym") in [(each["term"], each["relation"]) for each in found["relations"]]
    assert client.get("/relations", params={"term": f"{typed} zzz"}).json()["relations"] == []


def test_the_page_of_routes_needs_no_other_server(client):
    addresses = re.findall(r'(?:src|href)="([^"]+)"', client.get("/docs").text)
    assert addresses and all(each.startswith("/") and client.get(each).is_success for each in addresses)
    routes = {"/expand", "/standardize", "/contradictions", "/classify", "/relations", "/health"}
    assert set(client.get("/openapi.json").json()["paths"]) == routes


@pytest.mark.parametrize(
    ("route", "sent", "status", "reason"),
    [
        ("GET /expand", {"params": {"q": "?!"}}, 422, "no words"),
        ("GET /expand", {"params": {"q": "a" * 2001}}, 422, "at most 2000"),
        ("GET /expand", {}, 422, "query.q"),
        ("GET /health", {"headers": {"Host": "example.org"}}, 403, "loopback"),
        ("POST /standardize", {"content": b" " * (MAX_BODY + 1)}, 413, "limit"),
        ("POST /standardize", {"content": iter([b"{}"])}, 411, "Content-Length"),
        ("POST /standardize", {"json": {"txt": "a"}}, 422, "body.text"),
        ("POST /classify", {"json": {"pairs": [{"term1": "a", "term2": "b"}]}}, 503, "no classifier"),
    ],
)
def test_a_bad_request_is_refused_in_one_line(client, route, sent, status, reason):
    reply = client.request(*route.split(), **sent)
    assert reply.status_code == status and reason in reply.json()["detail"]


def test_a_token_guards_all_but_health_and_any_other_address_needs_one(config, capsys, monkeypatch):
    with serving(config, "secret") as client:
        statuses = [
            client.get("/expand?q=yasa", headers=headers).status_code
            for headers in ({}, {"Authorization": "Bearer secre"}, {"Authorization": "Bearer secret"})
        ]
        assert (statuses, client.get("/health").status_code) == ([401, 401, 200], 200)
    monkeypatch.delenv("ANLAM_TOKEN", raising=False)
    assert main(["serve", "--config", str(config), "--host", "0.0.0.0"]) == 1
    assert "ANLAM_TOKEN" in capsys.readouterr().err


def test_it_follows_a_release_and_a_rollback_and_outlasts_its_store(tmp_path):
    config, done, seen = tmp_path / "anlam.toml", Event(), set()
    config.write_text('[inputs]\nterms = ["terms.txt"]')

    def keep_asking():
        while not done.is_set():
            seen.add(tuple(client.get("/expand?q=yasa").raise_for_status().json().values()))

    def health(status, release):
        until(lambda: client.get("/health").json() == {"status": status, "release": release, "models": {}})

    with serving(config) as client, ThreadPoolExecutor() as pool:
        assert (client.get("/health").json()["status"], client.get("/expand?q=yasa").status_code) == ("waiting", 503)
        publish(tmp_path, PAIRS)
        health("ok", "2027-01/r1")
        asking = pool.submit(keep_asking)
        try:
            publish(tmp_path, [("mevzuat", "yasa", "synonym")], month="2027-02")
            until(lambda: len(seen) == 2)
            assert main(["rollback", "--config", str(config)]) == 0
            health("ok", "2027-01/r1")
            (tmp_path / "store").rename(tmp_path / "away")
            health("stale", "2027-01/r1")
            assert client.get("/relations?term=kanun").json()["relations"]
            assert client.post("/standardize", json={"text": TEXT}).is_success
            assert client.post("/contradictions", json={"text": TEXT}).json()["contradictions"]
        finally:
            done.set()
        asking.result()
    assert seen == {("2027-01/r1", "(yasa OR kanun^0.8)"), ("2027-02/r1", "(yasa OR mevzuat^0.8)")}


def test_the_command_imports_neither_airflow_nor_torch(config):
    script = """if True:
        import sys
        from anlam_cli.main import main
        sys.modules.update(airflow=None, torch=None)
        main(["serve", "--port", "0"])
    """
    environment = os.environ | {"ANLAM_CONFIG": str(config)}
    with subprocess.Popen([sys.executable, "-c", script], env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = re.search(r"port (\d+) of 127.0.0.1", server.stderr.readline())[1]
            assert (
                "OR" in httpx.get(f"http://127.0.0.1:{port}/expand?q=yasa", timeout=60, trust_env=False).json()["query"]
            )
        finally:
            server.terminate()
