"""Kills, lost replies, stray 404s and runaway answers at random, judged by the server's own count."""

import json
import random
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest

from anlam.errors import AnlamError
from anlam.llm.ledger import Ledger
from anlam.storage.folder import FolderStore
from tests.fakes.model import items_in
from tests.fakes.project import TERMS
from tests.fakes.stages import all_shards, new_run, plan_for
from tests.fakes.vertex import FakeVertex


class Killed(BaseException):
    pass


class DyingStore(FolderStore):
    """After some writes to the answers, it writes nothing more: to the store, the process is then dead."""

    def __init__(self, root, writes):
        super().__init__(Path(root))
        self.writes, self.unstored = writes, []

    def _step(self, key):
        self.writes -= key.startswith(("answers/", "staging/"))
        if self.writes < 0:
            raise Killed

    def write(self, key, data):
        if self.writes <= 0 and "/rows/" in key:
            self.unstored.append(json.loads(data))
        self._step(key)
        super().write(key, data)

    def create(self, key, data):
        self._step(key)
        return super().create(key, data)

    def upload(self, key, path):
        self._step(key)
        super().upload(key, path)

    def delete(self, key):
        self._step(key)
        super().delete(key)

    def delete_folder(self, folder):
        self._step(folder)
        super().delete_folder(folder)


@pytest.mark.parametrize("seed", range(4))
def test_the_bill_stays_within_the_budget_and_no_answer_is_bought_again(project, server, seed):
    draw, lost = random.Random(seed), Counter()
    project.list_terms([*TERMS, *(f"{term} davası" for term in TERMS)])
    budget = draw.choice([0.035, 0.06, 0.2])
    project.configure(
        labeller={"budget_usd": budget, "shard_size": 40, "pilot_size": 20}, gates={"max_unanswered": 0.1}
    )
    price, is_batch = project.settings.llm.token_price, isinstance(server, FakeVertex)

    def lose_the_reply(carry_out):
        """What a chat server said in it cannot be fetched."""
        with server.lock:
            before = server.answered.copy()
            carry_out()
            lost.update(() if is_batch else server.answered - before)

    server.spoil = lambda items: "max_tokens" if draw.random() < 0.15 else None
    if is_batch:
        project.configure(labeller={"settle_seconds": 0.1})
    else:
        project.configure(labeller={"concurrency": 1})
    for route in ("create", "list", "poll", "list_objects", "download") if is_batch else ("chat",):
        troubles = [404, 503, 429, lose_the_reply] if route != "download" else [404, lose_the_reply]
        server.upset(route, *(draw.choice(troubles) if draw.random() < 0.2 else None for _ in range(12)))

    def attempt(writes):
        store = DyingStore(project.settings.store, writes)
        with suppress(Killed, AnlamError):
            run = new_run(project, store=store, ask_again=("failed",))
            return all_shards(run, plan_for(run))
        if store.unstored and server.bodies and '"stop"' in store.unstored[0].get("body", ""):  # it was in flight
            lost.update(items_in(json.loads(server.bodies[-1]["messages"][1]["content"])))
        return None

    for _ in range(6):
        attempt(draw.randint(1, 25))
        if is_batch:
            server.release()
        assert server.bill(price) <= Ledger(project.store).committed("2027-01") + 1e-9 <= budget + 2e-9

    project.configure(labeller={"budget_usd": 5})
    assert any(attempt(10**6) for _ in range(12))
    assert {item: times for item, times in server.answered.items() if times > 1 + lost[item]} == {}
    assert server.bill(price) <= Ledger(project.store).committed("2027-01") + 1e-9
