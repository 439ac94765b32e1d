"""Listing, comparing, rolling back and pruning what a store holds."""

import getpass
import sys
from argparse import Namespace

from anlam.errors import AnlamError
from anlam_cli.arguments import Commands, add_command, configured


def register(commands: Commands) -> None:
    add_command(commands, releases).add_argument("--json", action="store_true")
    parser = add_command(commands, diff)
    parser.add_argument("old", metavar="A", help="a release, such as 2027-01/r1; or a model, such as embedder/v1")
    parser.add_argument("new", metavar="B", help="another")
    parser.add_argument("--json", action="store_true", help="a JSON line for each change")
    add_command(commands, rollback).add_argument(
        "name", nargs="?", metavar="RELEASE", help="a release or a model; `embedder` or `classifier` for the one before"
    )
    parser = add_command(commands, prune)
    parser.add_argument(
        "--keep", type=int, default=3, metavar="N", help="releases, and models of each kind (default: 3)"
    )
    parser.add_argument("--yes", action="store_true", help="delete; without it, only show")


def releases(arguments: Namespace) -> None:
    """List the releases, the models and the rollbacks."""
    from anlam.report.catalog import read_catalog
    from anlam.report.text import catalog_text

    catalog = read_catalog(configured(arguments)[1])
    print(catalog.model_dump_json() if arguments.json else catalog_text(catalog))


def diff(arguments: Namespace) -> None:
    """Show what changed between two releases, the gravest first; or two models' scores side by side."""
    from anlam.report import comparison

    store, names = configured(arguments)[1], (arguments.old, arguments.new)
    sys.stdout.writelines(comparison.compare(store, *names, as_json=arguments.json))


def rollback(arguments: Namespace) -> None:
    """Make the release before the current one, or the release or model named, the current one."""
    from anlam.maintenance.rollback import roll_back

    print(*roll_back(configured(arguments)[1], arguments.name, getpass.getuser()), sep="\n")


def prune(arguments: Namespace) -> None:
    """Show what no kept release, kept model or open run needs; with --yes, delete it. Paid answers always stay."""
    from anlam.maintenance import pruning
    from anlam.report.figures import size
    from anlam.storage.releases import release_name

    if arguments.keep < 1:
        raise AnlamError("--keep must be 1 or more")
    settings, store = configured(arguments)
    found = (
        pruning.prune(store, arguments.keep, getpass.getuser())
        if arguments.yes
        else pruning.plan_pruning(store, arguments.keep)
    )
    names = {"releases": map(release_name, found.releases), "models": found.models}
    for area, bytes_ in found.bytes_by_area.items():
        if bytes_:
            print(f"{area:<12}{size(bytes_):>10}  {', '.join(names.get(area, ()))}".rstrip())
    total, kept = size(sum(found.folders.values())), size(found.kept_bytes)
    if not found.folders:
        print(f"Nothing can be deleted. The store holds {kept}.")
    elif arguments.yes:
        print(f"Deleted {total}. The store now holds {kept}.")
    else:
        command = settings.command("prune", "--keep", str(arguments.keep), "--yes")
        print(f"{total} can be deleted, leaving {kept}: {command}")
