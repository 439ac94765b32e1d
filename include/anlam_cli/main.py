"""The entry point: results go to standard output; progress and mistakes go to standard error."""

import logging
import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import import_module
from pkgutil import iter_modules

from anlam.errors import AnlamError, is_disk_full
from anlam_cli import commands

DISK_FULL = "No space left on device. Free some, perhaps with `anlam prune`, and run again: no finished work is lost"


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(prog="anlam", description="Builds and uses a corpus of synonyms, antonyms and co-hyponyms.")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in iter_modules(commands.__path__):
        import_module(f"{commands.__name__}.{module.name}").register(subparsers)
    return parser


def show_progress() -> None:
    logging.raiseExceptions = False  # on a full disk, each line of Airflow's log would print a traceback
    logger = logging.getLogger("anlam")
    logger.handlers = [logging.StreamHandler(sys.stderr)]
    logger.setLevel(logging.INFO)
    logger.propagate = False


def main(argv: Sequence[str] | None = None) -> int:
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    arguments = build_parser().parse_args(argv)
    show_progress()
    try:
        arguments.handler(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # `anlam export | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        if not (isinstance(error, AnlamError | OSError) or is_disk_full(error)):
            raise
        print(f"anlam: {DISK_FULL if is_disk_full(error) else error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
