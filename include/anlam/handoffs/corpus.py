"""From labels and dictionaries to a release."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from anlam.handoffs.answers import expect_pairs
from anlam.handoffs.checks import Check, count_rows, holds, nothing_vanished, one_of, row_count, unique, within
from anlam.handoffs.declaration import REJECTS, Handoff
from anlam.handoffs.lexicon import TERMS, asked_about, read_inputs
from anlam.handoffs.requests import drifted, uncompared
from anlam.knowledge import glossary
from anlam.knowledge.glossary import ENTRIES
from anlam.language import load_language
from anlam.records import PAIR, RECORD_FIELDS, RELATIONS, SOURCES, TRUSTS
from anlam.settings import Settings
from anlam.storage.output import Output
from anlam.tables.changes import KINDS, gravest_first

RECORDS = pl.Schema(
    {
        **dict.fromkeys((*RECORD_FIELDS, "evidence", "hypernym"), pl.String),
        "proposed": pl.Boolean,
        **dict.fromkeys((*PAIR, "trust"), pl.String),
    }
)
GLOSSARY = pl.Schema({**ENTRIES, "evidence": pl.String()})
CONFLICTS = pl.Schema(dict.fromkeys((*PAIR, "term1", "term2", "relation", "source", "evidence"), pl.String))
"""A row for each claim about a pair that was withheld because the claims differ."""
REFUSED = pl.Schema(dict.fromkeys((*PAIR, "term1", "term2", "relation", "reading"), pl.String))
"""An LLM's pairs that were withheld for what a second reading made of them; that is "" if none came back."""
CLEANED = pl.Schema(dict.fromkeys(("key", "reason", "correction", "right_key"), pl.String))
QUOTATIONS = pl.Schema({"digest": pl.UInt64})
USAGE = pl.Schema({"key": pl.String, "uses": pl.Int64})
DOUBTS = pl.Schema(
    {**dict.fromkeys((*PAIR, "term1", "term2", "released as", "doubt", "why"), pl.String), "uses": pl.Int64}
)
WITHDRAWN = pl.Schema({"key": pl.String})
CHANGED = pl.Schema(dict.fromkeys(("change", "term1", "term2", "relation", "was"), pl.String))

# Among a few pairs, any change is a large share.
DRIFT_GRACE = 50


def _expect_dictionary(dictionary: Output, settings: Settings) -> Iterator[Check]:
    pairs = dictionary.table("pairs")
    yield from expect_pairs(pairs)
    yield unique("no dictionary gives a pair twice", pairs, *PAIR, "evidence")
    yield one_of(
        "every glossary entry has a known relation", dictionary.scan("glossary"), "relation", glossary.RELATIONS
    )
    yield nothing_vanished(dictionary.facts["rows_in"], len(pairs), dictionary.table("rejects"))


def _expect_records(output: Output) -> Iterator[Check]:
    corpus = output.scan("corpus")
    yield row_count("the labeller or a dictionary gave some pairs", corpus, 1)
    yield from expect_pairs(corpus)
    yield unique("each pair has one label", corpus, *PAIR)
    keys, earlier = [pl.col(key) for key in PAIR], [pl.col(key).shift(fill_value="") for key in PAIR]
    is_later = (keys[0] > earlier[0]) | ((keys[0] == earlier[0]) & (keys[1] >= earlier[1]))
    yield holds("the pairs are in the order of their keys", corpus, is_later)
    yield one_of("every pair says where it came from", corpus, "source", SOURCES)
    yield one_of("every pair says how far it can be trusted", corpus, "trust", TRUSTS)
    withdrawn = output.table("withdrawn")["key"].implode()
    yield holds("no pair has a withdrawn term", corpus, ~pl.any_horizontal(pl.col(*PAIR).is_in(withdrawn)))
    for table, what in (("conflicts", "conflict"), ("refused", "refused pair")):
        withheld = corpus.join(output.scan(table), on=PAIR, how="semi")
        yield within(f"no {what} is in the corpus", count_rows(withheld), most=0, examples=withheld)


def _expect_corpus(corpus: Output, settings: Settings) -> Iterator[Check]:
    yield asked_about("term", corpus, corpus.input("lexicon").table("lexicon", ["key"])["key"])
    yield from _expect_records(corpus)
    yield nothing_vanished(corpus.facts["rows_in"], corpus.manifest.rows["corpus"], corpus.scan("rejects"))


