"""Running the pipeline."""

import getpass
import logging
import re
from argparse import ArgumentTypeError, Namespace

from anlam.errors import AnlamError
from anlam_cli.arguments import Commands, add_command, this_month

log = logging.getLogger("anlam.run")


def register(commands: Commands) -> None:
    parser = add_command(commands, run)
    parser.add_argument("--no-train", action="store_true", help="stop after the release")
    parser.add_argument("--retrain-vectors", action="store_true", help="train FastText anew on the documents")
    parser.add_argument("--recheck", action="store_true", help="run the DAGs even if nothing seems to have changed")
    for command in (parser, preview := add_command(commands, plan)):
        command.add_argument("--month", type=month, default=this_month(), metavar="YYYY-MM", help="default: this month")
        command.add_argument(
            "--ask-again",
            action="append",
            default=[],
            choices=["extraction", "labelling"],
            help="pay again for what another model or prompt answered",
        )
    preview.add_argument("--json", action="store_true")
    add_command(commands, approve)


def month(text: str) -> str:
    from anlam.run import MONTH_PATTERN

    if not re.fullmatch(MONTH_PATTERN, text):
        raise ArgumentTypeError(f"{text!r} is not a month such as 2027-01")
    return text


def run(arguments: Namespace) -> None:
    """Run the DAGs here: build a release, then train on it."""
    from anlam.run import Run
    from anlam.settings import load_settings
    from anlam.storage.releases import month_and_revision, previous_release, published_refs
    from anlam.storage.store import open_store
    from anlam_airflow.embedded import embedded_airflow, run_dag
    from anlam_cli.last_run import LastRun
    from anlam_cli.summary import summary

    settings = load_settings(arguments.config)
    store = open_store(settings)
    parameters = {name: vars(arguments)[name] for name in ("month", "ask_again", "retrain_vectors")}
    # An unusable store or a missing file shows here, seconds before Airflow has started.
    published_refs(store)
    last_run = LastRun(Run(settings, store, arguments.month), parameters | {"no_train": arguments.no_train})
    if not arguments.recheck and last_run.still_stands():
        log.info("Nothing has changed since the last run, so every stage is skipped")
    else:
        with embedded_airflow(settings, arguments.config):
            run_dag("corpus_refresh", parameters)
            current = published_refs(store)[-1]
            if month_and_revision(current)[0] == arguments.month and not arguments.no_train:
                run_dag("model_training", {"release": current})
            last_run.record()
    release = previous_release(store, arguments.month)
    assert release
    print(summary(release, release.ref == published_refs(store)[-1]))


def plan(arguments: Namespace) -> None:
    """Show what the next refresh would ask and cost, spending nothing."""
    from anlam.preview import preview
    from anlam.run import Run
    from anlam.settings import load_settings
    from anlam.storage.store import open_store

    settings = load_settings(arguments.config)
    forecast = preview(Run(settings, open_store(settings), arguments.month, ask_again=tuple(arguments.ask_again)))
    print(forecast.model_dump_json() if arguments.json else forecast)


def approve(arguments: Namespace) -> None:
    """Let through what the last run was stopped for: a plan over the budget, or a corpus that changed much."""
    from anlam import gates
    from anlam.settings import load_settings
    from anlam.storage.journal import latest_journals
    from anlam.storage.output import find_output
    from anlam.storage.store import open_store

    store = open_store(load_settings(arguments.config))
    runs = [steps for journal in latest_journals(store) if (steps := journal.steps(store))]
    steps = max(runs, key=lambda steps: steps[-1].started, default=[])
    held = [(step, output) for step in steps if step.state == "held" and (output := find_output(store, step.ref))]
    if not held:
        raise AnlamError("the last run is not waiting for approval")
    for step, output in held:
        gates.approve(output, getpass.getuser())
        print(f"Approved at {step.task}: {step.reason.splitlines()[0]}")
