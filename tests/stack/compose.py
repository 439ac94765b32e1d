"""The compose file as Compose itself reads it."""

import json
import subprocess
from pathlib import Path

REPOSITORY = Path(__file__).parents[2]
TOOLS = REPOSITORY / "build" / "stack-tools" / "bin"


def fresh_secrets():
    lines = subprocess.run([REPOSITORY / "deploy" / "secrets.sh"], capture_output=True, text=True, check=True).stdout
    return dict(line.split("=", 1) for line in lines.splitlines())


def read_services(variables, *overrides):
    files = [f"--file={REPOSITORY / name}" for name in ("docker-compose.yaml", *overrides)]
    command = [TOOLS / "docker-compose", *files, "--env-file=/dev/null", "--profile=*", "config", "--format=json"]
    reply = subprocess.run(command, env=variables, capture_output=True, text=True)
    if reply.returncode:
        raise ValueError(reply.stderr)
    return json.loads(reply.stdout.replace("$$", "$"))["services"]
