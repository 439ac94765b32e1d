"""What can be known of the deployment without a Docker engine."""

import json
import lzma
import os
import re
import shutil
import subprocess
from functools import partial

import httpx
import psutil
import pytest

from anlam.settings import load_settings
from tests.stack.compose import REPOSITORY, fresh_secrets, read_services
from tests.stack.services import AIRFLOW


@pytest.fixture(scope="module")
def specs():
    return read_services(fresh_secrets())


def test_nothing_starts_without_its_secrets_and_they_differ_each_time():
    secrets = fresh_secrets()
    assert not set(secrets.values()) & set(fresh_secrets().values())
    for name in secrets:
        with pytest.raises(ValueError, match=f"{name}.*deploy/up.sh"):
            read_services({other: value for other, value in secrets.items() if other != name})


def test_every_port_is_on_loopback(specs):
    assert {port["host_ip"] for spec in specs.values() for port in spec.get("ports", [])} == {"127.0.0.1"}


def test_what_compose_does_not_check_itself(specs):
    assert [name for name, spec in specs.items() if "healthcheck" not in spec] == ["init"]
    stages = re.findall(r"^FROM .* AS (\S+)$", (REPOSITORY / "Dockerfile").read_text(), re.MULTILINE)
    built = {spec["image"]: spec["build"]["target"] for spec in specs.values() if "build" in spec}
    assert set(built.values()) <= set(stages)
    assert set(built) == {spec["image"] for spec in specs.values() if spec["image"].startswith("anlam:")}


def test_seaweedfs_is_reached_through_its_s3_port_alone(specs, services):
    assert (specs["seaweedfs"]["network_mode"], "ports" in specs["seaweedfs"]) == ("none", False)
    listening = (each for each in services.processes["s3"].net_connections() if each.status == psutil.CONN_LISTEN)
    assert [str(each.laddr.port) for each in listening] == [services.ports["8333"]]
    reply = httpx.get(f"http://127.0.0.1:{services.ports['8333']}/anlam?list-type=2", trust_env=False)
    assert reply.status_code == 403


def test_the_gpu_image_can_be_built_for_an_older_driver():
    build = read_services(fresh_secrets() | {"TORCH_GPU_INDEX": "an index"})["gpu-worker"]["build"]
    assert build["args"] == {"TORCH_GPU_INDEX": "an index"}
    assert "ARG TORCH_GPU_INDEX" in (REPOSITORY / "Dockerfile").read_text()


def test_a_database_of_airflow_3_3_is_upgraded_with_its_runs(services):
    """The dump is of the stack of version 0.1, after a run that failed."""
    with services.new_database("earlier") as database:
        dump = lzma.decompress((REPOSITORY / "tests" / "fixtures" / "airflow-3.3.sql.xz").read_bytes())
        database.execute(dump)
        database.execute("RESET search_path")
        services.run_init("earlier")
        version = "SELECT version_num FROM alembic_version"
        assert database.execute(version).fetchall() == services.sql(version)
        failed = database.execute("SELECT task_id FROM task_instance WHERE state = 'failed' AND working_set")
        assert failed.fetchall() == [("inputs",)]


def test_workers_share_only_the_settings(specs):
    mounts = [{mount["source"] for mount in specs[name]["volumes"]} for name in ("worker", "gpu-worker")]
    assert mounts[0] & mounts[1] == {str(REPOSITORY / "deploy" / "settings")}
    assert load_settings(REPOSITORY / "deploy" / "settings" / "anlam.toml").store.startswith("s3://anlam/")


def test_a_gpu_host_runs_the_same_worker_alone(specs):
    remote = read_services(fresh_secrets(), "deploy/gpu-host.yaml")["gpu-worker"]
    assert remote["command"] == [*specs["gpu-worker"]["command"], "--skip-serve-logs"]
    assert "depends_on" not in remote
    assert remote["deploy"]["resources"]["reservations"]["devices"][0]["capabilities"] == ["gpu"]
    named = set(re.findall(r"[/@]([a-z0-9-]+):\d{4}\b", json.dumps(remote["environment"]))) - {"localhost"}
    assert named == {entry.partition("=")[0] for entry in remote["extra_hosts"]}


def test_the_secrets_are_written_once_for_their_owner_alone(tmp_path):
    shutil.copytree(REPOSITORY / "deploy", tmp_path / "deploy")
    (tmp_path / "docker").write_text('#!/bin/sh\necho "docker $*"')
    (tmp_path / "docker").chmod(0o755)
    (tmp_path / ".env").write_text("WORKER_CONCURRENCY=8")

    def up(*arguments):
        path = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
        return subprocess.run([tmp_path / "deploy" / "up.sh", *arguments], env=path, capture_output=True, text=True)

    assert "Copy .env" in up("gpu-host").stderr
    assert "docker compose up --detach" in up().stdout
    written = (tmp_path / ".env").read_text()
    assert "docker compose --profile gpu up" in up("gpu").stdout
    assert (tmp_path / ".env").read_text() == written
    assert set(re.findall(r"^(\w+)=", written, re.MULTILINE)) == {"WORKER_CONCURRENCY", *fresh_secrets()}
    assert (tmp_path / ".env").stat().st_mode & 0o077 == 0


def test_each_service_passes_its_own_health_check(services):
    services.start("serve")
    services.wait_healthy(*AIRFLOW, "serve")
    asked = partial(httpx.get, f"http://127.0.0.1:{services.ports['8090']}/expand?q=kira", trust_env=False)
    assert asked().status_code == 401
    assert asked(headers={"Authorization": f"Bearer {services.secrets['SERVE_TOKEN']}"}).status_code in (200, 503)
    services.kill("serve")


def test_vllm_leaves_training_its_room_on_the_card(specs):
    l40s_gb, training_gb, command = 45, 17, specs["vllm"]["command"]
    assert (1 - float(command[command.index("--gpu-memory-utilization") + 1])) * l40s_gb > training_gb
    assert json.loads(command[-1])["disable_any_whitespace"]
    assert (specs["vllm"]["profiles"], specs["vllm"]["deploy"]) == (["llm"], specs["gpu-worker"]["deploy"])
