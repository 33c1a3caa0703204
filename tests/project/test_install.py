"""A wheel and a git URL, each installed into a new environment outside the checkout, work."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PACKAGES = ("schemas", "knowledge", "worker")
UV = (sys.executable, "-m", "uv")


def run(*command, cwd, **variables):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "TAILSIEVE_", "GIT_"))}
    result = subprocess.run(
        command, cwd=cwd, env=inherited | variables, capture_output=True, text=True, timeout=1200, check=False
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def outside(tmp_path_factory):
    return tmp_path_factory.mktemp("outside")


@pytest.fixture(scope="module")
def repository(outside):
    """The work tree as a repository of its own, so that uncommitted changes are tested too."""
    copy = outside / "repository"
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split(
        "\0"
    ):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")
    for step in ("init",), ("add", "."), (*identity, "commit", "-m", "Work tree"):
        run("git", *step, cwd=copy)
    return copy


@pytest.fixture(scope="module")
def wheel(repository, outside):
    """Built by way of the source distribution, which checks that too."""
    run(*UV, "build", "--python", sys.executable, "--out-dir", outside / "dist", cwd=repository)
    (path,) = (outside / "dist").glob("*.whl")
    return path


def test_the_wheel_holds_every_file_of_the_packages_and_no_other(wheel, repository):
    sources = run("git", "ls-files", *PACKAGES, cwd=repository).splitlines()
    with zipfile.ZipFile(wheel) as archive:
        shipped = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert shipped == {f"tailsieve/{name}" for name in sources}


def installed(requirement, environment, repository):
    run(*UV, "venv", "--python", sys.executable, environment, cwd=environment.parent)
    install = ("pip", "install", "--python", environment, "--constraint", repository / "constraints.txt")
    run(*UV, *install, requirement, cwd=environment.parent)
    return environment / "bin" / "tailsieve"


def test_a_fresh_install_runs_the_demo(wheel, repository, outside, install_cache):
    command = installed(f"tailsieve[starter] @ {wheel.as_uri()}", outside / "wheel", repository)
    first, output = (
        run(command, "demo", cwd=outside, XDG_CACHE_HOME=str(install_cache), COLUMNS="120") for _ in range(2)
    )
    assert "Building the starter knowledge" in first and "Building the starter knowledge" not in output
    for fact in "Rhodesia isA country", "kestrel isA animal", "Ada Quill CEO_OF Zentrix":
        assert re.search(f"^{fact} +accept", output, re.MULTILINE), output
    for fact in "Wealthy isA country", "Paris isA animal", "animal isA dog":
        assert re.search(f"^{fact} +reject", output, re.MULTILINE), output
    assert "2 dead-lettered" in output


def test_a_git_url_installs_a_worker_that_needs_no_extra(repository, outside, store):
    command = installed(f"tailsieve @ git+{repository.as_uri()}", outside / "git", repository)
    run(command, "snapshots", "verify", store, cwd=outside)
    modules = ("service.job", "replay.backfill", "review.server", "export.import_files", "cli.warming")
    run(
        command.with_name("python"),
        "-c",
        "import " + ", ".join(f"tailsieve.worker.{name}" for name in modules),
        cwd=outside,
    )
