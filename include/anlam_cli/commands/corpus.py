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

# Those of anlam.corpus.exports and anlam.records, named again so that --help need not import polars or pydantic.
FORMATS = ("jsonl", "sentence-pairs", "contrastive", "solr", "skos", "wn-lmf", "parquet")
FILTERS = {
    "source": ("llm", "dict", "offline", "review"),
    "domain": ("legal", "financial", "technical", "administrative", "general"),
    "relation": ("synonym", "antonym", "co-hyponym", "alias"),
}
TRUSTS = ("low", "medium", "high")


def register(commands: Commands) -> None:
    parser = _with_release(add_command(commands, export))
    parser.add_argument("--format", choices=FORMATS, default="jsonl", help="default: jsonl")
    parser.add_argument("--out", type=Path, metavar="FILE", help="write here, not to standard output")
    for name, values in FILTERS.items():
        parser.add_argument(
            f"--{name}", action="append", default=[], choices=values, help="keep only these; repeatable"
        )
    parser.add_argument("--trust", choices=TRUSTS, help="the least (default: medium for solr, and low for the rest)")
    parser.add_argument(
        "--no-wordnet", dest="wordnet", action="store_false", help="leave out the pairs under its licence"
    )
    _with_models(add_command(commands, expand)).add_argument("query", nargs="+", metavar="QUERY")
    _with_models(add_command(commands, standardize)).add_argument("file", type=Path, metavar="FILE")
    parser = _with_models(add_command(commands, contradictions))
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument(
        "--within",
        choices=("paragraph", "document"),
        default="document",
        help="how far apart two statements may be (default: document)",
    )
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
    parser.add_argument("--sample", type=int, metavar="N", help="draw N pairs at random instead, to measure precision")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="of the sample (default: 0)")
    add_command(commands, precision).add_argument("file", type=Path, metavar="FILE")


def _with_release(parser: ArgumentParser) -> ArgumentParser:
    parser.add_argument("--release", metavar="NAME", help="such as 2027-01/r1 (default: the current one)")
    return parser


def _with_models(parser: ArgumentParser) -> ArgumentParser:
    parser.add_argument("--no-models", dest="models", action="store_false", help="use the release alone")
    return _with_release(parser)


def export(arguments: Namespace) -> None:
    """Write a release in another tool's format."""
    from anlam.corpus.exports import WRITERS, Selection
    from anlam.storage.releases import open_release, release_language

    if arguments.format == "parquet" and not arguments.out and sys.stdout.isatty():
        raise AnlamError("Parquet is not text: give --out FILE, or redirect the output")
    settings, store = configured(arguments)
    release, filters = (
        open_release(store, arguments.release),
        (vars(arguments)[name] for name in (*FILTERS, "trust", "wordnet")),
    )
    selection = Selection(release, release_language(release) or settings.language, *filters)
    with arguments.out.open("wb") if arguments.out else nullcontext(sys.stdout.buffer) as sink:
        WRITERS[arguments.format](selection, sink)


def expand(arguments: Namespace) -> None:
    """Print a query with the wording that the documents use, in Lucene syntax."""
    print(anlam.expand(" ".join(arguments.query), **_options(arguments)))


def standardize(arguments: Namespace) -> None:
    """Print each dated term in a document, with its position and the term in force."""
    _print_records(anlam.standardize(_text(arguments), **_options(arguments)))


def contradictions(arguments: Namespace) -> None:
    """Print the statements of a document that say opposite things of one subject."""
    text = _text(arguments)
    _print_records(anlam.contradictions(text, within=arguments.within, **_options(arguments)))


def review(arguments: Namespace) -> None:
    """Write the doubtful pairs to a spreadsheet, for people to decide."""
    from anlam.corpus.review import write_review, write_sample
    from anlam.settings import load_settings

    if arguments.limit < 1 or arguments.check < 0 or (arguments.sample is not None and arguments.sample < 1):
        raise AnlamError("--limit and --sample must be 1 or more, and --check 0 or more")
    settings, out, name = load_settings(arguments.config), arguments.out, arguments.release
    if arguments.sample:
        rows = write_sample(settings, out, size=arguments.sample, seed=arguments.seed, name=name)
        print(f"{out}: {rows:,} pairs drawn at random. Once it is filled in, give it to `anlam precision`.")
    else:
        rows = write_review(settings, out, limit=arguments.limit, check=arguments.check * arguments.models, name=name)
        print(f"{out}: {rows:,} pairs to decide. Once it is filled in, list it under inputs.reviews.")


def precision(arguments: Namespace) -> None:
    """Print the precision, with its interval, that a filled-in `review --sample` sheet gives."""
    from anlam.corpus.precision import precisions
    from anlam.language import load_language
    from anlam.settings import load_settings

    print(*precisions(arguments.file, load_language(load_settings(arguments.config).language)), sep="\n")


def _options(arguments: Namespace) -> dict[str, Any]:
    return {name: vars(arguments)[name] for name in ("config", "models", "release")}


def _text(arguments: Namespace) -> str:
    from anlam.applications.current import open_thesaurus
    from anlam.readers.documents import read_document

    path = Path("/dev/stdin") if str(arguments.file) == "-" else arguments.file
    return read_document(path, open_thesaurus(arguments.config, arguments.release).language, as_typed=True)


def _print_records(records: Iterable[Any]) -> None:
    sys.stdout.write("".join(f"{json.dumps(vars(record), ensure_ascii=False)}\n" for record in records))
