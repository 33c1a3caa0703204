"""The last release, to run beside today's code."""

import io
import os
import subprocess
import tarfile
from pathlib import Path

RELEASE = "fc380d6"


def released(folder: Path) -> dict[str, str]:
    """The environment in which Python imports the release."""
    archive = ["git", "archive", "--prefix=tailsieve/", RELEASE, "schemas", "knowledge", "worker"]
    source = subprocess.run(archive, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(source)) as tar:
        tar.extractall(folder / "release", filter="data")
    return os.environ | {"PYTHONPATH": str(folder / "release"), "PYTHONSAFEPATH": "1"}
