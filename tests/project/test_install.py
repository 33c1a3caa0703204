"""A wheel and a git URL, each installed into a new environment outside the checkout, run the demo."""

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


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_a_fresh_install_runs_the_demo(origin, wheel, repository, outside, install_cache):
    url = wheel.as_uri() if origin == "wheel" else f"git+{repository.as_uri()}"
    environment, cache = outside / origin, install_cache
    run(*UV, "venv", "--python", sys.executable, environment, cwd=outside)
    install = ("pip", "install", "--python", environment, "--constraint", repository / "constraints.txt")
    run(*UV, *install, f"tailsieve[starter] @ {url}", cwd=outside)

    # The two installs share a cache: the first builds the starter snapshot, and the second must find it.
    built_before = cache.exists()
    output = run(
        environment / "bin" / "tailsieve", "demo", cwd=outside, XDG_CACHE_HOME=str(cache), COLUMNS="120"
    )
    assert ("Building the starter knowledge" in output) is not built_before
    for fact in "Rhodesia isA country", "kestrel isA animal", "Ada Quill CEO_OF Zentrix":
        assert re.search(f"^{fact} +accept", output, re.MULTILINE), output
    for fact in "Wealthy isA country", "Paris isA animal", "animal isA dog":
        assert re.search(f"^{fact} +reject", output, re.MULTILINE), output
    assert "2 dead-lettered" in output
