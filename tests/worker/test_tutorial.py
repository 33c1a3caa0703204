"""The tutorial's commands, as written, on real Kafka."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.request import Request, urlopen

PAGE = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text()


def answer_on_the_page(command, answers, **where):
    def ask(action, **details):
        request = Request(
            f"{root}api/{action}", json.dumps(details).encode(), {"Authorization": f"Bearer {token}"}
        )
        with urlopen(request) as answer:
            return json.load(answer)

    with subprocess.Popen(["bash", "-c", f"exec {command}"], stdout=subprocess.PIPE, **where) as process:
        try:
            root, _, token = process.stdout.readline().split()[-1].partition("#")
            for answer in answers:
                ask("answer", id=ask("next")["fact"]["id"], answer=answer)
        finally:
            process.kill()


def test_the_tutorial_runs_to_its_end(kafka, tmp_path):
    page = PAGE.replace("127.0.0.1:19092", kafka.address).replace(" candidates", f" {kafka.topic}")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    variables = {**os.environ, "PATH": path, "COLUMNS": "200", "TAILSIEVE_METRICS_PORT": "0"}
    where, outputs = {"cwd": tmp_path, "env": variables, "text": True}, []
    for script in re.findall(r"```sh\n(.+?)```", page, re.DOTALL):
        if script.startswith("tailsieve review"):
            answer_on_the_page(script, ["true", "false"], **where)
        else:
            result = subprocess.run(
                ["bash", "-e", "-c", script], capture_output=True, timeout=600, check=False, **where
            )
            assert result.returncode == 0, result.stderr
            outputs.append(result.stdout)
    shown = ["accept (known_fact)", "blank_term", "Added 3 new facts", "accept (known_fact)"]
    assert all(each in output for each, output in zip(shown, outputs, strict=True)), outputs
    expected = {
        "accepted": ["known_fact", "stated_by_sentence"],
        "rejected": ["swapped"],
        "abstained": ["hedged", "unknown_relation", "unknown_relation"],
        "replay.reviewed.rejected": ["swapped", "labelled"],
    }
    assert {name: [each["reason"] for each in kafka.events(name)] for name in expected} == expected
