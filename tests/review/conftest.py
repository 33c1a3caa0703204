import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager

import pytest


@pytest.fixture
def reviewing(store, tmp_path):
    """Starts the real command on some candidates, and gives its address."""

    @contextmanager
    def start(rows):
        (tmp_path / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        command = [
            sys.executable,
            "-m",
            "tailsieve.worker.cli",
            "review",
            "--snapshot",
            store,
            "--labels",
            "labels.tsv",
            "in.jsonl",
        ]
        with subprocess.Popen(
            command, cwd=tmp_path, stdout=subprocess.PIPE, text=True, env=os.environ | {"COLUMNS": "200"}
        ) as process:
            try:
                yield re.search(r"http\S+", process.stdout.readline())[0]
            finally:
                process.kill()

    return start
