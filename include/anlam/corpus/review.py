"""The doubtful pairs of a release, or a random sample, as a sheet for people to decide."""

import logging
from contextlib import suppress
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import polars as pl

from anlam.corpus.doubts import as_rows, by_cost, disagreements_in, doubts_in, with_uses
from anlam.corpus.precision import SAMPLE
from anlam.corpus.trust import records_of
from anlam.errors import AnlamError
from anlam.handoffs.checks import count_rows
from anlam.handoffs.corpus import REFUSED, USAGE
from anlam.language import load_language
from anlam.language.rules import RuleLanguage
from anlam.readers.reviews import DECISIONS, read_decisions, read_review
from anlam.readers.sources import list_sources
from anlam.records import PAIR
from anlam.run import Run
from anlam.settings import Settings
from anlam.storage.base import Store
from anlam.storage.models import promoted_models
from anlam.storage.output import Output
from anlam.storage.releases import open_release
from anlam.storage.store import open_store

log = logging.getLogger(__name__)

WIDTHS = {"term1": 36, "term2": 36, "decision": 14, "released as": 14, "doubt": 18, "why": 90, "uses": 10}


def write_review(settings: Settings, path: Path, *, limit: int, check: int, name: str | None = None) -> int:
    """Returns the number of rows: at most `limit`. The classifier looks at `check` pairs at most."""
    _protect(path, load_language(settings.language))
    store = open_store(settings)
    release = open_release(store, name)
    decided = pl.concat([pl.Schema(dict.fromkeys(PAIR, pl.String)).to_frame(), *_listed_decisions(settings, store)])
    doubts = _doubts_of(release).join(decided.lazy(), PAIR, "anti", maintain_order="left")
    rows, count = doubts.head(limit).collect(engine="streaming"), count_rows(doubts)
    if check and (classifier := promoted_models(store).get("classifier")):
        listed = doubts.filter(~pl.col("doubt").str.ends_with(" trust")).select(PAIR)
        others = records_of(release).filter(pl.col("source") != "review")
        disputed = disagreements_in(others.join(pl.concat([decided.lazy(), listed]), PAIR, "anti"), classifier, check)
        rows = by_cost(pl.concat([with_uses(disputed, release.table_or_empty("usage", USAGE)), rows]))
        count += len(disputed) - count_rows(doubts.join(disputed.lazy(), PAIR, "semi"))
    if count > limit:
        log.info("%s more doubtful pairs did not fit: raise --limit to see them", f"{count - limit:,}")
    return _write_sheet(rows.head(limit), path)


def _doubts_of(release: Output) -> pl.LazyFrame:
    """The releases of version 0.1 do not list theirs."""
    if "doubts" in release.manifest.rows:
        return release.scan("doubts")
    refused, usage = release.table_or_empty("refused", REFUSED), release.table_or_empty("usage", USAGE)
    return doubts_in(records_of(release), release.scan("conflicts"), refused.lazy(), usage.lazy()).lazy()


def write_sample(settings: Settings, path: Path, *, size: int, seed: int, name: str | None = None) -> int:
    """Every pair is as likely to be drawn as any other."""
    _protect(path, load_language(settings.language))
    release = open_release(open_store(settings), name)
    count = release.manifest.rows["corpus"]
    places = Random(seed).sample(range(count), min(size, count))
    drawn = records_of(release).with_row_index().filter(pl.col("index").is_in(places)).collect(engine="streaming")
    drawn = drawn.sort(pl.col("index").replace_strict(places, range(len(places))))
    return _write_sheet(as_rows(drawn, pl.format(f"{SAMPLE}, {{}} trust", "trust")), path)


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


def _write_sheet(rows: pl.DataFrame, path: Path) -> int:
    from xlsxwriter import Workbook

    path.parent.mkdir(parents=True, exist_ok=True)
    rows = rows.with_columns(decision=pl.lit(""))
    widths = {name: width for name, width in WIDTHS.items() if name in rows.columns}

    # Text format and a quote prefix keep `=x` text even after someone edits its cell.
    text = {"num_format": "@", "quote_prefix": True, "valign": "top", "text_wrap": True}
    with path.open("wb") as file, Workbook(file, {"in_memory": True}) as book:
        sheet, plain = book.add_worksheet("review"), book.add_format(text)
        to_fill = book.add_format({"valign": "top", "bg_color": "#FFF8DC", "border": 1, "border_color": "#D9D9D9"})
        for column, (name, width) in enumerate(widths.items()):
            sheet.set_column(column, column, width)
            sheet.write_string(0, column, name, book.add_format({"bold": True, "bottom": 1}))
            for row, value in enumerate(rows[name].to_list(), 1):
                if name == "decision":
                    sheet.write_blank(row, column, None, to_fill)
                elif name == "uses":
                    sheet.write_number(row, column, value)
                else:
                    sheet.write_string(row, column, value, plain)
        decision, last = list(WIDTHS).index("decision"), max(len(rows), 1)
        hint = "Leave it empty if you are not sure."
        sheet.data_validation(
            1, decision, last, decision, {"validate": "list", "source": [*DECISIONS], "input_message": hint}
        )
        sheet.autofilter(0, 0, last, len(widths) - 1)
        sheet.freeze_panes(1, 0)
    return len(rows)
