"""`tailsieve judge` gives the validator's verdicts, in order, and accounts for every row."""

import gzip
import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from tailsieve.knowledge import Validator
from tailsieve.schemas.events import Candidate
from tailsieve.worker.cli import app
from tests.fixtures.world import CLASSES

TRIPLES = [(members[0], "isA", name) for members in CLASSES.values() for name in list(CLASSES)[:3]]
FACTS = [dict(zip(("subject", "relation", "object"), triple, strict=True)) for triple in TRIPLES]
GOOD = json.dumps(FACTS[0]).encode()


@pytest.fixture
def judge(store, tmp_path):
    def run(name, content, *options):
        (tmp_path / name).write_bytes(content)
        command = ["judge", "--snapshot", str(store), str(tmp_path / name), *options]
        result = CliRunner().invoke(app, command, catch_exceptions=False)
        return result.exit_code, [json.loads(line) for line in result.stdout.splitlines()], result.stderr

    return run


@pytest.mark.parametrize("batch_size", ["1", "4", "2000"])
def test_every_format_gives_the_validators_verdicts(judge, store, batch_size):
    expected = Validator.open(store).judge([Candidate(*triple) for triple in TRIPLES])
    rows = [("subject", "relation", "object"), *TRIPLES]
    files = {
        "a.jsonl": "\n".join(map(json.dumps, FACTS)).encode(),
        "array": json.dumps(FACTS).encode(),
        "a.tsv.gz": gzip.compress("\n".join(map("\t".join, rows)).encode()),
        "a.csv": "\r\n".join(map(",".join, rows)).encode("utf-8-sig"),
    }
    for name, content in files.items():
        code, verdicts, errors = judge(name, content, "--batch-size", batch_size)
        assert (code, errors) == (0, "")
        assert [verdict["candidate"] for verdict in verdicts] == FACTS
        assert [(v["decision"], v["score"]) for v in verdicts] == [(v.decision, v.score) for v in expected]
        assert len({verdict["id"] for verdict in verdicts}) == len(FACTS)


def test_unreadable_lines_are_reported_and_their_neighbours_judged(judge):
    lines = [b"", b"{cut", GOOD, GOOD.replace(b"isA", b"\xff"), b"[%b, 7]" % GOOD]
    code, verdicts, errors = judge("a.jsonl", b"\n".join(lines))
    assert (code, [verdict["source"]["offset"] for verdict in verdicts]) == (1, [3, 5])
    cut, undecodable, item = errors.splitlines()
    assert "a.jsonl, line 2:" in cut
    assert "line 4: The text is not UTF-8" in undecodable
    assert "line 5: item 2:" in item


def test_a_tables_other_columns_pass_through_and_its_bad_rows_are_reported(judge):
    rows = [
        "id,subject,relation,object,negated,Page",
        "007,owl,isA,fish,TRUE,12",
        "2,,isA,bird",
        "3,a,isA,b,perhaps",
    ]
    code, (verdict,), errors = judge("a.csv", "\n".join([*rows, f"4,{'x' * 1001},isA,b"]).encode())
    assert (code, verdict["id"], verdict["reason"], verdict["candidate"]["Page"]) == (
        1,
        "007",
        "negated",
        "12",
    )
    blank, mistyped, long = errors.splitlines()
    assert "line 3: the subject is empty" in blank
    assert "line 4: `negated` is 'perhaps'" in mistyped
    assert "line 5: `subject` is over the limit of 1,000" in long


def test_a_cut_archive_is_judged_as_far_as_it_goes(judge):
    code, verdicts, errors = judge("a.jsonl.gz", gzip.compress((GOOD + b"\n") * 1500)[:-8])
    assert code == 1 and verdicts
    assert "Cannot read" in errors


def test_no_abstain(judge):
    unknown = json.dumps(FACTS[0] | {"relation": "admires"}).encode()
    assert judge("a.jsonl", unknown)[1][0]["decision"] == "abstain"
    assert judge("a.jsonl", unknown, "--no-abstain")[1][0]["decision"] in ("accept", "reject")


def test_an_empty_file_has_no_verdicts(judge):
    assert judge("a.tsv", b"\n") == (0, [], "")


def test_stdin(store):
    command = [sys.executable, "-m", "tailsieve.worker.cli", "judge", "--snapshot", store, "-"]
    result = subprocess.run(command, input=GOOD + b"\nnonsense\n", capture_output=True, check=False)
    assert (result.returncode, json.loads(result.stdout)["candidate"]) == (1, FACTS[0])
    assert result.stderr.startswith(b"stdin, line 2:")
