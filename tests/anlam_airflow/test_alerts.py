import asyncio
import json
import threading
from datetime import timedelta
from email import message_from_bytes, policy
from socketserver import StreamRequestHandler, TCPServer

import pytest

from anlam.storage.journal import Step
from anlam_airflow import alerts
from tests.fakes.webhook import Webhook

AWKWARD = "{{ 6 * 7 }} <b>şart</b> & <!channel>"


class Mailbox(StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                mail = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.mails.append(message_from_bytes(mail, policy=policy.default))
            self.wfile.write(b"250 ok\r\n")


@pytest.fixture
def connect(monkeypatch):
    def connect(kind, **fields):
        monkeypatch.setenv("AIRFLOW_CONN_ANLAM_ALERTS", json.dumps({"conn_type": kind, "host": "127.0.0.1", **fields}))

    return connect


@pytest.fixture
def hook(connect):
    with Webhook("secret") as hook:
        connect("http", port=hook.server_port, password=hook.path)
        yield hook


def test_a_webhook_gets_users_text_as_text(hook):
    alerts.send("corpus_refresh", "manual__1:2", "failed", [AWKWARD])
    assert [message.splitlines() for message in hook.messages] == [
        [
            "anlam: corpus_refresh failed (manual__1:2)",
            "{{ 6 * 7 }} &lt;b&gt;şart&lt;/b&gt; &amp; &lt;!channel&gt;",
            "/dags/corpus_refresh/runs/manual__1%3A2",
        ]
    ]


def test_a_mail_gets_users_text_as_text(connect):
    with TCPServer(("127.0.0.1", 0), Mailbox) as server:
        server.mails = []
        threading.Thread(target=server.handle_request, daemon=True).start()
        extra = {"to": "team@example.com", "from_email": "anlam@example.com", "disable_ssl": True, "disable_tls": True}
        connect("smtp", port=server.server_address[1], extra=extra)
        alerts.send("corpus_refresh", "one", "failed", [AWKWARD])
    (mail,) = server.mails
    assert (mail["To"], mail["Subject"]) == ("team@example.com", "anlam: corpus_refresh failed (one)")
    assert "{{ 6 * 7 }} &lt;b&gt;şart&lt;/b&gt;" in mail.get_body().get_content()


@pytest.fixture
def logged(caplog):
    alerts.log.addHandler(caplog.handler)
    with caplog.at_level("INFO", alerts.log.name):
        yield caplog
    alerts.log.removeHandler(caplog.handler)


@pytest.mark.parametrize(
    ("kind", "note"), [(None, "No alert is sent"), ("smtp", '"to" in its extra'), ("ftp", "must be of type HTTP")]
)
def test_an_alert_that_cannot_be_sent_is_only_logged(kind, note, connect, logged):
    if kind:
        connect(kind)
    alerts.send("corpus_refresh", "one", "failed", [])
    assert note in logged.text


@pytest.mark.parametrize(("state", "sent"), [("queued", 1), ("running", 1), ("failed", 0), ("success", 0)])
def test_only_a_run_that_has_not_ended_is_late(state, sent, hook):
    asyncio.run(alerts.send_late(72, {"dag_run": {"dag_id": "corpus_refresh", "dag_run_id": "one", "state": state}}))
    assert len(hook.saying("is late")) == sent


def test_an_embedded_run_alerts_nobody(hook, monkeypatch):
    monkeypatch.setenv("ANLAM_EMBEDDED", "1")
    alerts.failure_alert({})
    assert hook.messages == []
    assert alerts.late_alert() is None


def test_the_operator_says_when_a_run_is_late(monkeypatch):
    monkeypatch.delenv("ANLAM_EMBEDDED", raising=False)
    monkeypatch.setenv("ANLAM_LATE_AFTER_HOURS", "1.5")
    assert alerts.late_alert().interval == timedelta(minutes=90)


def test_failures_are_told_by_shard_even_for_a_killed_task():
    steps = [
        Step(task="answer", map_index=0, shard="01 a – k", state="failed", reason="the budget is used up\n    rows"),
        Step(task="answer", map_index=1, shard="02 k – z", state="running"),
        Step(task="answer", map_index=2, shard="03 removed", state="failed"),
        Step(task="merge", state="failed", reason="no pairs"),
    ]
    assert alerts.describe_failures(["answer_0", "answer_1", "merge", "inputs"], steps) == [
        "Shard 01 a – k (answer): the budget is used up",
        "Shard 02 k – z (answer): it was stopped before it could say why",
        "merge: no pairs",
        "inputs: see its log",
    ]


def test_a_thousand_failures_make_a_short_alert():
    lines = alerts.describe_failures([f"answer_{index}" for index in range(1000)], [])
    assert lines[alerts.MOST_LINES :] == ["and 980 more"]
