"""Running the pipeline."""

import getpass
import logging
import re
from argparse import ArgumentTypeError, Namespace
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from anlam.errors import AnlamError
from anlam_cli.arguments import Commands, add_command, configured, this_month

if TYPE_CHECKING:
    from anlam.storage.output import Output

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
            choices=["extraction", "labelling", "checking", "failed"],
            help="pay again for what another model or prompt answered; or only for answers that failed",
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
    from anlam.corpus.identity import check_store
    from anlam.run import Run, check_month
    from anlam.storage.releases import read_pointer
    from anlam_airflow.embedded import embedded_airflow, run_dag
    from anlam_cli.last_run import LastRun
    from anlam_cli.summary import naming_open_jobs, release_of, summary

    settings, store = configured(arguments)
    parameters = {name: vars(arguments)[name] for name in ("month", "ask_again", "retrain_vectors")}
    # A wrong month or store, or a missing file, shows here, seconds before Airflow has started.
    check_month(arguments.month, datetime.now(UTC))
    check_store(store, settings)
    last_run = LastRun(Run(settings, store, arguments.month), parameters | {"no_train": arguments.no_train})
    if not (arguments.recheck or arguments.retrain_vectors) and last_run.still_stands():
        log.info("Nothing has changed since the last run, so every stage is skipped")
    else:
        with naming_open_jobs(store), embedded_airflow(settings, arguments.config):
            run_dag("corpus_refresh", parameters)
            if (release := release_of(store, arguments.month)).ref == read_pointer(store).current:
                _index(release, settings.language)
                if not arguments.no_train:
                    run_dag("model_training", {"release": release.ref})
            last_run.record()
    print(summary(settings, release_of(store, arguments.month)))


def _index(release: "Output", language: str) -> None:
    """So that the first query on this machine need not."""
    from anlam.applications.thesaurus import Thesaurus

    list(Thesaurus(release, language).lookups())


def plan(arguments: Namespace) -> None:
    """Show what the next refresh would ask and cost, spending nothing."""
    from anlam.maintenance.preview import preview
    from anlam.run import Run, check_month

    check_month(arguments.month, datetime.now(UTC))
    forecast = preview(Run(*configured(arguments), arguments.month, ask_again=tuple(arguments.ask_again)))
    print(forecast.model_dump_json() if arguments.json else forecast)


def approve(arguments: Namespace) -> None:
    """Let through what the last run was stopped for: a plan's cost, or a corpus that changed much."""
    from anlam import gates
    from anlam.report.approvals import approval_note
    from anlam.storage.journal import latest_journals
    from anlam.storage.output import find_output

    settings, store = configured(arguments)
    runs = [(journal, steps) for journal in latest_journals(store) if (steps := journal.steps(store))]
    journal, steps = max(runs, key=lambda run: run[1][-1].started, default=(None, []))
    held = [(step, output) for step in steps if step.state == "held" and (output := find_output(store, step.ref))]
    if not journal or not held:
        raise AnlamError("the last run is not waiting for approval")
    for step, output in held:
        note = approval_note(gates.approve(output, getpass.getuser()))
        journal.record(store, step.model_copy(update={"reason": note}))
        print(f"{step.task}: {note}")
    print(f"To go on: {settings.command('run', '--month', journal.month)}")
