"""The openai provider, through the official client."""

import json
import subprocess
import time

import pytest

from anlam.errors import AnlamError
from anlam.llm.ledger import Ledger
from anlam.llm.runners import chat as runner
from tests.fakes.project import STATUTE, TERMS
from tests.fakes.stages import label, pairs_of

MANY_TERMS = [f"{year} yılı {term}" for year in range(2000, 2010) for term in TERMS]


def test_requests_run_side_by_side_up_to_the_limit_and_leave_nothing_staged(project, chat):
    project.list_terms(MANY_TERMS)
    project.configure(labeller={"concurrency": 3, "price": {"input": 0, "output": 0}, "budget_usd": 0})
    chat.seconds = 0.05
    label(project)
    assert (chat.most_at_once, Ledger(project.store).committed("2027-01")) == (3, 0)
    assert project.store.keys("staging") == []


def test_it_backs_off_for_as_long_as_it_is_told_and_is_billed_for_no_refusal(project, chat, clean_pairs):
    chat.upset("chat", 429, 503, 404, 429, 429)
    refuse, refusals = chat.chat, [(429, {}, {"Retry-After": "1"})]
    chat.chat = lambda call: refusals.pop() if refusals else refuse(call)
    started = time.monotonic()
    assert pairs_of(label(project)) == clean_pairs
    assert time.monotonic() - started > 1
    assert [job.task for job in Ledger(project.store).jobs] == ["labelling", "checking"]
    assert Ledger(project.store).committed("2027-01") == pytest.approx(chat.bill(project.settings.llm.token_price))


def test_a_server_that_is_down_leaves_the_job_open_for_the_next_try(project, chat, clean_pairs):
    project.configure(labeller={"base_url": "http://127.0.0.1:1/v1", "poll_seconds": 0.001})
    with pytest.raises(OSError, match=r"cannot connect to http://127\.0\.0\.1:1/v1"):
        label(project)
    project.configure(labeller={"base_url": f"{chat.url}/v1"})
    assert (pairs_of(label(project)), len(Ledger(project.store).jobs)) == (clean_pairs, 2)


def test_a_wrong_model_or_key_says_what_to_change_and_the_key_is_kept_nowhere(project, chat, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-wrong-secret")
    chat.key = "sk-right-secret"
    project.configure(labeller={"model": "gone"})
    with pytest.raises(AnlamError, match=r"Bearer \*\*\*.*set \$OPENAI_API_KEY"):
        label(project)
    monkeypatch.setenv("OPENAI_API_KEY", chat.key)
    with pytest.raises(AnlamError, match=r"check labeller\.model"):
        label(project)
    project.configure(labeller={"model": "open-model"})
    label(project)
    assert Ledger(project.store).jobs[0].receipt.usd == 0
    assert not any(b"-secret" in project.store.read(key) for key in project.store.keys(""))


def test_a_reasoning_model_gets_its_cap_under_the_name_that_it_takes(project, chat, clean_pairs):
    chat.cap_name = "max_completion_tokens"
    project.configure(labeller={"thinking": "LOW"})
    assert pairs_of(label(project)) == clean_pairs
    assert {(body["reasoning_effort"], "max_tokens" in body) for body in chat.bodies} == {("low", False)}


def test_a_server_that_ignores_the_cap_is_stopped_at_its_first_reply(project, chat):
    project.list_terms(MANY_TERMS)
    project.configure(labeller={"concurrency": 1})
    chat.obeys_cap, chat.thinking_tokens = False, 20_000
    with pytest.raises(AnlamError, match="billed more tokens than were allowed"):
        label(project)
    assert chat.rows_billed == 1


def test_a_model_that_never_writes_json_is_stopped_within_its_job(project, chat):
    project.list_terms([f"{word} {term}" for word in ("ek", "alt", "üst") for term in MANY_TERMS])
    project.configure(labeller={"concurrency": 1})
    chat.spoil = lambda items: "max_tokens"
    with pytest.raises(AnlamError, match="no usable answer"):
        label(project)
    assert chat.rows_billed == runner.FAILURES_IN_A_ROW


def test_requests_fit_a_small_context_and_so_does_a_long_passage(project, chat, clean_pairs):
    chat.context = 4096
    (project.folder / "statutes" / "piyasa.md").write_text(
        STATUTE + "Bu madde de böyle okunur ve anılır. " * 160 + "Sigortacılık"
    )
    project.configure(labeller={"context_tokens": 4096, "extract": True})
    (shard,) = label(project)
    assert pairs_of([shard]) > clean_pairs
    assert "sigortacılık" in shard.table("items")["key"]
    assert [job.task for job in Ledger(project.store).jobs] == ["extraction", "labelling", "checking"]
    project.configure(labeller={"context_tokens": 1024})
    project.list_terms(["yeni terim"])
    with pytest.raises(AnlamError, match="context_tokens is 1,024"):
        label(project)


def test_a_long_job_gives_its_worker_back_and_goes_on(project, chat, monkeypatch):
    monkeypatch.setattr(runner, "TURN_SECONDS", 0.05)
    project.list_terms(MANY_TERMS[:200])
    project.configure(labeller={"concurrency": 1})
    chat.seconds = 0.03
    label(project)
    assert (len(Ledger(project.store).jobs), chat.paid_twice()) == (2, [])


def test_a_killed_process_loses_only_the_requests_in_flight(project, chat):
    def kill(carry_out):
        carry_out()
        process.kill()

    project.list_terms(MANY_TERMS)
    project.configure(labeller={"concurrency": 1})
    chat.upset("chat", *[None] * 5, kill)
    process = subprocess.Popen(project.command("run", "--no-train", "--month", "2027-01"))
    assert process.wait() == -9
    label(project)
    assert sorted(chat.paid_twice()) == sorted(json.loads(chat.bodies[5]["messages"][1]["content"])["numbers"])
    assert Ledger(project.store).committed("2027-01") > chat.bill(project.settings.llm.token_price)
