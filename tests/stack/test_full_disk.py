import subprocess

import pytest

from tests.fakes.project import Project

IN_A_NAMESPACE = ["unshare", "--map-root-user", "--mount", "sh", "-c"]


@pytest.mark.parametrize("kilobytes", [1000, 3600])
def test_a_full_disk_is_one_line(tmp_path, kilobytes):
    """Before Airflow has its database, and in the middle of a run."""
    project, mount = Project(tmp_path), f"mkdir -p store && mount -t tmpfs -o size={kilobytes}k tmpfs store"
    if subprocess.run([*IN_A_NAMESPACE, mount], cwd=tmp_path).returncode:
        pytest.skip("this user may not mount a small disk")
    command = [*IN_A_NAMESPACE, f'{mount} && "$@"', "sh", *project.command("run", "--no-train")]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (ended.returncode, "Traceback" in ended.stderr) == (1, False)
    assert "No space left on device" in ended.stderr
