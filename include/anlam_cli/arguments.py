"""Declaring commands."""

from argparse import ArgumentParser, Namespace, _SubParsersAction
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from anlam.settings import Settings
    from anlam.storage.base import Store

Commands = _SubParsersAction


def add_command(commands: Commands, handler: Callable[[Namespace], None], *, config: bool = True) -> ArgumentParser:
    """A command takes its name and its help from its handler."""
    parser = commands.add_parser(handler.__name__, help=handler.__doc__, description=handler.__doc__)
    parser.set_defaults(handler=handler)
    if config:
        parser.add_argument("--config", type=Path, metavar="F", help="the settings file (default: $ANLAM_CONFIG)")
    return parser


def configured(arguments: Namespace) -> tuple["Settings", "Store"]:
    from anlam.settings import load_settings
    from anlam.storage.store import open_store

    settings = load_settings(arguments.config)
    return settings, open_store(settings)


def this_month() -> str:
    return f"{datetime.now(UTC):%Y-%m}"
