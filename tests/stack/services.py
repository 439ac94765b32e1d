"""The compose file's services as processes on loopback. Each has folders of its own, as it would in a container."""

import os
import random
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg

from tests.stack.compose import REPOSITORY, TOOLS, fresh_secrets, read_services

PATIENCE = 600
SERVERS = ("postgres", "redis", "seaweedfs", "s3")
AIRFLOW = ("api-server", "scheduler", "dag-processor", "triggerer", "worker")
VARIABLES = {"WORKER_CONCURRENCY": "3", "ANLAM_LATE_AFTER_HOURS": "5"}
HURRY = {
    "AIRFLOW__CORE__DEFAULT_TASK_RETRY_DELAY": "1",
    "AIRFLOW__SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME": "0.4",
    "AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT_DETECTION_INTERVAL": "2",
    "AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL": "3600",
    "AIRFLOW__FAB__AUTH_RATE_LIMITED": "false",
    "PYTHONPATH": str(Path(__file__).with_name("hurry")),
    # On a busy machine, slow is not dead.
    "AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT": "300",
    "AIRFLOW__DAG_PROCESSOR__DAG_FILE_PROCESSOR_TIMEOUT": "300",
    "AIRFLOW__CELERY__OPERATION_TIMEOUT": "60",
    "AIRFLOW__WORKERS__EXECUTION_API_TIMEOUT": "60",
}
OFFLINE = {"AWS_EC2_METADATA_DISABLED": "true", "NO_GCE_CHECK": "true", "HF_HUB_OFFLINE": "1"}


def free_ports():
    """Below the range that outgoing connections take, so that a port stays free while its server restarts."""
    for port in random.SystemRandom().sample(range(20_000, 32_000), 1000):
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port))
            probe.close()
            yield str(port)


def tail(log):
    return "\n".join(line[:400] for line in log.read_text(errors="replace").splitlines()[-25:])


