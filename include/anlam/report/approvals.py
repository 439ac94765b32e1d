"""Requests for approval, and what became of them, in words."""

from datetime import datetime

from anlam.report.figures import moment
from anlam.storage.manifest import ApprovalRequest, Verdict


def request_markdown(requests: list[ApprovalRequest], tab: str) -> str:
    """For Airflow's Required Actions, which shows the first question as its heading."""
    parts = []
    for request in requests:
        rows = "".join(f"\n| {name} | {value} |" for name, value in request.figures.items())
        parts += [f"**{request.question}**"] * (request is not requests[0])
        parts += [request.why, f"| Figure | Value |\n|---|---:|{rows}", f"**Approve:** {request.effect}"]
    parts.append(f"**Reject:** The run stops here, and nothing is lost. {next_step(requests)}")
    return "\n\n".join([*parts, f"[Open this run's anlam tab]({tab}) for the details."])


def request_text(requests: list[ApprovalRequest]) -> str:
    lines = []
    for request in requests:
        figures = (f"  {name}: {value}" for name, value in request.figures.items())
        lines += [request.question, request.why, *figures, f"If approved: {request.effect}"]
    return "\n".join(lines)


def alternatives(requests: list[ApprovalRequest]) -> str:
    return " ".join(request.alternative for request in requests)


def next_step(requests: list[ApprovalRequest]) -> str:
    return f"{alternatives(requests)} Then clear `inputs` with Downstream on."


def approval_note(verdict: Verdict) -> str:
    when = f" on {moment(verdict.approved_at)}" if verdict.approved_at else ""
    return " ".join([f"Approved by {verdict.approved_by}{when}.", *(request.effect for request in verdict.requests)])


def rejection_note(verdict: Verdict, person: str, at: datetime) -> str:
    return f"Rejected by {person} on {moment(at)}. {next_step(verdict.requests)}"
