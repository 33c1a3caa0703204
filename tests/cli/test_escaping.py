"""Users' text never acts on a terminal."""

import json
import logging
import shutil
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from tailsieve.worker.cli import app
from tailsieve.worker.cli.terminal import echo_json, print_table
from tailsieve.worker.service.logs import start_logging

CODES = "\x1b]0;x\x07\x9b2J\u202e"
SHOWN = r"\x1b]0;x\x07\x9b2J\u202e"


def is_inert(output):
    return output.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    "line",
    [
        "explain --snapshot kb otter{} isA animal",
        "explain --snapshot kb animal{} isA otter{}",
        "explain --snapshot absent{} otter isA animal",
        "evaluate --snapshot kb --labels labels.csv --report report{}",
        "evaluate --snapshot kb --labels absent{}.csv",
        "train --snapshot kb --labels labels.csv --out new{}",
        "demo --snapshot kb{}",
        "patterns --snapshot absent{}",
        "extract --snapshot absent{} --corpus labels.csv",
        "snapshots verify kb@{}",
        "snapshots copy kb copy{}",
        "snapshots list kb extra{}",
        "snapshots list --flag{}",
        "--flag{}",
    ],
)
def test_a_command_shows_codes_as_text(line, store, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("kb", f"kb{CODES}"):
        shutil.copytree(store, name)
    rows = [f"France,isA,country{CODES},1", f"otter,isA,country{CODES},0", f'a,"likes{CODES}",b,1']
    (tmp_path / "labels.csv").write_text("\n".join(["subject,relation,object,label", *rows]))
    arguments = [word.replace("{}", CODES) for word in line.split()]
    result = CliRunner().invoke(app, arguments, env={"COLUMNS": "300"}, catch_exceptions=False)
    assert is_inert(result.output) and SHOWN in result.output
    assert all(is_inert(page.read_text()) for page in tmp_path.glob("report*/index.html"))


def test_a_builds_stages_and_warnings_show_codes_as_text(store, tmp_path):
    table = tmp_path / f"pairs{CODES}.tsv"
    table.write_text("animal\totter\t3\nanimal\tanimal\t1\n")
    command = [
        sys.executable,
        "-m",
        "tailsieve.worker.cli",
        "build",
        "--out",
        tmp_path / "kb",
        "--isa",
        table,
    ]
    errors = subprocess.run(command, capture_output=True, text=True).stderr
    assert is_inert(errors) and f"Reading pairs{SHOWN}" in errors and f"{SHOWN}.tsv: left out" in errors


def test_every_part_of_a_table_is_one_line_of_text(capsys):
    print_table(f"{CODES}\n", [f"{CODES}\n"], [[f"{CODES}\n"]])
    assert capsys.readouterr().out.split() == [SHOWN + r"\n"] * 3


def test_json_on_a_terminal_is_inert_and_keeps_its_value(capsys, monkeypatch):
    values = [{"subject": f"é{CODES}\U000e0001"}, {}]
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    echo_json(values)
    output = capsys.readouterr().out
    assert is_inert(output) and list(map(json.loads, output.splitlines())) == values


@pytest.mark.parametrize("log_format", ["text", "json"])
def test_a_log_event_cannot_be_forged(log_format, capsys, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    start_logging(log_format)
    text = f"{CODES}\nINFO forged"
    logging.getLogger("tailsieve").error(text, extra={"term": text}, exc_info=ValueError(text))
    output = capsys.readouterr().err
    [event] = [line for line in output.splitlines() if not line.startswith(" ")]
    assert is_inert(output) and "ValueError" in output
    assert json.loads(event)["term"] == text if log_format == "json" else f"term={SHOWN}" in event
