"""Writing the settings, and checking them."""

import json
import re
from argparse import Namespace
from importlib.resources import files
from os.path import relpath
from pathlib import Path

from anlam.errors import AnlamError
from anlam_cli.arguments import Commands, add_command, this_month

INPUTS = ("terms", "documents", "dictionaries")


def register(commands: Commands) -> None:
    parser = add_command(commands, init, config=False)
    parser.add_argument("file", nargs="?", type=Path, default=Path("anlam.toml"), help="default: anlam.toml")
    for role in INPUTS:
        parser.add_argument(f"--{role}", nargs="+", metavar="PATH", help="files, folders or s3:// prefixes")
    parser = add_command(commands, doctor)
    parser.add_argument("--live", action="store_true", help="also run a three-row batch job, for under a cent")


def init(arguments: Namespace) -> None:
    """Write a commented settings file for your own inputs."""
    text, file = (files("anlam.settings") / "template.toml").read_text(encoding="utf-8"), arguments.file
    for role in INPUTS:
        if paths := vars(arguments)[role]:
            locations = [path if ":" in path else relpath(path, file.parent) for path in paths]
            line = f"{role} = {json.dumps(locations, ensure_ascii=False)}"
            text = re.sub(rf"(?m)^#?{role} = .*$", line.replace("\\", r"\\"), text)
    if file.exists():
        raise AnlamError(f"{file} exists already: name another file")
    file.write_text(text, encoding="utf-8")
    print(f"Wrote {file}. Look it over, then: anlam run --config {file}")


def doctor(arguments: Namespace) -> None:
    """Check the settings, the inputs, the store and the way to Vertex AI."""
    from anlam.doctor import examine
    from anlam.run import Run
    from anlam.settings import load_settings
    from anlam.storage.store import open_store

    settings, failed = load_settings(arguments.config), []
    print("ok      settings: all are known and in range")
    for finding in examine(Run(settings, open_store(settings), this_month()), arguments.live):
        print(f"{'ok' if finding.ok else 'FAILED':<7} {finding.subject}: {finding.detail}", flush=True)
        failed += [] if finding.ok else [finding.subject]
    if failed:
        raise AnlamError(f"not ready: see {', '.join(failed)} above")