class Services:
    def __init__(self, folder):
        self.folder, self.processes = folder, {}
        self.secrets = fresh_secrets()
        self.specs = read_services(self.secrets | VARIABLES)
        ports = free_ports()
        self.ports = {port: next(ports) for port in ("5432", "6379", "8333", "8334", "8080", "8090")}
        inner = ("master.port", "volume.port", "filer.port")
        self.weed_ports = [f"-{flag}={next(ports)}" for flag in (*inner, *(f"{f}.grpc" for f in (*inner, "s3.port")))]
        self.url = f"http://127.0.0.1:{self.ports['8080']}"
        (folder / "logs").mkdir()

    def up(self):
        self._create_database()
        self.start(*SERVERS)
        self.wait_healthy(*SERVERS)
        self.database = self.new_database("airflow")
        self.run_init()
        self.start(*AIRFLOW)
        self.wait_healthy("api-server")

    def new_database(self, name):
        with self._connect("postgres") as first:
            first.execute(f"CREATE DATABASE {name}")
        return self._connect(name)

    def start(self, *names):
        for name in names:
            shutil.rmtree(self.folder / name / "run", ignore_errors=True)  # a tmpfs
            with self.log_of(name).open("ab") as log:
                options = self._options(name) | (_not_root() if name == "postgres" else {})
                self.processes[name] = psutil.Popen(self._command(name), stdout=log, stderr=log, **options)

    def stop(self, name, how=signal.SIGTERM):
        """As `docker stop` does."""
        process = self.processes.pop(name)
        family = process.children(recursive=True)
        process.send_signal(how)
        psutil.wait_procs([process], timeout=60)
        _kill([process, *family])

    def kill(self, *names):
        for process in [self.processes.pop(name) for name in names]:
            with suppress(psutil.NoSuchProcess):
                process.suspend()  # or it would replace its children
                _kill([process, *process.children(recursive=True)])

    def down(self):
        self.kill(*(set(self.processes) - {"postgres"}))
        if self.processes:
            self.stop("postgres", signal.SIGINT)  # killed, it would leave its shared memory behind

    def run_init(self, database="airflow"):
        """As `docker compose run init` does."""
        options, address = self._options("init"), "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN"
        options["env"][address] = options["env"][address].removesuffix("airflow") + database
        with self.log_of("init").open("ab") as log:
            status = subprocess.run(self._command("init"), stdout=log, stderr=log, timeout=PATIENCE, **options)
        assert status.returncode == 0, f"init failed:\n{tail(self.log_of('init'))}"

    def is_healthy(self, name):
        _, check = self.specs[name]["healthcheck"]["test"]
        command = self._localised(name, check)
        return subprocess.run(command, shell=True, capture_output=True, **self._options(name)).returncode == 0

    def wait_healthy(self, *names):
        for name in names:
            self.wait_for(f"{name} to be healthy", lambda name=name: self.is_healthy(name))

    def wait_for(self, what, condition):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            for name, process in list(self.processes.items()):
                assert process.poll() is None or name not in self.processes, f"{name} died:\n{tail(self.log_of(name))}"
            assert time.monotonic() < deadline, f"waited in vain for {what}"
            time.sleep(0.5)
        return result

    def sql(self, query, *parameters):
        cursor = self.database.execute(query, parameters or None)
        return cursor.fetchall() if cursor.description else []

    def _connect(self, database):
        login = {"user": "airflow", "password": self.secrets["POSTGRES_PASSWORD"], "dbname": database}
        return psycopg.connect(host="127.0.0.1", port=self.ports["5432"], autocommit=True, **login)

    def log_of(self, name):
        return self.folder / "logs" / f"{name}.log"

    def environment(self, name):
        """Nothing is inherited: this machine's own cloud or Airflow settings must not apply."""
        home = self.folder / name
        path = os.pathsep.join(map(str, [Path(sys.executable).parent, TOOLS, _postgres_programs(), os.environ["PATH"]]))
        own = {"PATH": path, "HOME": str(home), "AIRFLOW_HOME": str(home), "HOSTNAME": name, "LANG": "C.UTF-8"}
        given = {key: self._localised(name, value) for key, value in self.specs[name].get("environment", {}).items()}
        return own | {"PYTHONUNBUFFERED": "1"} | OFFLINE | given | HURRY

    def _options(self, name):
        for part in ("data", "run"):
            (self.folder / name / part).mkdir(parents=True, exist_ok=True)
        return {"env": self.environment(name), "cwd": self.folder / name, "stdin": subprocess.DEVNULL}

    def _command(self, name):
        command = [self._localised(name, word) for word in self.specs[name]["command"] or []]
        if name == "postgres":
            return ["postgres", "-D", "data", "-h", "127.0.0.1", "-p", self.ports["5432"], "-k", "", "-F"]
        if name == "redis":
            return [*command, "--bind", "127.0.0.1"]
        if name == "seaweedfs":
            return ["weed", *command, *self.weed_ports]
        if name == "s3":
            return ["socat", *command]
        if name.endswith("worker"):
            command += ["--celery-hostname", name]
        # Airflow's log servers cannot be held to loopback.
        return [*command, "--skip-serve-logs"] if name.endswith(("worker", "scheduler", "triggerer")) else command

    def _localised(self, name, text):
        places = {
            "/etc/anlam": self.folder / "project",
            "/opt/airflow/dags": REPOSITORY / "dags",
            "/opt/deploy": REPOSITORY / "deploy",
            "/var/cache/anlam": self.folder / name / "cache",
            "/run/anlam": self.folder / name / "run",
            "/seaweedfs": self.folder / "seaweedfs" / "data",
            "/data": self.folder / name / "data",
        }
        text = re.sub(r"\b(postgres|redis|s3|api-server|localhost)(?=:\d)|0\.0\.0\.0", "127.0.0.1", text)
        text = re.sub(rf"\b({'|'.join(self.ports)})\b", lambda port: self.ports[port[0]], text)
        return re.sub("|".join(places), lambda place: str(places[place[0]]), text)

    def _create_database(self):
        options = self._options("postgres") | _not_root()
        self.folder.chmod(0o711)
        (options["cwd"] / "password").write_text(self.secrets["POSTGRES_PASSWORD"])
        if "user" in options:
            shutil.chown(options["cwd"] / "data", options["user"])
        command = ["initdb", "-D", "data", "-U", "airflow", "-A", "scram-sha-256", "--pwfile=password", "--no-sync"]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True, **options)


def _postgres_programs():
    return max(Path("/usr/lib/postgresql").glob("*/bin/initdb")).parent


def _not_root():
    return {"user": "postgres"} if os.geteuid() == 0 else {}


def _kill(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
