"""Declaring commands."""

from argparse import ArgumentParser, Namespace, _SubParsersAction
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

Commands = _SubParsersAction


def add_command(commands: Commands, handler: Callable[[Namespace], None], *, config: bool = True) -> ArgumentParser:
    """A command takes its name and its help from its handler."""
    parser = commands.add_parser(handler.__name__, help=handler.__doc__, description=handler.__doc__)
    parser.set_defaults(handler=handler)
    if config:
        parser.add_argument("--config", type=Path, metavar="F", help="the settings file (default: $ANLAM_CONFIG)")
    return parser


def this_month() -> str:
    return f"{datetime.now(UTC):%Y-%m}"
