"""Extractors' records on a real topic: the documented lines, the worker's options, and `unknowns`."""

import json
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from tailsieve.knowledge import Validator
from tailsieve.schemas.dialect import Dialect
from tailsieve.worker.cli import app
from tailsieve.worker.stream.loop import Worker
from tailsieve.worker.stream.metrics import Metrics
from tests.fixtures.records import RECORDS

PAGE = (Path(__file__).parents[2] / "docs" / "extractors.md").read_text()


def tailsieve(kafka, store, *arguments):
    common = ["--snapshot", store, "--bootstrap-servers", kafka.address, "--topic", kafka.topic]
    command = [sys.executable, "-m", "tailsieve.worker.cli", *arguments, *common]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert result.returncode == 0, result.stderr
    return result.stdout


def subjects(kafka, channel):
    return [event["candidate"]["subject"] for event in kafka.events(channel)]


@pytest.mark.parametrize("name", ["langchain", "corenlp"])
def test_the_documented_lines_reach_verdicts(name, kafka, store, tmp_path, monkeypatch):
    """LangChain's object is a stand-in, which gives the JSON that the real one does."""
    [code] = re.findall(rf"```python\n([^`]+)```\n\n```sh\ntailsieve run [^\n]*--input-format {name}\n", PAGE)
    document = SimpleNamespace(model_dump_json=lambda: json.dumps(RECORDS["langchain document"][1]))
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "a.txt.json").write_text(json.dumps(RECORDS["corenlp"][1], indent=2))
    monkeypatch.chdir(tmp_path)
    kafka.create()
    code = code.replace("127.0.0.1:19092", kafka.address).replace('"candidates"', repr(kafka.topic))
    exec(code, {"graph_documents": [document]})
    tailsieve(kafka, store, "run", "--input-format", name, "--until-drained", "--metrics-port", "0")
    assert (subjects(kafka, "accepted"), subjects(kafka, "rejected")) == (["otter"], ["Paris"])
    assert not kafka.events("dead-letters")


def test_langchain_documents_are_judged_against_their_chunks_by_a_reader(kafka, reader_store):
    chunk = "Trade was good. " * 2000 + "Ada Quill is the CEO of Zentrix. Norvane belongs to Bo Chen."
    triples = [
        ("Ada Quill", "CEO_OF", "Zentrix"),
        ("Bo Chen", "OWNS", "Norvane"),
        ("Cy Holt", "OWNS", "Norvane"),
    ]
    relationships = [{"source": {"id": s}, "type": r, "target": {"id": o}} for s, r, o in triples]
    kafka.create().feed(
        [json.dumps({"relationships": relationships, "source": {"page_content": chunk}}).encode()]
    )
    metrics = Metrics()
    with kafka.open() as transport:
        Worker(transport, Validator.open(reader_store), metrics, dialect=Dialect("langchain")).run(
            until_drained=True
        )
    accepted = kafka.events("accepted")
    assert [chunk[each["span"]["start"] : each["span"]["end"]] for each in accepted] == [
        "Ada Quill is the CEO of Zentrix",
        "Norvane belongs to Bo Chen.",
    ]
    assert ["entailment" in each["evidence"] for each in accepted] == [False, True]
    assert subjects(kafka, "rejected") == ["Cy Holt"]
    texts, read, seconds = (
        metrics.registry.get_sample_value(f"tailsieve_{name}_total")
        for name in ("texts", "reader_candidates", "reader_seconds")
    )
    assert (texts, read) == (3, 1) and seconds > 0


def test_a_settings_file_maps_fields_for_replay_and_unknowns(kafka, store, tmp_path):
    facts = [
        ("otter", "isA", "animal"),
        ("otter", "EATS", "fish"),
        ("dog", "eats", "meat"),
        ("dog", "isA", "zorb"),
    ]
    record = {"facts": [{"head": {"text": s}, "relation": r, "object": o} for s, r, o in facts]}
    kafka.create().feed([json.dumps(record).encode(), b"\xff", None])
    (tmp_path / "worker.toml").write_text('field = ["candidates=facts", "subject=head.text"]\nprocesses = 1')
    config = ("--config", tmp_path / "worker.toml")

    found = json.loads(tailsieve(kafka, store, "unknowns", "--json", *config))
    assert (found["candidates"], found["unreadable"]) == (4, 1)
    assert [(each["name"], each["count"]) for each in found["relations"] + found["classes"]] == [
        ("EATS", 2),
        ("zorb", 1),
    ]
    assert [name for name in kafka.admin.list_topics() if kafka.topic in name] == [kafka.topic]

    tailsieve(kafka, store, "replay", "--name", "r", "--metrics-port", "0", *config)
    assert subjects(kafka, "replay.r.accepted") == ["otter"]
    resume = ["replay", "--name", "r", "--snapshot", str(store), "--bootstrap-servers", kafka.address]
    assert "began with --field" in CliRunner().invoke(app, [*resume, "--topic", kafka.topic]).stderr


def test_the_worker_names_each_fault_and_carries_on(either, validator):
    faults = {
        b'"\xff"': "invalid_utf8",
        b'"\\ud83d"': "invalid_utf8",
        b"NaN": "not_a_number",
        b'""': "blank_term",
        b'" "': "blank_term",
        b'[["otter"]]': "invalid_candidate",
        b"[" * 10_000 + b"]" * 10_000: "nested_too_deep",
    }
    fact = b'{"id":7,"sentence":null,"relation":"is_a","object":"animal","subject":%b}'
    either.create().feed([*(fact % subject for subject in faults), None, fact % b"1879", fact % b'"OTTERS"'])
    with either.open() as transport:
        tally = Worker(transport, validator).run(until_drained=True)
    assert [letter["cause"] for letter in either.events("dead-letters")] == list(faults.values())
    assert (tally.tombstones, tally.verdicts.total()) == (1, 2)
    assert (subjects(either, "accepted"), either.ids()) == (["OTTERS"], [7])
