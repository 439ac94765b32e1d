"""What a person is asked when a gate's failure may be let through."""

from collections.abc import Mapping

from anlam.records.plans import PlanFacts
from anlam.storage.manifest import ApprovalRequest
from anlam.storage.releases import describe_damage, release_name

ITEMS = {"extraction": "Passages to read", "labelling": "Terms to label"}


def over_budget(plan: PlanFacts, month: str, budget_usd: float) -> ApprovalRequest:
    estimate, limit = plan.estimate, f"${plan.limit_usd:,.2f}"
    return ApprovalRequest(
        question=f"Let {month} spend up to {limit}?",
        why=(
            f"The {plan.subject} plan is estimated at ${estimate.usd:,.2f}, which with its reserve would take the "
            f"month over its budget of ${budget_usd:,.2f}. Nothing of this plan has been ordered yet."
        ),
        figures={
            ITEMS[plan.subject]: f"{estimate.items:,}",
            **({"Pairs to read a second time": f"about {plan.pairs_to_check:,}"} if plan.pairs_to_check else {}),
            "Estimated cost": f"${estimate.usd:,.2f}",
            "Reserve for a low estimate": f"${estimate.reserve_usd:,.2f}",
            "Already spent or reserved this month": f"${plan.committed_usd:,.2f}",
            "Needed in all": f"${plan.needed_usd:,.2f}",
            "The month's budget": f"${budget_usd:,.2f}",
        },
        effect=f"The plan's jobs are ordered and billed. The limit for {month} becomes {limit}.",
        alternative="List fewer terms or documents, or change `labeller.budget_usd`.",
    )


def lost_answers(plan: PlanFacts) -> ApprovalRequest:
    jobs = ", ".join(map(str, plan.lost_jobs))
    return ApprovalRequest(
        question="Pay again for answers that were lost?",
        why="A job has run, and so was billed, but its answers are not in the staging bucket.",
        figures={"Lost jobs": jobs, "Estimated cost of this plan": f"${plan.estimate.usd:,.2f}"},
        effect="The lost jobs are booked at the most that they can have cost, and their items are asked again.",
        alternative="Restore the job's folder in the staging bucket: the next run then takes its answers from there.",
    )


def drifted(previous: str, most: float, changed: Mapping[str, int], before: Mapping[str, int]) -> ApprovalRequest:
    def figure(relation: str) -> str:
        count, had = changed[relation], before.get(relation, 0)
        return f"{count:,} against {had:,} before" + (f" ({count / had:.0%})" if had else "")

    return ApprovalRequest(
        question=f"Publish a corpus that differs much from {release_name(previous)}?",
        why=(
            f"Over {most:.0%} of a relation's pairs have been added, removed or relabelled. "
            "That is to be expected after a large change of inputs; otherwise it is a sign of a fault."
        ),
        figures={f"Changed {relation} pairs": figure(relation) for relation in changed},
        effect="The corpus is published as a new release, which can be rolled back.",
        alternative="Correct the input files, or change `gates.max_drift`.",
    )


def uncompared(damaged: Mapping[str, list[str]], previous: str | None, pairs: int) -> ApprovalRequest:
    faults = "; ".join(describe_damage(ref, files) for ref, files in damaged.items())
    return ApprovalRequest(
        question="Publish a corpus that could not be compared with the last release?",
        why=f"Changes and withdrawn terms cannot be measured from it, since {faults}.",
        figures={"Pairs in the new corpus": f"{pairs:,}", "Compared with": release_name(previous or "no release")},
        effect="The corpus is published as a new release. Terms withdrawn only in the damaged one may come back.",
        alternative="Restore the damaged files from a backup, or roll that release back.",
    )
