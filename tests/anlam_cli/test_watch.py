import json
import signal
import socket
import subprocess
import sys

import boto3
import httpx
import pytest

from anlam.llm.ledger import Ledger
from anlam.report.status import read_status
from anlam.storage.journal import latest_journals
from anlam.storage.store import store_at
from anlam_cli.main import main
from tests.fakes.troubled import troubled  # noqa: F401


@pytest.fixture
def status(troubled, capsys):  # noqa: F811
    def status(*options, project=troubled):
        capsys.readouterr()
        code = main(["status", "--config", str(project.config), *options])
        return capsys.readouterr()[code]

    return status


def test_an_empty_store(status, project):
    assert "`anlam run` builds the first release" in status(project=project)
    assert json.loads(status("--json", project=project))["months"] == []


def test_months_and_what_stopped_the_last(status):
    lines = [" ".join(line.split()) for line in status().splitlines()]
    assert lines[2].startswith("2026-12 done – 2026-12/r1 (current)")
    assert lines[3].startswith("2027-01 failed – – –")
    assert "corpus_refresh 2027-01: 2 of 4 shards failed" in lines
    assert any("failed with code 9" in line for line in lines)
    assert "of the month's $25.00" in lines[-1]


def test_another_month(status):
    assert "corpus_refresh 2026-11: Finished" in status("--month", "2026-11")
    assert status("--month", "2020-01") == "anlam: nothing has run for 2020-01\n"


def test_every_job_and_dollar_belongs_to_one_shard(status, troubled):  # noqa: F811
    [run], jobs = json.loads(status("--json"))["runs"], Ledger(troubled.store).jobs
    assert sorted(job["number"] for shard in run["shards"] for job in shard["jobs"]) == [job.number for job in jobs]
    spent = sum(job.receipt.usd for job in jobs)
    assert spent > 0
    assert [sum(shard["usd"] for shard in run["shards"]), run["month_spend"]["spent_usd"]] == pytest.approx([spent] * 2)


def test_a_run_whose_terminal_was_closed_is_not_at_work(project):
    with subprocess.Popen(project.command("run", "--no-train"), stderr=subprocess.PIPE, text=True) as process:
        assert any(line.startswith("Loading the FastText") for line in process.stderr)
        assert "At work on" in project.anlam("status")
        process.send_signal(signal.SIGHUP)
    shown = project.anlam("status")
    assert "Stopped" in shown and "At work" not in shown


def test_status_imports_nothing_heavy(troubled):  # noqa: F811
    code = "import sys, anlam_cli.main as m; m.main(); print({'polars', 'airflow', 'jinja2'} & set(sys.modules))"
    command = [sys.executable, "-c", code, "status", "--config", troubled.config]
    assert subprocess.check_output(command, text=True).endswith("reserved.\nset()\n")


def test_on_s3_only_what_changed_is_fetched_again(troubled, bucket, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setenv("ANLAM_CACHE", str(tmp_path))
    store, fetched = store_at(bucket, boto3.Session().client("s3")), []
    journal = next(journal for journal in latest_journals(troubled.store) if journal.month == "2027-01")
    steps = journal.steps(troubled.store)
    for folder in ("answers/jobs", journal.folder, *{step.ref for step in steps if step.ref}):
        for key in filter(lambda key: key.endswith(".json"), troubled.store.keys(folder)):
            store.write(key, troubled.store.read(key))
    store.write("releases/current.json", troubled.store.read("releases/current.json"))
    journal.mark_latest(store)
    assert read_status(troubled.settings, store).runs == read_status(troubled.settings, troubled.store).runs

    journal.record(store, steps[-1].model_copy(update={"reason": "something new"}))
    store.client.meta.events.register("provide-client-params.s3.GetObject", lambda params, **_: fetched.append(params))
    assert "something new" in read_status(troubled.settings, store).model_dump_json()
    assert len(fetched) <= 6


def test_ui_shows_both_dags_to_a_viewer_and_stops_cleanly(project):
    with subprocess.Popen(project.command("ui", "--port", "0"), stdout=subprocess.PIPE, text=True) as server:
        try:
            address, user, password = (server.stdout.readline().split()[1] for _ in range(3))
            assert address.startswith("http://127.0.0.1:")
            with httpx.Client(base_url=address.removesuffix("/dags"), timeout=60, trust_env=False) as browser:
                assert browser.get("/api/v2/dags").status_code == 401
                token = browser.post("/auth/token", json={"username": user, "password": password}).json()
                browser.headers["Authorization"] = f"Bearer {token['access_token']}"
                dags = browser.get("/api/v2/dags").json()["dags"]
                assert [dag["dag_id"] for dag in dags] == ["corpus_refresh", "model_training"]
                trigger = browser.post("/api/v2/dags/corpus_refresh/dagRuns", json={"logical_date": None})
                assert trigger.status_code == 403
        finally:
            server.send_signal(signal.SIGTERM)
    assert server.returncode == 0
    assert not any(password.encode() in path.read_bytes() for path in project.folder.rglob("*") if path.is_file())


def test_ui_on_a_port_that_is_taken(project):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ended = subprocess.run(project.command("ui", "--port", str(taken.getsockname()[1])), capture_output=True)
    assert (ended.returncode, ended.stderr.count(b"\n")) == (1, 1)
    assert b"choose another with --port" in ended.stderr
