"""What a job cost. Where that is not known, the most that it can have cost."""

import logging

from anlam.llm.archive import keep_rows, questions_of, replies_of
from anlam.llm.ledger import Job, Receipt, add_entry
from anlam.storage.base import Store

log = logging.getLogger(__name__)


def close_job(
    store: Store, job: Job, state: str, problem: str = "", rows: str | None = None, rows_run: int | None = 0
) -> None:
    """`rows_run` were billed, whether or not they are among the `rows`. None stands for all of them."""
    rows = rows or keep_rows(store, [])
    replies, limits, price = replies_of(store, job, rows)[0], limits_of(store, job), job.intent.price
    billed = {request: reply for request, reply in replies.items() if reply.is_billed}
    usd = 0.0
    for request, reply in billed.items():
        used = zip((reply.input_tokens, reply.output_tokens), limits[request], strict=True)
        usd += price.of(*(limit if tokens is None else tokens for tokens, limit in used))
    unseen = sorted((price.of(*limit) for request, limit in limits.items() if request not in replies), reverse=True)
    answered = sum(not reply.failure for reply in billed.values())
    usd += sum(unseen if rows_run is None else unseen[: max(rows_run - answered, 0)])
    receipt = Receipt(
        state=state,
        problem=problem,
        rows=rows,
        billed_rows=sum(reply.output_tokens is not None for reply in billed.values()),
        input_tokens=sum(reply.input_tokens or 0 for reply in billed.values()),
        output_tokens=sum(reply.output_tokens or 0 for reply in billed.values()),
        usd=usd,
    )
    add_entry(store, f"{job.folder}/receipt.json", receipt)
    log.info("Job %s ended as %s: %s rows for $%.2f", job.number, state, f"{len(billed):,}", usd)


def limits_of(store: Store, job: Job) -> dict[str, tuple[float, float]]:
    """The most tokens, in and out, of each request."""
    requests = questions_of(store, job).unique("request").collect()
    if job.intent.ceiling_usd is not None:
        return {
            request: tuple(limits) for request, *limits in requests.select("request", "max_input", "max_output").rows()
        }
    estimate = job.intent.estimate
    share = job.ceiling_usd / estimate.usd / estimate.requests
    return dict.fromkeys(requests["request"], (estimate.input_tokens * share, estimate.output_tokens * share))
