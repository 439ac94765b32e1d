"""What `anlam run` prints at its end."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import polars as pl

from anlam.errors import AnlamError
from anlam.llm.ledger import Ledger
from anlam.records import RELATIONS
from anlam.records.statistics import Statistics
from anlam.records.task_ids import REFRESH
from anlam.settings import Settings
from anlam.storage.base import Store
from anlam.storage.journal import latest_journals
from anlam.storage.models import promoted_models
from anlam.storage.output import Output
from anlam.storage.releases import open_release, read_pointer, release_name

log = logging.getLogger("anlam.run")

SIGNS = {"synonym": "=", "antonym": "≠", "co-hyponym": "~"}


@contextmanager
def naming_open_jobs(store: Store) -> Iterator[None]:
    """A job outlives a run that is stopped, and its answers last only as long as the staging bucket keeps them."""
    try:
        yield
    except BaseException:
        with suppress(AnlamError, OSError):
            for job in filter(lambda job: job.is_running, Ledger(store).jobs):
                name = job.submission.job if job.submission else job.intent.name
                log.warning(
                    "Job %s (%s) is still open, and may cost up to $%.2f. Run again to take its answers, "
                    "and until then leave %s as it is",
                    *(job.number, name, job.usd, job.intent.output),
                )
        raise


def release_of(store: Store, month: str) -> Output:
    """The one that the month's last refresh made or found."""
    journal = next(each for each in latest_journals(store) if (each.month, each.dag) == (month, REFRESH))
    return open_release(store, next(step.ref for step in journal.steps(store) if step.ref.startswith("releases/")))


def summary(settings: Settings, release: Output) -> str:
    statistics = Statistics.model_validate(release.facts)
    name, pointer = release_name(release.ref), read_pointer(release.store)
    lines = [f"Release {name}: {statistics.pairs:,} pairs from {statistics.terms:,} terms"]
    if pointer.current and pointer.current != release.ref:
        why = f"{name} was rolled back" if release.ref in pointer.versions.rolled_back else "it is later"
        command = settings.command("rollback", name)
        lines.append(f"{release_name(pointer.current)} stays current, since {why}. To change that: {command}")
    for relation in RELATIONS:
        lines.append(f"  {statistics.relations.get(relation, 0):>9,} {relation:<11} {_examples(release, relation)}")
    models, folder = promoted_models(release.store), release.store.address(release.ref)
    lines += [f"{kind.capitalize()}: {model.scores}" for kind, model in models.items()]
    files = {"corpus": f"{folder}/corpus.jsonl", "report": f"{folder}/report.html"}
    files |= {kind: model.address for kind, model in models.items()}
    return "\n".join([*lines, "Files:", *(f"  {name:<11}{address}" for name, address in files.items())])


def _examples(release: Output, relation: str) -> str:
    pairs = release.scan("corpus").filter(relation=relation)
    order = (pl.col("domain") != "legal", pl.col("source") == "dict", pl.col("proposed"), pl.col("key1").hash())
    rows = pairs.sort(order).head(2).select("term1", "term2").collect().rows()
    return ";  ".join(f"{term1} {SIGNS[relation]} {term2}" for term1, term2 in rows)
