"""A real OpenSearch on loopback, with the index and the query that docs/search.md gives."""

import json
import os
import re
import shutil
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from tests.stack.compose import REPOSITORY
from tests.stack.services import PATIENCE, free_ports, tail

PREFIX = Path("/var/tmp/anlam-opensearch")  # see install.sh
HOME = PREFIX / "libexec" / "opensearch"


@contextmanager
def running_opensearch():
    with TemporaryDirectory() as scratch, (log := Path(scratch, "log")).open("wb") as output:
        folder, ports = Path(scratch), free_ports()
        shutil.copytree(HOME / "config", folder / "config")
        options = folder / "config" / "jvm.options"
        options.write_text(re.sub(r"\b(?=logs/|data$)", f"{folder}/", options.read_text(), flags=re.MULTILINE))
        (folder / "logs").mkdir()
        user = {"user": "nobody"} if os.geteuid() == 0 else {}  # it refuses to run as root
        for path in [folder, *folder.rglob("*")] if user else []:
            shutil.chown(path, "nobody")
        settings = {
            "network.host": "127.0.0.1",
            "http.port": (port := next(ports)),
            "transport.port": next(ports),
            "discovery.type": "single-node",
            "path.data": folder / "data",
            "path.logs": folder / "logs",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        environment = {"PATH": os.defpath, "OPENSEARCH_PATH_CONF": folder / "config", "OPENSEARCH_TMPDIR": folder}
        environment["OPENSEARCH_JAVA_HOME"] = PREFIX / "lib" / "jvm"
        command = [HOME / "bin" / "opensearch", *(f"-E{name}={value}" for name, value in settings.items())]
        with subprocess.Popen(command, env=environment, cwd=folder, stdout=output, stderr=output, **user) as server:
            try:
                engine, deadline = Engine(port, folder / "config"), time.monotonic() + PATIENCE
                while not engine.is_up():
                    assert server.poll() is None and time.monotonic() < deadline, tail(log)
                    time.sleep(0.5)
                yield engine
            finally:
                server.kill()


def documented():
    """The index's definition, and a query."""
    page = (REPOSITORY / "docs" / "search.md").read_text(encoding="utf-8")
    return [json.loads(block) for block in re.findall(r"```json\n(.*?)```", page, re.DOTALL)]


class Engine:
    def __init__(self, port, config):
        self.client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=PATIENCE, trust_env=False)
        self.config = config

    def is_up(self):
        with suppress(httpx.TransportError):
            return self.client.get("/_cluster/health").is_success

    def index(self, texts, synonyms, *, after=None):
        """`texts` are by id. The synonyms go where the page has them, or after the filter of this name."""
        (self.config / "anlam.txt").write_bytes(synonyms)
        definition = documented()[0]
        filters = definition["settings"]["analysis"]["analyzer"]["turkish_with_anlam"]["filter"]
        if after:
            filters.remove("anlam")
            filters.insert(filters.index(after) + 1, "anlam")
        self.client.delete("/texts")
        self._ask("PUT", "/texts", json=definition)
        lines = (
            json.dumps(line) for name, text in texts.items() for line in ({"index": {"_id": name}}, {"text": text})
        )
        headers = {"content-type": "application/x-ndjson"}
        assert not self._ask("POST", "/texts/_bulk?refresh", content="\n".join(lines) + "\n", headers=headers)["errors"]

    def as_typed(self, query):
        return self._ids({"query": {"match": {"text": {"query": query, "analyzer": "turkish"}}}})

    def lucene(self, query):
        return self._ids({"query": {"query_string": {"query": query, "default_field": "text", "analyzer": "turkish"}}})

    def with_synonyms(self, query):
        body = documented()[1]
        body["query"]["match"]["text"]["query"] = query
        return self._ids(body)

    def _ids(self, body):
        return [hit["_id"] for hit in self._ask("POST", "/texts/_search?_source=false", json=body)["hits"]["hits"]]

    def _ask(self, method, path, **options):
        reply = self.client.request(method, path, **options)
        assert reply.is_success, reply.text[:2000]
        return reply.json()