def _expect_changes(changes: Output, settings: Settings) -> Iterator[Check]:
    rows, facts = changes.scan("changes"), changes.facts
    added, removed = count_rows(rows.filter(change="added")), count_rows(rows.filter(change="removed"))
    pairs, before = changes.input("corpus").manifest.rows["corpus"], sum(facts["before"].values())
    yield one_of("every change is of a known kind", rows, "change", KINDS)
    yield within("the changes add up to the corpus", before + added - removed, least=pairs, most=pairs)
    if damaged := facts["damaged"]:
        request = uncompared(damaged, facts["previous"], pairs)
        yield within("the last release can be read", len(damaged), most=0, unit="{} damaged", request=request)
    if facts["previous"]:
        yield from _expect_little_drift(rows, facts, settings.gates.max_drift)


def _expect_little_drift(rows: pl.LazyFrame, facts: dict[str, Any], most: float) -> Iterator[Check]:
    changed = {str(name): rows.filter((pl.col("relation") == name) | (pl.col("was") == name)) for name in RELATIONS}
    counts = {name: count_rows(pairs) - facts["restored"].get(name, 0) for name, pairs in changed.items()}
    request = drifted(facts["previous"], most, counts, facts["before"])
    for relation, count in counts.items():
        claim = f"at most {most:.0%} of the {relation} pairs differ from {facts['previous']} (gates.max_drift)"
        drift = count / max(facts["before"].get(relation, 0), DRIFT_GRACE)
        yield within(claim, drift, most=most, examples=gravest_first(changed[relation]), unit="{:.0%}", request=request)


def _expect_release(release: Output, settings: Settings) -> Iterator[Check]:
    files, merged = release.manifest.files, release.input("corpus").manifest
    pairs = release.manifest.rows["corpus"]
    wanted = pl.DataFrame({"file": ["corpus.jsonl", "statistics.json", "README.md"]})
    yield holds("the release has all its files", wanted, pl.col("file").is_in(list(files)))
    digests = pl.DataFrame({"released": [files["corpus.parquet"]], "gated": [merged.files["corpus.parquet"]]})
    yield holds("the corpus is the one that passed the merge's gate", digests, pl.col("released") == pl.col("gated"))
    if "corpus.jsonl" in files:
        with release.path("corpus.jsonl").open("rb") as lines:
            yield within("corpus.jsonl has a line for each pair", sum(1 for _ in lines), least=pairs, most=pairs)
    yield from _expect_teams(release, settings)


def _expect_teams(release: Output, settings: Settings) -> Iterator[Check]:
    from anlam.handoffs.team_checks import checks_in

    corpus, language = release.scan("corpus"), load_language(settings.language)
    for _, checks in read_inputs(
        release.input("inputs"), "checks", lambda path: list(checks_in(path, path.name, corpus, language))
    ):
        yield from checks


MERGED = {
    "corpus": RECORDS,
    "conflicts": CONFLICTS,
    "refused": REFUSED,
    "cleaned": CLEANED,
    "withdrawn": WITHDRAWN,
    "glossary": GLOSSARY,
}
"""A release has these as the merge wrote them."""
DICTIONARY = Handoff(
    "dictionary",
    {"pairs": pl.Schema({**CONFLICTS, "domain": pl.String()}), "glossary": GLOSSARY, "rejects": REJECTS},
    _expect_dictionary,
)
CORPUS = Handoff(
    "corpus",
    {**MERGED, "rejects": REJECTS},
    _expect_corpus,
)
CHANGES = Handoff("changes", {"changes": CHANGED, "month_changes": CHANGED}, _expect_changes)
RELEASE = Handoff(
    "release",
    {
        **MERGED,
        "lexicon": pl.Schema({**TERMS, "cluster": pl.Int64()}),
        "changes": CHANGED,
        "month_changes": CHANGED,
        "usage": USAGE,
        "quotations": QUOTATIONS,
        "doubts": DOUBTS,
        "unanswered": pl.Schema({"key": pl.String, "reason": pl.String}),
    },
    _expect_release,
)
