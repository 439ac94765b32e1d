"""`anlam serve` beside its health check and OpenSearch, on a small release and one of the paper's size.

It needs what `tests/stack/install.sh` installs. The client is one process on the same machine.
"""

import asyncio
import json
import random
import re
import subprocess
import time
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

import numpy as np
import polars as pl

import anlam
from tests.benchmarks.harness import ANLAM, argument_parser, print_table, term_list
from tests.fakes.releases import publish
from tests.stack.opensearch import running_opensearch

QUERIES = pl.read_csv(Path(__file__).parent / "use_cases" / "queries-dev.tsv", separator="\t", quote_char=None)["query"]
QUERIES = QUERIES.filter(QUERIES.str.count_matches(" ") < 4)  # as typed in a search box, not whole questions
TEXT = "Mukavelenin feshi hâlinde şahit dinlenir. Bu sözleşme geçerlidir. Bu sözleşme geçersizdir."
CONNECTIONS, SECONDS = 4, 3


def request(path, body=None):
    content = json.dumps(body).encode() if body else b""
    head = f"{'POST' if body else 'GET'} {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    return f"{head}Content-Length: {len(content)}\r\n\r\n".encode() + content


async def load(port, requests, seconds):
    """Requests a second, and the 99th percentile in milliseconds."""
    times, end, requests = [], time.perf_counter() + seconds, cycle(requests)

    async def ask():
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        while (start := time.perf_counter()) < end:
            writer.write(next(requests))
            head = await reader.readuntil(b"\r\n\r\n")
            assert head.startswith(b"HTTP/1.1 200"), head
            await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
            times.append(time.perf_counter() - start)
        writer.close()

    await asyncio.gather(*(ask() for _ in range(CONNECTIONS)))
    return len(times) / seconds, float(np.quantile(times, 0.99)) * 1000


def measured(port, requests, warm_up=1):
    asyncio.run(load(port, requests, warm_up))
    return asyncio.run(load(port, requests, SECONDS))


def rows(config, size):
    for query in QUERIES:
        anlam.expand(query, config)
    start = time.perf_counter()
    for query in QUERIES:
        anlam.expand(query, config)
    yield size, "`anlam.expand`, in process", len(QUERIES) / (time.perf_counter() - start), "-"
    routes = {
        "/health": [request("/health")],
        "/expand": [request(f"/expand?q={quote(query)}") for query in QUERIES],
        "/relations": [request(f"/relations?term={quote(query)}") for query in QUERIES],
        **{route: [request(route, {"text": TEXT})] for route in ("/standardize", "/contradictions")},
    }
    with subprocess.Popen(
        [ANLAM, "serve", "--config", config, "--port", "0"], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            port = int(re.search(r"port (\d+)", server.stderr.readline())[1])
            server.stderr.readline()  # the release is read
            yield from ((size, f"`{route}`", *measured(port, requests)) for route, requests in routes.items())
        finally:
            server.terminate()


def peer(config, size):
    synonyms = subprocess.check_output([ANLAM, "export", "--config", config, "--format", "solr"])
    with running_opensearch() as engine:
        engine.index({"one": TEXT}, synonyms)
        bodies = [{"analyzer": "turkish_with_anlam", "text": query} for query in QUERIES]
        requests = [request("/texts/_analyze", body) for body in bodies]
        return size, "OpenSearch's `_analyze`", *measured(engine.client.base_url.port, requests, warm_up=15)


def release(folder, data, pairs):
    """The built-in glossary, and random pairs of the paper's terms in its mix of relations."""
    draw, terms = (
        random.Random(0),
        sorted({term.lower() for term in term_list(data) if term.replace(" ", "").isalpha()}),
    )
    relations = draw.choices(["synonym", "antonym", "co-hyponym"], [148, 88, 607], k=pairs)
    return publish(folder, [(*draw.sample(terms, 2), relation) for relation in relations], glossary=True)


if __name__ == "__main__":
    data, table = argument_parser(__doc__).parse_args().data, []
    for pairs in (10_000, 843_000):
        with TemporaryDirectory() as scratch:
            config = release(Path(scratch), data, pairs)
            table += [*rows(config, pairs), *([peer(config, pairs)] if pairs < 100_000 else [])]
    print_table("Serving", ["Added pairs", "Call", "A second", "99th percentile, ms"], table)
