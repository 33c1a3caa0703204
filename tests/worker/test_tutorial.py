"""The tutorial's commands, as written, on real Kafka."""

import os
import re
import subprocess
import sys
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text()


def test_the_tutorial_runs_to_its_end(kafka, tmp_path):
    """Without the starter knowledge, which takes minutes to build, and on the test's own topic."""
    script = "".join(re.findall(r"```sh\n(.+?)```", PAGE, re.DOTALL)).replace(" --starter", "")
    script = script.replace("127.0.0.1:19092", kafka.address).replace(" candidates", f" {kafka.topic}")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    result = subprocess.run(
        ["bash", "-e", "-c", script],
        cwd=tmp_path,
        env={**os.environ, "PATH": path, "COLUMNS": "200", "TAILSIEVE_METRICS_PORT": "0"},
        capture_output=True,
        text=True,
        timeout=600,
        check=False,
    )
    assert result.returncode == 0, result.stderr
    for shown in (" for OBJECT", '"subject":"Initech"', "Bo Chen | admires", "blank_term"):
        assert shown in result.stdout
    assert [each["candidate"]["subject"] for each in kafka.events("accepted")] == ["Eva Novak", "Initech"]
    assert [each["reason"] for each in kafka.events("rejected")] == ["contradicts_known_fact"]
