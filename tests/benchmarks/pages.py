"""The tab, its search and the saved report, on a project that `anlam run` has built."""

import argparse
import subprocess
import sys
import time
from pathlib import Path

import httpx

from anlam.report.page import saved_page
from anlam.run import Run
from anlam.settings import load_settings
from anlam.storage.journal import latest_journals
from anlam.storage.releases import month_and_revision, open_release
from anlam.storage.store import open_store
from tests.benchmarks.harness import measure, print_table

QUERIES = ("sozlesme", "a", "iş kanunu", "no such term")
TYPING_SECONDS = 2


def tab(config):
    release = open_release(open_store(load_settings(config))).ref
    command = [Path(sys.executable).with_name("anlam"), "ui", "--config", config, "--port", "0"]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            login = [server.stdout.readline().split()[1] for _ in range(3)]
            yield "`anlam ui`, until it gives its address", time.perf_counter() - start
            yield from requests(*login, release)
        finally:
            server.terminate()


def requests(address, user, password, release):
    root, _, run = address.removesuffix("/plugin/anlam").partition("/dags/")
    with httpx.Client(base_url=root, timeout=60, trust_env=False) as browser:
        token = browser.post("/auth/token", json={"username": user, "password": password}).json()["access_token"]
        browser.cookies["_token"] = token

        def seconds(route="", **parameters):
            return (
                browser.get(f"/anlam/dags/{run}{route}", params=parameters).raise_for_status().elapsed.total_seconds()
            )

        yield "The server's first page", seconds()
        time.sleep(TYPING_SECONDS)
        yield from ((f"A search for `{query}`", seconds("/search", release=release, q=query)) for query in QUERIES)
        yield "The page again", seconds()


def report_bytes(config):
    settings = load_settings(config)
    release = open_release(store := open_store(settings))
    month = month_and_revision(release.ref)[0]
    journal = next(journal for journal in latest_journals(store) if journal.month == month)
    return len(saved_page(Run(settings, store, month, id=journal.run_id), release).encode())


def print_pages(config):
    saved = measure(report_bytes, config)
    rows = [*tab(config), (f"The saved report, {saved.result / 1e6:.1f} MB", saved.seconds)]
    print_table("Pages", ["What", "Seconds"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", type=Path, help="the project's settings file")
    print_pages(parser.parse_args().config)
