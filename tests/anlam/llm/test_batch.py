"""Whatever Vertex does, no answer that can be fetched is bought again, and what may have run is booked."""

import time

import pytest

from anlam.errors import AnlamError
from anlam.gates import approve
from anlam.handoffs.answers import approved_limit
from anlam.llm.ledger import Ledger
from anlam.stages import shards
from tests.fakes.batch import Fate
from tests.fakes.chat import FakeChat
from tests.fakes.stages import all_shards, label, new_run, pairs_of, plan_for


def first_job(google, fate):
    google.fate = lambda job: Fate() if google.jobs else fate


def ordered(project, google):
    """A run that is stopped once its job has been created. The job is older than `settle_seconds`."""
    project.configure(labeller={"settle_seconds": 0.01})
    plan = plan_for(run := new_run(project))
    shards.answer_shard(run, plan, plan.facts["shards"][0]["name"])
    time.sleep(0.02)
    return google.jobs[0]


def booked(project):
    return sum(job.usd for job in Ledger(project.store).jobs)


def test_refusals_and_lost_replies_that_pass(project, google, clean_pairs):
    google.list_lag = 0.5
    google.upset("create", "lose the reply", 429, 503, "lose the reply")
    google.upset("list", 503, 429, None, 503, 503, None, 429)
    google.upset("list_objects", 503)
    google.upset("download", "lose the reply")
    assert pairs_of(label(project)) == clean_pairs
    assert (len(google.jobs), any(google.upsets.values())) == (2, False)


@pytest.mark.parametrize("times", [1, 2, 7])
def test_a_stray_404_writes_no_job_off(project, google, times):
    ordered(project, google)
    google.upset("poll", *[404] * times)
    label(project)
    assert (len(google.jobs_of("labelling")), google.paid_twice()) == (1, [])


def test_a_deleted_job_whose_output_is_there_is_collected(project, google):
    google.deleted.add(ordered(project, google).name)
    google.release()
    label(project)
    assert len(google.jobs_of("labelling")) == 1


@pytest.mark.parametrize(
    ("state", "code"), [("SUCCEEDED", 0), ("PARTIALLY_SUCCEEDED", 0), ("EXPIRED", 0), ("FAILED", 13)]
)
def test_partial_output_is_kept_and_the_rest_asked_again(project, google, state, code, clean_pairs):
    first_job(google, Fate(state, code, finished=0.5))
    assert (pairs_of(label(project)), google.paid_twice()) == (clean_pairs, [])
    assert booked(project) == pytest.approx(google.bill(project.settings.llm.token_price))


@pytest.mark.parametrize(
    ("fate", "reason"),
    [(Fate("CANCELLED", 1, finished=0.5), "was cancelled"), (Fate("FAILED", 9, finished=0), "labeller.staging")],
)
def test_an_end_that_needs_a_person_fails_the_shard(project, google, fate, reason, clean_pairs):
    first_job(google, fate)
    with pytest.raises(AnlamError, match=reason):
        label(project)
    assert (pairs_of(label(project)), google.paid_twice()) == (clean_pairs, [])


def test_an_unknown_model_is_refused_and_costs_nothing(project, google):
    project.configure(labeller={"model": "gemini-0", "price": {"input": 1.0, "output": 1.0}})
    with pytest.raises(AnlamError, match=r"labeller\.model"):
        label(project)
    assert booked(project) == 0
    project.configure(labeller={"model": "gemini-3.5-flash-lite"})
    label(project)


@pytest.mark.parametrize(("counts", "finished", "share"), [(True, 0, 0), (True, 0.5, 0.5), (False, 0.5, 1)])
def test_an_internal_error_with_no_output_is_booked_at_what_may_have_run(project, google, counts, finished, share):
    first_job(google, Fate("FAILED", 13, finished=finished, exports=False, counts=counts))
    label(project)
    failed = Ledger(project.store).jobs[0]
    assert failed.usd / failed.ceiling_usd == pytest.approx(share, abs=0.3 * (share == 0.5))
    assert booked(project) >= google.bill(project.settings.llm.token_price) - 1e-9


@pytest.mark.parametrize("is_restored", [False, True])
def test_paying_again_for_an_emptied_bucket_needs_approval(project, google, is_restored):
    project.configure(labeller={"budget_usd": 0.5})
    ordered(project, google)
    google.release()
    kept, google.objects = google.objects, {}
    with pytest.raises(AnlamError, match=r"job 1 has run, but .* lacks its answers.*asks for approval"):
        label(project, "2027-02")
    run = new_run(project, "2027-02")
    with pytest.raises(AnlamError, match="has lost its answers"):
        all_shards(run, plan := plan_for(run))
    assert (len(google.jobs), plan.verdict.state) == (1, "held")
    assert plan.verdict.requests[0].figures["Lost jobs"] == "1"

    google.objects = kept if is_restored else {}
    approve(plan, "someone")
    label(project, "2027-02")
    assert len(google.jobs_of("labelling")) == (1 if is_restored else 2)
    assert approved_limit(plan) == 0
    assert booked(project) >= google.bill(project.settings.llm.token_price) - 1e-9


def test_a_change_of_provider_abandons_no_open_job(project, google):
    ordered(project, google)
    with FakeChat() as chat:
        project.document["labeller"] = {}
        project.configure(labeller=chat.settings(extract=False))
        with pytest.raises(AnlamError, match="job 1 is still open on Vertex"):
            label(project)
    assert chat.bodies == []
