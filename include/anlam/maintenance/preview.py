"""What the next refresh, or a retry, would ask and cost. It asks nobody and changes nothing."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from anlam.corpus.baseline import find_baseline
from anlam.corpus.identity import check_store
from anlam.errors import AnlamError
from anlam.handoffs.lexicon import LEXICON
from anlam.labelling import labeller_for
from anlam.llm.answers import StoredAnswers
from anlam.llm.tasks.extraction import Extraction
from anlam.records.base import Stored
from anlam.records.plans import Estimate, PlanFacts
from anlam.run import Run
from anlam.settings import Vectors
from anlam.settings.labeller import Llm
from anlam.stages.documents import read_documents
from anlam.stages.inputs import copy_inputs
from anlam.stages.lexicon import build_lexicon, lexicon_recipe
from anlam.stages.shards import items_of, plan_extraction
from anlam.storage.base import Store
from anlam.storage.folder import FolderStore
from anlam.storage.output import Output, open_output

# Recorded answers had 3 to 8, but later passages repeat what earlier ones found. The paper had about 2.
NEW_TERMS_PER_PASSAGE = 3
STAND_IN_TERM = "x" * 24


class Forecast(Stored):
    month: str
    labeller: str
    lexicon: int
    terms: int
    """Of the terms known today, those that would be asked about."""
    passages: int
    expected_terms: int
    """A guess at the terms that those passages will add. They count in the figures below."""
    pairs_to_check: int
    """In a second reading: stored ones, and those expected."""
    requests: int
    input_tokens: int
    output_tokens: int
    usd: float
    reserve_usd: float
    committed_usd: float
    budget_usd: float | None

    def __str__(self) -> str:
        lines = [f"{self.month}, {self.labeller}: {self.terms:,} of {self.lexicon:,} terms to label"]
        if self.budget_usd is None:
            return f"{lines[0]}, at no cost"
        if self.passages:
            lines.append(f"{self.passages:,} passages to read, which may add about {self.expected_terms:,} terms")
        if self.pairs_to_check:
            lines.append(f"About {self.pairs_to_check:,} pairs to read a second time")
        lines.append(
            f"{self.requests:,} requests, about {self.input_tokens:,} tokens in and {self.output_tokens:,} out"
        )
        lines.append(
            f"Estimate: ${self.usd:,.2f}. Budget: ${self.budget_usd:,.2f}, ${self.committed_usd:,.2f} of it used"
        )
        if self.usd and self.committed_usd + self.usd + self.reserve_usd > self.budget_usd:
            lines.append(
                f"With ${self.reserve_usd:,.2f} in reserve this is over the budget: the run will wait for approval"
            )
        return "\n".join(lines)


def preview(run: Run) -> Forecast:
    check_store(run.store, run.settings)
    with TemporaryDirectory() as scratch:
        settings = run.settings.model_copy(update={"vectors": Vectors()})  # gigabytes, and not needed
        return _forecast(replace(run, settings=settings, store=Overlay(Path(scratch), run.store)))


def estimate_retry(run: Run, plan: Output, shard: str) -> Estimate:
    """What a failed shard would ask if it were cleared now. Items that have failed go in smaller, dearer requests."""
    subject = PlanFacts.model_validate(plan.facts).subject
    asked = plan.manifest.settings.get("ask_again") or ()
    ask_again = (subject,) if asked is True else tuple(asked)  # a plan of version 0.1 has a Boolean
    with TemporaryDirectory() as scratch:
        run = replace(run, store=Overlay(Path(scratch), run.store), ask_again=ask_again)
        return labeller_for(run, subject).estimate_retry(plan, shard, items_of(plan, shard))


def _forecast(run: Run) -> Forecast:
    inputs = copy_inputs(run)
    documents = read_documents(run, inputs)
    plan = plan_extraction(run, documents)
    facts, paid = PlanFacts.model_validate(plan.facts), run.settings.labeller
    read_before = StoredAnswers(Extraction(run), paid, plan.table("items")["key"]) if isinstance(paid, Llm) else None
    lexicon = _built_before(run, inputs, documents, plan, read_before)
    lexicon = lexicon or build_lexicon(run, inputs, documents, plan, [read_before.gather()] if read_before else [])
    terms = _as_questions(run, lexicon)
    labeller, expected = labeller_for(run, "labelling"), facts.estimate.items * NEW_TERMS_PER_PASSAGE
    quote = labeller.quote(terms)
    quotes = [quote, labeller.quote(_stand_ins(expected))] if expected else [quote]
    estimates = (facts.estimate, *(each.estimate for each in quotes))
    return Forecast(
        month=run.month,
        labeller=getattr(paid, "model", paid.kind),
        lexicon=len(terms),
        terms=quote.estimate.items,
        passages=facts.estimate.items,
        expected_terms=expected,
        pairs_to_check=sum(each.pairs_to_check for each in quotes),
        requests=sum(estimate.requests for estimate in estimates),
        input_tokens=sum(estimate.input_tokens for estimate in estimates),
        output_tokens=sum(estimate.output_tokens for estimate in estimates),
        usd=round(sum(estimate.usd for estimate in estimates), 6),
        reserve_usd=round(sum(estimate.reserve_usd for estimate in estimates), 6),
        committed_usd=quote.committed_usd,
        budget_usd=run.settings.budget_usd,
    )


def _built_before(
    run: Run, inputs: Output, documents: Output, plan: Output, read: StoredAnswers | None
) -> Output | None:
    """A run's lexicon of the same files and the same jobs' answers. Its recipe differs: it was planned before them."""
    jobs = {read.parsed_jobs[number].digest for number in read.answers["job"].unique()} if read else set()
    for key in run.store.keys(f"{LEXICON.root}/{LEXICON.name}", "/manifest.json"):
        with suppress(AnlamError):  # partly pruned, or not judged
            lexicon = open_output(run.store, key.removesuffix("/manifest.json"))
            earlier, shards = lexicon.input("plan"), lexicon.numbered("shard")
            is_alike = lexicon.manifest.recipe == lexicon_recipe(run, inputs, documents, earlier, shards).digest
            its_jobs = {digest for shard in shards for digest in shard.manifest.inputs.values()}
            if is_alike and (its_jobs, earlier.manifest.rows) == (jobs, plan.manifest.rows):
                return lexicon
    return None


def _as_questions(run: Run, lexicon: Output) -> pl.DataFrame:
    """Clustering takes a while and moves the bill little. Terms borrow the cluster of their neighbour in the
    alphabet from the last release, which gives them about as much context as they will have."""
    terms = lexicon.table("lexicon").select("key", text="term", shard=pl.lit(""))
    if previous := find_baseline(run).release:
        terms = terms.join(previous.table("lexicon", ["key", "cluster"]), "key", "left", maintain_order="left")
        return terms.with_columns(pl.col("cluster").forward_fill().fill_null(-1))
    return terms.with_columns(cluster=pl.int_range(pl.len()) // 8)


def _stand_ins(count: int) -> pl.DataFrame:
    numbers = pl.int_range(count, eager=True).to_frame("number")
    return numbers.select(
        key=pl.col("number").cast(pl.String),
        text=pl.lit(STAND_IN_TERM),
        shard=pl.lit(""),
        cluster=pl.col("number") // 8,
    )


class Overlay(FolderStore):
    """Reads fall through to the real store; writes stay in a scratch folder."""

    def __init__(self, scratch: Path, real: Store) -> None:
        super().__init__(scratch)
        self.real = real

    def read(self, key: str) -> bytes | None:
        return super().read(key) or self.real.read(key)

    def versions(self, folder: str) -> dict[str, str]:
        return self.real.versions(folder) | super().versions(folder)

    def local_copy(self, key: str, *, refresh: bool = False) -> Path:
        own = super().local_copy(key)
        return own if own.exists() else self.real.local_copy(key, refresh=refresh)
