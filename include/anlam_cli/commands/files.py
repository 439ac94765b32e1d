"""Commands that show what the pipeline would read from a user's files."""

import logging
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from pathlib import Path

from anlam.errors import AnlamError
from anlam.knowledge import load_knowledge
from anlam.language import load_language
from anlam.language.rules import RuleLanguage
from anlam.progress import with_progress
from anlam_cli.arguments import Commands, add_command, configured

log = logging.getLogger("anlam")


def register(commands: Commands) -> None:
    parser = add_command(commands, terms)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="a term list, or a folder of them")
    parser.add_argument("--column", help="the header or position of the column with the terms")
    parser.add_argument("--fold", action="store_true", help="fold inflected forms into their entry, as a run does")
    parser = add_command(commands, extract)
    parser.add_argument("files", nargs="+", type=Path, metavar="DOCUMENT", help="a document, or a folder of them")
    parser = add_command(commands, dictionary)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="a dictionary, or a folder of them")
    parser.add_argument("--rejects", action="store_true", help="list each rejected entry, not only their counts")
    parser.add_argument("--relation", choices=("synonym", "antonym", "co-hyponym"), help="of pairs that name none")
    parser.add_argument(
        "--columns",
        type=lambda text: text.split(","),
        metavar="A,B[,C]",
        help="of the headwords, candidates and relations: headers, or positions",
    )


def terms(arguments: Namespace) -> None:
    """Print the distinct terms in term lists, as keys."""
    from anlam.readers.files import list_files
    from anlam.readers.terms import read_terms

    settings = configured(arguments)[0]
    language = load_language(settings.language)
    column = arguments.column or settings.inputs.term_column
    entries = dict.fromkeys(raw for path in list_files(arguments.files) for raw in read_terms(path, language, column))
    keys = list(_keys(entries, language))
    folded = language.fold(set(keys)) if arguments.fold else {}
    _print_distinct((folded.get(key, key) for key in keys), "no entry is a term")


def extract(arguments: Namespace) -> None:
    """Print the terms that offline extraction finds in documents, as keys."""
    from anlam.extraction.terms import extract_terms
    from anlam.readers.files import list_files

    language = load_language(configured(arguments)[0].language)
    found = extract_terms(_readable(list_files(arguments.files), language), language)
    _print_distinct((language.key(each.term) for each in found), "no term is defined, abbreviated or repeated there")


def dictionary(arguments: Namespace) -> None:
    """Print the pairs that pass the dictionary filter, as corpus records."""
    import polars as pl

    from anlam.corpus.dictionary_check import read_checked_dictionary
    from anlam.corpus.dictionary_filter import filter_dictionary
    from anlam.readers.files import list_files
    from anlam.records import RECORD_FIELDS
    from anlam.settings.section import Layout
    from anlam.tables.columns import with_domain

    settings, columns = configured(arguments)[0], arguments.columns or []
    if len(columns) not in (0, 2, 3):
        raise AnlamError("--columns takes two or three, such as 1,3,2: the headwords, candidates and relations")
    language, filtered = load_language(settings.language), []
    stated = Layout(relation=arguments.relation, columns=columns) if arguments.relation or columns else None
    for path in list_files(arguments.files):  # each is filtered on its own, as in a run
        entries = read_checked_dictionary(path, language, stated or settings.inputs.layout_of(path))
        filtered.append(filter_dictionary(entries, language))
        if filtered[-1][0].is_empty():
            log.warning("%s: no pair passes the filter", path)
    pairs, rejects = map(pl.concat, zip(*filtered, strict=True))
    records = with_domain(pairs, load_knowledge(language.code)).with_columns(source=pl.lit("dict"))
    sys.stdout.write(records.select(RECORD_FIELDS).write_ndjson())
    for item, reason in rejects.iter_rows() if arguments.rejects else ():
        log.info("rejected %r: %s", item, reason)
    for reason, count in rejects["reason"].sort().value_counts(sort=True).iter_rows():
        log.info("rejected %s of %s entries: %s", f"{count:,}", f"{len(pairs) + len(rejects):,}", reason)


def _keys(entries: Iterable[str], language: RuleLanguage) -> Iterator[str]:
    for raw in entries:
        if fault := language.fault(key := language.key(raw)):
            log.warning("rejected %r: %s", raw[:80], fault)
        else:
            yield key


def _readable(paths: list[Path], language: RuleLanguage) -> Iterator[str]:
    from anlam.readers.documents import document_parts

    skipped = 0
    for path in with_progress(paths, "Reading documents"):
        try:
            yield from document_parts(path, language)
        except AnlamError as mistake:
            if len(paths) == 1:
                raise
            log.warning("skipped %s", mistake)
            skipped += 1
    if skipped == len(paths):
        raise AnlamError(f"none of the {len(paths)} documents could be read")


def _print_distinct(keys: Iterable[str], if_none: str) -> None:
    if not sys.stdout.write("".join(f"{key}\n" for key in dict.fromkeys(keys))):
        log.warning("found nothing: %s", if_none)
