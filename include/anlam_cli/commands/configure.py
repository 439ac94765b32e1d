"""Writing the settings, and checking them."""

import getpass
import json
import re
import shlex
from argparse import Namespace
from importlib.resources import files
from os.path import relpath
from pathlib import Path

from anlam.errors import AnlamError
from anlam_cli.arguments import Commands, add_command, configured, this_month

INPUTS = ("terms", "documents", "dictionaries")


def register(commands: Commands) -> None:
    parser = add_command(commands, init, config=False)
    parser.add_argument("file", nargs="?", type=Path, default=Path("anlam.toml"), help="default: anlam.toml")
    for role in INPUTS:
        parser.add_argument(f"--{role}", nargs="+", metavar="PATH", help="files, folders or s3:// prefixes")
    parser = add_command(commands, doctor)
    parser.add_argument("--live", action="store_true", help="also give the model one small request of each task")
    parser.add_argument(
        "--verify", action="store_true", help="check every stored file, not only answers and the current release"
    )
    parser.add_argument("--repair", action="store_true", help="fetch damaged answers from the staging bucket again")
    parser.add_argument("--write-off", type=int, metavar="JOB", help="give a damaged job up, to be paid for again")


def init(arguments: Namespace) -> None:
    """Write a commented settings file for your own inputs."""
    from anlam.settings.section import LEGAL

    text, file = (files("anlam.settings") / "template.toml").read_text(encoding="utf-8"), arguments.file
    for role in INPUTS:
        if paths := vars(arguments)[role]:
            locations = [path if ":" in path else relpath(path, file.parent) for path in paths]
            locations = list(dict.fromkeys([LEGAL, *locations])) if role == "dictionaries" else locations
            line = f"{role} = {json.dumps(locations, ensure_ascii=False)}"
            text = re.sub(rf"(?m)^#?{role} = .*$", line.replace("\\", r"\\"), text)
    text = text.replace('"anlam-store"', json.dumps(_store_for(file), ensure_ascii=False))
    if file.exists():
        raise AnlamError(f"{file} exists already: name another file")
    file.write_text(text, encoding="utf-8")
    print(f"Wrote {file}. Look it over, then: anlam run --config {shlex.quote(str(file))}")


def _store_for(file: Path) -> str:
    """One of its own. But a script that writes anlam.toml anew must find the answers that it has paid for."""
    from anlam.corpus.identity import has_own_releases
    from anlam.llm.ledger import first_intents
    from anlam.storage.store import store_at

    usual = store_at(str(file.with_name("store")))
    is_in_use = file.stem == "anlam" and (has_own_releases(usual) or any(first_intents(usual)))
    return "store" if is_in_use else f"{file.stem}-store"


def doctor(arguments: Namespace) -> None:
    """Check the settings, the inputs, the stored data and the way to the LLM."""
    from anlam.maintenance.doctor import examine
    from anlam.maintenance.verification import refetch_rows, write_off
    from anlam.run import Run

    run, failed = Run(*configured(arguments), this_month()), []
    print("ok      settings: all are known and in range")
    for job in refetch_rows(run) if arguments.repair else ():
        print(f"ok      repair: the answers of job {job.number} are whole again")
    if arguments.write_off is not None:
        write_off(run.store, arguments.write_off, getpass.getuser())
        print(f"ok      write-off: the next run asks again what job {arguments.write_off} asked")
    for finding in examine(run, arguments.live, arguments.verify):
        print(f"{'ok' if finding.ok else 'FAILED':<7} {finding.subject}: {finding.detail}", flush=True)
        failed += [] if finding.ok else [finding.subject]
    if failed:
        raise AnlamError(f"not ready: see {', '.join(dict.fromkeys(failed))} above")
