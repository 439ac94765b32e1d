"""What requests should cost, what they can cost at most, and how many of them the month can afford."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from anlam.errors import AnlamError
from anlam.llm.ledger import Job
from anlam.llm.requests import Request
from anlam.llm.tasks.base import Task, compact
from anlam.records.plans import BUDGET, Estimate
from anlam.settings.labeller import Llm, Price

CHARACTERS_PER_TOKEN = 3.0
ITEMS_TO_LEARN_FROM = 100


def estimate(task: Task, settings: Llm, requests: Sequence[Request], history: Sequence[Job]) -> Estimate:
    items = sum(len(request.items) for request in requests)
    preamble = len(task.instruction) + len(compact(task.schema))
    input_tokens = round(sum(preamble + len(request.question) for request in requests) / CHARACTERS_PER_TOKEN)
    output_tokens = round(items * _output_tokens_per_item(task, history))
    usd = settings.token_price.of(input_tokens, output_tokens)
    dearest = max((ceiling(settings.token_price, [request]) for request in requests), default=0)
    tokens = {"input_tokens": input_tokens, "output_tokens": output_tokens}
    return Estimate(items=items, requests=len(requests), **tokens, usd=usd, dearest_usd=dearest)


def _output_tokens_per_item(task: Task, history: Sequence[Job]) -> float:
    """What this model and prompt were really billed, thinking included, once there is enough to go by."""
    billed = [(job.intent.estimate, job.receipt) for job in history if job.receipt]
    items = sum(asked.items * receipt.billed_rows / asked.requests for asked, receipt in billed)
    if items < ITEMS_TO_LEARN_FROM:
        return task.output_tokens_per_item
    return sum(receipt.output_tokens for _, receipt in billed) / items


def ceiling(price: Price, requests: Sequence[Request]) -> float:
    return sum(price.of(request.max_input, request.max_output) for request in requests)


def affordable(price: Price, requests: Sequence[Request], left_usd: float) -> Sequence[Request]:
    """The first of them, as many as could all run to their caps. The parts of one item stay together."""
    count = bisect_right(list(accumulate(ceiling(price, [request]) for request in requests)), max(left_usd, 0))
    while 0 < count < len(requests) and requests[count].keys == requests[count - 1].keys:
        count -= 1
    return requests[:count]


def used_up(month: str, budget: float, committed: float, cost: Estimate, next_usd: float) -> AnlamError:
    return AnlamError(
        f"the budget of ${budget:,.2f} for {month} is used up: ${committed:,.2f} is spent, and the next request could "
        f"cost ${next_usd:,.4f}. {cost.items:,} items are left, at an estimated ${cost.usd:,.2f}. Raise {BUDGET}"
    )
