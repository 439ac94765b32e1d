"""What is paid for and what stops the paying, on either provider."""

import shutil

import pytest

from anlam.errors import AnlamError
from anlam.llm.ledger import Ledger
from anlam.llm.tasks.labelling import Labelling
from tests.fakes.chat import FakeChat
from tests.fakes.model import ROW_FAULTS
from tests.fakes.project import TERMS
from tests.fakes.stages import label, pairs_of

MANY_TERMS = [
    f"{first} {second}" for first in TERMS[:8] for second in ("davası", "kaydı", "bedeli", "kararı", "süresi")
]
MORE_TERMS = [f"{year} yılı {term}" for year in range(2000, 2018) for term in MANY_TERMS]


def bill(project, server):
    return server.bill(project.settings.llm.token_price)


def jobs(project, task="labelling"):
    return [job for job in Ledger(project.store).jobs if job.task == task]


@pytest.mark.parametrize("fault", ROW_FAULTS)
def test_a_bad_row_is_booked_and_asked_again_in_smaller_requests(project, server, fault, clean_pairs):
    project.configure(labeller={"extract": False})
    faults = [fault]
    server.spoil = lambda items: faults.pop() if faults else None
    assert pairs_of(label(project)) == clean_pairs
    first, second = jobs(project)
    assert second.intent.estimate.items < first.intent.estimate.items
    assert fault == "missing" or second.intent.estimate.items <= 5 * second.intent.estimate.requests
    assert server.paid_twice() == []
    assert bill(project, server) <= Ledger(project.store).committed("2027-01") + 1e-9 < 1.2 * bill(project, server)


def test_too_many_gaps_fail_the_shard_and_say_why(project, google):
    google.spoil = lambda items: "blocked" if {"ceza", "faiz", "çek"} & set(items) else None
    with pytest.raises(AnlamError, match=r"3 of 52 items have no answer after 3 attempts.*blocked: PROHIBITED"):
        label(project)
    google.spoil = lambda items: None
    label(project)
    assert google.paid_twice() == []


def test_a_hopeless_term_is_recorded_and_an_unchanged_month_is_still_free(project, server):
    server.spoil = lambda items: "max_tokens" if "ceza" in items else None
    (shard,) = label(project)
    assert [row for row in shard.table("items").rows() if row[1]] == [("ceza", "cut off: MAX_TOKENS")]
    rows = server.rows_billed
    label(project, "2027-02")
    assert server.rows_billed == rows


def test_new_parsers_new_prompts_lost_work_and_another_provider_cost_nothing(project, google, monkeypatch, clean_pairs):
    project.configure(labeller={"extract": True})
    pairs = pairs_of(label(project))
    assert clean_pairs < pairs
    shutil.rmtree(project.folder / "store" / "work")
    google.objects.clear()
    monkeypatch.setattr(Labelling, "parser_version", 99)
    monkeypatch.setattr(Labelling, "prompt_version", 99)
    with FakeChat() as chat:
        project.document["labeller"] = {}
        project.configure(labeller=chat.settings())
        assert (pairs_of(label(project, "2027-02")), chat.bodies) == (pairs, [])
        project.list_terms([*TERMS, "grev hakkı"])
        label(project, "2027-03")
    assert [item for item in chat.answered if "grev hakkı" not in item] == []


def test_a_higher_floor_after_a_change_of_model_buys_nothing_unasked(project, chat):
    label(project)
    rows = chat.rows_billed
    project.configure(labeller={"model": "other-model"}, gates={"min_recognised": 0.99})
    for _ in range(2):
        with pytest.raises(AnlamError, match=r"gates\.min_recognised"):
            label(project, "2027-02")
    assert chat.rows_billed == rows
    with pytest.raises(AnlamError):
        label(project, "2027-02", ask_again=("labelling",))
    assert chat.answered["kanun"] == 2


@pytest.mark.parametrize("option", ["labelling", "failed"])
def test_a_model_that_was_fixed_under_its_name_can_be_asked_again(project, chat, option, clean_pairs):
    sound = chat.teacher.answer
    chat.teacher.answer = lambda question, wrong: sound(question, wrong=True)
    with pytest.raises(AnlamError, match=r"gates\.min_agreement"):
        label(project)
    chat.teacher.answer, rows = sound, chat.rows_billed
    with pytest.raises(AnlamError, match=r"gates\.min_agreement"):
        label(project)
    assert (chat.rows_billed, jobs(project, "checking")) == (rows, [])
    for _ in range(2):
        assert pairs_of(label(project, ask_again=(option,))) == clean_pairs
    assert chat.answered["kanun"] == 2


def test_a_pilot_that_is_always_cut_off_stops_at_once_and_a_rerun_spends_nothing(project, server):
    project.list_terms(MORE_TERMS)
    project.configure(labeller={"pilot_size": 300})
    server.thinking_tokens = 10**6
    for month in ["2027-01"] * 5 + ["2027-02"]:
        with pytest.raises(AnlamError, match=r"no usable answer for 300 of 300 items \(300 cut off: MAX_TOKENS\)"):
            label(project, month)
    assert len(Ledger(project.store).jobs) == 1
    assert bill(project, server) < 0.06
    server.thinking_tokens = 0
    label(project, ask_again=("failed",))


@pytest.mark.parametrize("thinking", [0, 1000])
def test_a_plan_whose_worst_case_is_over_the_budget_goes_in_waves(project, server, thinking):
    """Or stops at the budget, if the model thinks far more than was expected."""
    project.list_terms(MORE_TERMS[:200])
    project.configure(
        labeller={
            "budget_usd": (budget := 0.09),
            "shard_size": 50,
            "thinking": "LOW",
            "price": {"input": 0.1, "output": 1.0},
        }
    )
    server.thinking_tokens = thinking * 2
    if thinking:
        with pytest.raises(AnlamError, match=r"labeller\.budget_usd"):
            label(project)
        assert budget / 2 < bill(project, server) <= budget
        project.configure(labeller={"budget_usd": 1})
    label(project)
    assert sum(job.intent.ceiling_usd for job in Ledger(project.store).jobs) > budget
    assert bill(project, server) <= project.settings.budget_usd
    assert server.paid_twice() == []
