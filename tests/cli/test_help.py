"""Every command explains itself, and a user's slip gets a message and no traceback."""

import re
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from tailsieve.worker.cli import app

ROOT = Path(__file__).parents[2]


def commands(group=None, path=()):
    group = group or typer.main.get_command(app)
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if hasattr(command, "list_commands"):
            yield from commands(command, (*path, name))
        else:
            yield " ".join((*path, name)), command


COMMANDS = dict(commands())


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_and_each_of_its_options_have_help(name):
    assert COMMANDS[name].help and all(option.help for option in COMMANDS[name].params)
    result = CliRunner().invoke(app, [*name.split(), "--help"])
    assert result.exit_code == 0 and f"tailsieve {name}" in result.stdout


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda p: p.name
)
def test_the_manual_names_real_commands_options_and_pages(page):
    text = page.read_text()
    for line in re.findall(r"^(?:.*\| )?tailsieve ([a-z][^|#\n]*)", text.replace("\\\n", ""), re.MULTILINE):
        [name] = [name for name in COMMANDS if f"{line} ".startswith(f"{name} ")]
        known = {flag for option in COMMANDS[name].params for flag in option.opts}
        assert set(re.findall(r"(?<!\S)--[a-z-]+", line)) <= known, line
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.+)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("judge --snapshot STORE absent.csv", "No such file"),
        ("judge --snapshot STORE .", "Is a directory"),
        ("judge --snapshot STORE a.csv --input-format spacy", "Give one of"),
        ("judge --snapshot absent a.csv", "tailsieve build"),
        ("unknowns --snapshot STORE", "Name a file"),
        ("run --snapshot STORE --bootstrap-servers 127.0.0.1:1 --input-format reverb", "tailsieve judge"),
        ("dead-letters list --bootstrap-servers 127.0.0.1:1 --cause typo", "blank_term"),
        ("dead-letters retry --snapshot STORE --bootstrap-servers 127.0.0.1:1 --edited a.csv", "list --json"),
        ("train --snapshot STORE --labels a.csv", "the header lacks label"),
        ("evaluate --snapshot STORE --labels a.csv", "the header lacks label"),
        ("build --out kb --isa a.csv", "the count is 'object'"),
        ("build --out kb --corpus a.csv --relations a.csv", "is not TOML"),
        ("build --out a.csv --corpus a.csv", "is a file"),
        ("build --out kb --wordnet .", "WordNet"),
        ("explain --snapshot STORE \\udcff isA country", "UTF-8"),
        ("explain --snapshot STORE LONG isA country", "limit of 1,000"),
    ],
)
def test_a_slip_is_explained(line, message, store, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text("subject,relation,object\nowl,isA,bird\n")
    words = {"STORE": str(store), "LONG": "x" * 1001, "\\udcff": "\udcff"}
    result = CliRunner().invoke(app, [words.get(word, word) for word in line.split()], catch_exceptions=False)
    assert result.exit_code == 1 and message in result.stderr
