"""A real OpenAI-compatible server, whose model is far too small for the job."""

import os
import re
import subprocess

from anlam.llm.archive import replies_of
from anlam.llm.ledger import Ledger
from anlam.storage.releases import read_pointer
from tests.fakes.chat import FakeChat
from tests.stack.llama import CONTEXT, SLOTS, llama_server

KEY = "dummy-key-of-the-server"


def test_a_tiny_model_is_understood_on_the_wire_and_stopped_by_the_gate(project, tmp_path):
    # More terms take it minutes. So few meet the default yield even with no pair, so the floor is higher here.
    project.list_terms(["mukavele", "sözleşme", "ipotek", "alacaklı", "KDV", "tanık"])
    with llama_server(tmp_path, KEY) as url, FakeChat() as reader:
        labeller = {"kind": "openai", "base_url": url, "model": "tiny", "price": {"input": 0, "output": 0}}
        labeller |= {"context_tokens": CONTEXT, "concurrency": SLOTS, "extract": False, "attempts": 1}
        project.configure(
            labeller=labeller | {"checker": reader.settings()}, gates={"max_unanswered": 1, "min_yield": 0.9}
        )
        command = project.command("run", "--no-train", "--month", "2027-01")
        ended = subprocess.run(command, env=os.environ | {"OPENAI_API_KEY": KEY}, capture_output=True, text=True)

    job = Ledger(project.store).jobs[0]
    reply, *_ = replies_of(project.store, job, job.receipt.rows)[0].values()
    assert re.match(r'{\s*"concepts"\s*:\s*\[', reply.text)  # the schema holds; what it says varies by processor
    assert 0 < reply.input_tokens < CONTEXT - reply.output_tokens
    assert (ended.returncode, read_pointer(project.store).published) == (1, [])
    assert "each job" in project.failures()["labelling.shard.answer_gate"]
    assert KEY not in ended.stderr
