"""The reasons to doubt a pair, and what its being wrong would cost."""

import logging

import polars as pl

from anlam.records import PAIR
from anlam.storage.models import Evaluated

log = logging.getLogger(__name__)

CONFIDENT = 0.9
RISK = {"conflict": 4, "contradiction": 4, "classifier": 4, "second reading": 3, "low trust": 2, "medium trust": 1}

relation, source = pl.col("relation"), pl.col("source")


def doubts_in(
    corpus: pl.LazyFrame, conflicts: pl.LazyFrame, refused: pl.LazyFrame, usage: pl.LazyFrame
) -> pl.DataFrame:
    """All that need no model, the costliest first. No application acts on a co-hyponym."""
    pairs = corpus.filter(relation != "co-hyponym").collect()
    unconfirmed = as_rows(pairs.filter(pl.col("trust") != "high"), pl.format("{} trust", "trust"))
    doubts = [_conflicts(conflicts.collect()), _contradictions(pairs), _refusals(refused.collect()), unconfirmed]
    rows = pl.concat(doubts).join(pairs.filter(source="review"), PAIR, "anti", maintain_order="left")
    return by_cost(with_uses(rows, usage.collect()))


def with_uses(doubts: pl.DataFrame, usage: pl.DataFrame) -> pl.DataFrame:
    uses = (pl.col(key).replace_strict(usage["key"], usage["uses"], default=0, return_dtype=pl.Int64) for key in PAIR)
    return doubts.with_columns(uses=pl.max_horizontal(uses))


def by_cost(doubts: pl.DataFrame) -> pl.DataFrame:
    """An error costs as much as the documents use the pair's commoner term. A pair keeps its first doubt."""
    cost = (pl.col("uses") + 1) * pl.col("doubt").replace_strict(RISK, return_dtype=pl.Int64)
    return doubts.unique(PAIR, keep="first", maintain_order=True).sort(cost, descending=True, maintain_order=True)


def as_rows(pairs: pl.DataFrame, doubt: pl.Expr, why: pl.Expr | None = None) -> pl.DataFrame:
    why = pl.format("{} says {} ({})", source, relation, "evidence") if why is None else why
    return pairs.select(*PAIR, "term1", "term2", relation.alias("released as"), doubt=doubt, why=why)


def _ranked(pairs: pl.DataFrame, doubt: str, why: pl.Expr, *by: str) -> pl.DataFrame:
    pairs = pairs.sort(*by, *PAIR, descending=[True] * len(by) + [False, False])
    return as_rows(pairs, pl.lit(doubt), why)


def _conflicts(conflicts: pl.DataFrame) -> pl.DataFrame:
    """Synonym against antonym is the gravest."""
    pairs = conflicts.group_by(*PAIR, "term1", "term2").agg(
        why=pl.format("{} says {} ({})", source, relation, "evidence").unique().sort().str.join("; "),
        opposed=(relation == "antonym").any(),
        claims=pl.len(),
    )
    return _ranked(pairs.with_columns(relation=pl.lit("withheld")), "conflict", pl.col("why"), "opposed", "claims")


def _refusals(refused: pl.DataFrame) -> pl.DataFrame:
    reading = pl.col("reading").replace("", "nothing")
    rows = refused.with_columns(why=pl.format("llm says {}; the second reading says {}", relation, reading))
    return as_rows(rows.with_columns(relation=pl.lit("withheld")), pl.lit("second reading"), pl.col("why"))


def _contradictions(corpus: pl.DataFrame) -> pl.DataFrame:
    """Where two antonyms share a synonym, one of the three pairs is wrong: most likely the one in most such cases."""
    triangles = _triangles(corpus).sort("key1", "key2", "key")
    triangles = triangles.with_columns(why=pl.format("{} ≈ {} ≈ {}, but {} ≠ {}", "key1", "key", "key2", *PAIR))
    sides = pl.concat(
        triangles.select("why", key1=pl.min_horizontal(side), key2=pl.max_horizontal(side))
        for side in [PAIR, ("key1", "key"), ("key2", "key")]
    )
    pairs = corpus.join(sides.group_by(PAIR).agg(pl.first("why"), cases=pl.len()), PAIR)
    more = pl.when(pl.col("cases") > 1).then(pl.format(" (and {} more)", pl.col("cases") - 1)).otherwise(pl.lit(""))
    pairs = pairs.with_columns(alone=~source.str.contains("+", literal=True))
    return _ranked(pairs, "contradiction", pl.col("why") + more, "cases", "alone")


def _triangles(corpus: pl.DataFrame) -> pl.DataFrame:
    """Each pair of antonyms, with each `key` that is a synonym of both."""
    synonyms = corpus.filter(relation="synonym")
    links = pl.concat([synonyms.select(end="key1", key="key2"), synonyms.select(end="key2", key="key1")])
    counts = links.group_by("end").len()
    antonyms = corpus.filter(relation="antonym").select(PAIR)
    antonyms = antonyms.join(counts, left_on="key1", right_on="end").join(counts, left_on="key2", right_on="end")
    # From the side with fewer synonyms, so that a hub is not walked once for each of its antonyms.
    fewer = pl.col("len") <= pl.col("len_right")
    ends = antonyms.select(
        *PAIR, end=pl.when(fewer).then("key1").otherwise("key2"), far=pl.when(fewer).then("key2").otherwise("key1")
    )
    return ends.join(links, "end").join(links.rename({"end": "far"}), ["far", "key"], how="semi").select(*PAIR, "key")


def disagreements_in(corpus: pl.LazyFrame, classifier: Evaluated, check: int) -> pl.DataFrame:
    """First the pairs that rest on one source, and of those the synonyms and antonyms, which applications act on."""
    from anlam.training.classifier import Classifier

    order = [source.str.contains("+", literal=True), relation == "co-hyponym", pl.struct(PAIR).hash(seed=0)]
    pairs = corpus.bottom_k(check, by=order).collect(engine="streaming")
    log.info("asking the classifier about %s pairs (--check)", f"{len(pairs):,}")
    answers = Classifier(classifier.folder()).classify(pairs.select(PAIR).rows())
    pairs = pairs.hstack(pl.DataFrame(answers, schema={"guess": pl.String, "confidence": pl.Float64}, orient="row"))
    pairs = pairs.filter(pl.col("guess") != relation, pl.col("confidence") >= CONFIDENT)
    percent = (pl.col("confidence") * 100).floor().cast(pl.Int64)
    why = pl.format("{} says {}; the classifier says {} ({}% sure)", source, relation, "guess", percent)
    return _ranked(pairs, "classifier", why, "confidence")
