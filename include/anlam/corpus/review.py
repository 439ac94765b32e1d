"""The doubtful pairs of a release, as a sheet for people to decide."""

import logging
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from anlam.errors import AnlamError
from anlam.language import load_language
from anlam.language.rules import RuleLanguage
from anlam.readers.reviews import DECISIONS, read_decisions, read_review
from anlam.readers.sources import list_sources
from anlam.records import PAIR
from anlam.run import Run
from anlam.settings import Settings
from anlam.storage.base import Store
from anlam.storage.models import Evaluated, promoted_models
from anlam.storage.releases import open_release
from anlam.storage.store import open_store

log = logging.getLogger(__name__)

CONFIDENT = 0.9
WIDTHS = {"term1": 36, "term2": 36, "decision": 14, "released as": 14, "doubt": 14, "why": 90}

relation, source = pl.col("relation"), pl.col("source")


def write_review(settings: Settings, path: Path, *, limit: int, check: int, name: str | None = None) -> int:
    """Returns the number of rows: at most `limit`. The classifier looks at `check` pairs at most."""
    _protect(path, load_language(settings.language))
    store = open_store(settings)
    release = open_release(store, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    corpus = release.table("corpus")
    decided = pl.concat([corpus.filter(source="review").select(PAIR), *_listed_decisions(settings, store)])
    doubts = pl.concat([_conflicts(release.table("conflicts")), _contradictions(corpus)]).join(
        decided, PAIR, how="anti", maintain_order="left"
    )
    if check and len(doubts) < limit and (classifier := promoted_models(store).get("classifier")):
        unseen = corpus.join(pl.concat([decided, doubts.select(PAIR)]), PAIR, how="anti", maintain_order="left")
        doubts = pl.concat([doubts, _disagreements(unseen, classifier, check)])
    if len(doubts) > limit:
        log.info("%s more doubtful pairs did not fit: raise --limit to see them", f"{len(doubts) - limit:,}")
    _write_sheet(doubts.head(limit).with_columns(decision=pl.lit("")).select(*WIDTHS), path)
    return min(len(doubts), limit)


def _protect(path: Path, language: RuleLanguage) -> None:
    if path.suffix.lower() != ".xlsx":
        raise AnlamError(f"{path}: the review sheet's name must end in .xlsx")
    with suppress(AnlamError):
        if not path.exists() or read_review(path, language).is_empty():
            return
    raise AnlamError(f"{path} exists and is not a blank review sheet: move it, or give another --out")


def _listed_decisions(settings: Settings, store: Store) -> list[pl.DataFrame]:
    """The sheets in the settings count even before a release has taken them in."""
    run, pairs = Run(settings, store, month=""), []
    for sheet in list_sources(run, "reviews"):
        with TemporaryDirectory() as scratch:
            pairs.append(read_decisions(sheet.fetch(Path(scratch)), run.language).select(PAIR))
    return pairs


def _ranked(pairs: pl.DataFrame, doubt: str, why: pl.Expr, *by: str) -> pl.DataFrame:
    pairs = pairs.sort(*by, *PAIR, descending=[True] * len(by) + [False, False])
    return pairs.select(*PAIR, "term1", "term2", relation.alias("released as"), doubt=pl.lit(doubt), why=why)


def _conflicts(conflicts: pl.DataFrame) -> pl.DataFrame:
    """Synonym against antonym is the gravest."""
    pairs = conflicts.group_by(*PAIR, "term1", "term2").agg(
        why=pl.format("{} says {} ({})", source, relation, "evidence").unique().sort().str.join("; "),
        opposed=(relation == "antonym").any(),
        claims=pl.len(),
    )
    return _ranked(pairs.with_columns(relation=pl.lit("withheld")), "conflict", pl.col("why"), "opposed", "claims")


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


def _disagreements(corpus: pl.DataFrame, classifier: Evaluated, check: int) -> pl.DataFrame:
    """First the pairs that rest on one source, and of those the synonyms and antonyms, which applications act on."""
    from anlam.training.classifier import Classifier

    order = [source.str.contains("+", literal=True), relation == "co-hyponym", pl.struct(PAIR).hash(seed=0)]
    pairs = corpus.sort(order).head(check)
    log.info("asking the classifier about %s of %s pairs (--check)", f"{len(pairs):,}", f"{len(corpus):,}")
    answers = Classifier(classifier.folder()).classify(pairs.select(PAIR).rows())
    pairs = pairs.hstack(pl.DataFrame(answers, schema={"guess": pl.String, "confidence": pl.Float64}, orient="row"))
    pairs = pairs.filter(pl.col("guess") != relation, pl.col("confidence") >= CONFIDENT)
    percent = (pl.col("confidence") * 100).floor().cast(pl.Int64)
    why = pl.format("{} says {}; the classifier says {} ({}% sure)", source, relation, "guess", percent)
    return _ranked(pairs, "classifier", why, "confidence")


def _write_sheet(rows: pl.DataFrame, path: Path) -> None:
    from xlsxwriter import Workbook

    # Text format and a quote prefix keep `=x` text even after someone edits its cell.
    text = {"num_format": "@", "quote_prefix": True, "valign": "top", "text_wrap": True}
    with path.open("wb") as file, Workbook(file, {"in_memory": True}) as book:
        sheet, plain = book.add_worksheet("review"), book.add_format(text)
        to_fill = book.add_format({"valign": "top", "bg_color": "#FFF8DC", "border": 1, "border_color": "#D9D9D9"})
        for column, (name, width) in enumerate(WIDTHS.items()):
            sheet.set_column(column, column, width)
            sheet.write_string(0, column, name, book.add_format({"bold": True, "bottom": 1}))
            for row, value in enumerate(rows[name].to_list(), 1):
                if name == "decision":
                    sheet.write_blank(row, column, None, to_fill)
                else:
                    sheet.write_string(row, column, value, plain)
        decision, last = list(WIDTHS).index("decision"), max(len(rows), 1)
        hint = "Leave it empty if you are not sure."
        sheet.data_validation(
            1, decision, last, decision, {"validate": "list", "source": [*DECISIONS], "input_message": hint}
        )
        sheet.autofilter(0, 0, last, len(WIDTHS) - 1)
        sheet.freeze_panes(1, 0)
