"""Commands that put a release to use."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import anlam
from anlam.errors import AnlamError
from anlam_cli.arguments import Commands, add_command, configured

# Those of anlam.corpus.exports, named again so that --help need not import polars.
FORMATS = ("jsonl", "sentence-pairs", "contrastive", "solr", "parquet")


def register(commands: Commands) -> None:
    parser = _with_release(add_command(commands, export))
    parser.add_argument("--format", choices=FORMATS, default="jsonl", help="default: jsonl")
    parser.add_argument("--out", type=Path, metavar="FILE", help="write here, not to standard output")
    _with_models(add_command(commands, expand)).add_argument("query", nargs="+", metavar="QUERY")
    _with_models(add_command(commands, standardize)).add_argument("file", type=Path, metavar="FILE")
    parser = _with_models(add_command(commands, contradictions))
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--within", choices=("paragraph", "document"), default="paragraph", help="what a passage is")
    parser = _with_models(add_command(commands, review))
    parser.add_argument("--out", type=Path, default=Path("review.xlsx"), metavar="FILE", help="default: review.xlsx")
    parser.add_argument("--limit", type=int, default=1000, metavar="N", help="the most rows (default: 1000)")
    parser.add_argument(
        "--check",
        type=int,
        default=20_000,
        metavar="N",
        help="the most pairs to put to the classifier (default: 20000)",
    )


def _with_release(parser: ArgumentParser) -> ArgumentParser:
    parser.add_argument("--release", metavar="NAME", help="such as 2027-01/r1 (default: the current one)")
    return parser


def _with_models(parser: ArgumentParser) -> ArgumentParser:
    parser.add_argument("--no-models", dest="models", action="store_false", help="use the release alone")
    return _with_release(parser)


def export(arguments: Namespace) -> None:
    """Write a release in one of five formats."""
    from anlam.corpus.exports import WRITERS
    from anlam.storage.releases import open_release

    if arguments.format == "parquet" and not arguments.out and sys.stdout.isatty():
        raise AnlamError("Parquet is not text: give --out FILE, or redirect the output")
    corpus, write = open_release(configured(arguments)[1], arguments.release).scan("corpus"), WRITERS[arguments.format]
    with arguments.out.open("wb") if arguments.out else nullcontext(sys.stdout.buffer) as sink:
        write(corpus, sink)


def expand(arguments: Namespace) -> None:
    """Print a query with its synonyms, in Lucene syntax."""
    print(anlam.expand(" ".join(arguments.query), **_options(arguments)))


def standardize(arguments: Namespace) -> None:
    """Print each variant term in a document, with its position and the term to prefer."""
    _print_records(anlam.standardize(_text(arguments.file), **_options(arguments)))


def contradictions(arguments: Namespace) -> None:
    """Print the passages of a document that use both sides of an antonym pair."""
    text = _text(arguments.file)
    _print_records(anlam.contradictions(text, within=arguments.within, **_options(arguments)))


def review(arguments: Namespace) -> None:
    """Write the doubtful pairs to a spreadsheet, for people to decide."""
    from anlam.corpus.review import write_review
    from anlam.settings import load_settings

    if arguments.limit < 1 or arguments.check < 0:
        raise AnlamError("--limit must be 1 or more, and --check 0 or more")
    check = arguments.check if arguments.models else 0
    rows = write_review(
        load_settings(arguments.config), arguments.out, limit=arguments.limit, check=check, name=arguments.release
    )
    print(f"{arguments.out}: {rows:,} pairs to decide. Once it is filled in, list it under inputs.reviews.")


def _options(arguments: Namespace) -> dict[str, Any]:
    return {name: vars(arguments)[name] for name in ("config", "models", "release")}


def _text(path: Path) -> str:
    from anlam.readers.documents import read_document

    return read_document(Path("/dev/stdin") if str(path) == "-" else path, as_typed=True)


def _print_records(records: Iterable[Any]) -> None:
    sys.stdout.write("".join(f"{json.dumps(vars(record), ensure_ascii=False)}\n" for record in records))
