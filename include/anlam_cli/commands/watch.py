"""Seeing what has run."""

import sys
from argparse import Namespace

from anlam_cli.arguments import Commands, add_command, configured
from anlam_cli.commands.build import month


def register(commands: Commands) -> None:
    parser = add_command(commands, status)
    parser.add_argument("--month", type=month, metavar="YYYY-MM", help="default: the one last worked on")
    parser.add_argument("--json", action="store_true")
    add_command(commands, ui).add_argument("--port", type=int, default=8080, metavar="N", help="default: 8080")


def status(arguments: Namespace) -> None:
    """Show the months, and the stages, shards, gates and spend of one."""
    from anlam.report.status import read_status
    from anlam.report.text import status_text

    found = read_status(*configured(arguments), arguments.month)
    print(found.model_dump_json() if arguments.json else status_text(found))


def ui(arguments: Namespace) -> None:
    """Show the runs of `anlam run` in a local Airflow, which starts nothing and spends nothing."""
    from anlam.settings import load_settings
    from anlam_airflow.ui.local import Login, serve

    terminal = sys.stdout  # Airflow's chatter will take its place

    def announce(login: Login) -> None:
        lines = (f"{name.capitalize():<10}{value}" for name, value in login._asdict().items())
        print(*lines, "Ctrl-C stops it.", sep="\n", file=terminal, flush=True)

    serve(load_settings(arguments.config), arguments.config, arguments.port, announce)
