"""What requests should cost, and whether the month can afford them."""

from collections.abc import Sequence

from anlam.errors import AnlamError
from anlam.llm.ledger import Job, Ledger
from anlam.llm.providers.base import Provider
from anlam.llm.requests import Request
from anlam.llm.tasks.base import Task, compact
from anlam.records.plans import RESERVE, Estimate

CHARACTERS_PER_TOKEN = 3.0
ITEMS_TO_LEARN_FROM = 100


def estimate(task: Task, provider: Provider, requests: Sequence[Request], history: Sequence[Job]) -> Estimate:
    items = sum(len(request.keys) for request in requests)
    preamble = len(task.instruction) + len(compact(provider.response_schema(task)))
    input_tokens = round(sum(preamble + len(request.question) for request in requests) / CHARACTERS_PER_TOKEN)
    output_tokens = round(items * _output_tokens_per_item(task, history))
    usd = provider.settings.batch_price.of(input_tokens, output_tokens)
    return Estimate(
        items=items, requests=len(requests), input_tokens=input_tokens, output_tokens=output_tokens, usd=usd
    )


def _output_tokens_per_item(task: Task, history: Sequence[Job]) -> float:
    """What this model and prompt were really billed, thinking included, once there is enough to go by."""
    billed = [(job.intent.estimate, job.receipt) for job in history if job.receipt]
    items = sum(asked.items * receipt.billed_rows / asked.requests for asked, receipt in billed)
    if items < ITEMS_TO_LEARN_FROM:
        return task.output_tokens_per_item
    return sum(receipt.output_tokens for _, receipt in billed) / items


def check_budget(ledger: Ledger, month: str, budget: float, cost: Estimate) -> None:
    if (committed := ledger.committed(month)) + cost.usd * RESERVE > budget:
        raise AnlamError(
            f"the budget of ${budget:,.2f} for {month} is used up: ${committed:,.2f} is spent or reserved, "
            f"and {cost.items:,} more items need ${cost.usd * RESERVE:,.2f}. Raise labeller.budget_usd"
        )
