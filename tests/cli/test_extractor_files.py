"""`judge` and `unknowns` on the files that extractors write."""

import json

import pytest
from typer.testing import CliRunner

from tailsieve.worker.cli import app
from tests.fixtures.records import RECORDS

REVERB = "\t".join(
    ["a.txt", "1", '"Otter"', "is", "an animal", *"011224", "0.9", '"Otter" is an animal .', *"xxxxx"]
)


@pytest.fixture
def run(store, tmp_path):
    def invoke(command, content, *options, name="input"):
        (tmp_path / name).write_text(content, encoding="utf-8")
        given = [command, "--snapshot", str(store), str(tmp_path / name), *options]
        return CliRunner().invoke(app, given, env={"COLUMNS": "200"}, catch_exceptions=False)

    return invoke


def verdicts(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("shape", RECORDS)
def test_each_shape_is_judged(run, shape, indent):
    name, record = RECORDS[shape]
    result = run("judge", json.dumps(record, indent=indent), "--input-format", name.upper())
    assert (result.exit_code, [each["decision"] for each in verdicts(result)]) == (0, ["accept", "reject"])
    if name != "tailsieve":
        refused = run("judge", json.dumps(record, indent=indent))
        assert (refused.exit_code, refused.stdout) == (1, "") and f"--input-format {name}" in refused.stderr


def test_reverbs_table(run):
    assert "--input-format reverb" in run("judge", REVERB).stderr
    result = run("judge", f"{REVERB}\r\n\r\ncut\tshort\r\n{REVERB}", "--input-format", "reverb")
    assert [
        (v["decision"], v["candidate"]["subject"], v["candidate"]["confidence"]) for v in verdicts(result)
    ] == [("accept", '"Otter"', 0.9)] * 2
    assert result.exit_code == 1 and "line 3: expected ReVerb's 18 columns" in result.stderr


@pytest.mark.parametrize(
    ("header", "options"),
    [
        ("Title;Type", ["--input-format", "graphrag"]),
        (
            "Head Text;Kind",
            ["--field", "subject=head.text", "--field", "relation:=isA", "--field", "object=kind"],
        ),
    ],
)
def test_a_table_may_have_an_extractors_columns(run, header, options):
    assert [each["decision"] for each in verdicts(run("judge", f"{header}\nOTTER;ANIMAL", *options))] == [
        "accept"
    ]
    assert "--input-format or --field" in run("judge", f"{header}\nOTTER;ANIMAL").stderr


def test_unknown_names_are_ranked_whatever_their_spelling(run):
    rows = [
        "Al,likes,Bo,Gizmo",
        "Al,WORKS_FOR,Acme",
        "Bo,works for,Acme",
        "Bo,isA,the gizmos",
        "dog,isA,animal",
    ]
    table = "\n".join(["subject,relation,object,subject_type", *rows, "Al,[red]\x1b[2J,Bo", ",,x"])
    found = json.loads(run("unknowns", table, "--json", "--limit", "2").stdout)
    assert (found["candidates"], found["unreadable"], found["exact"]) == (6, 1, True)
    assert [(each["name"], each["count"]) for each in found["relations"]] == [("WORKS_FOR", 2), ("likes", 1)]
    assert found["classes"] == [{"name": "Gizmo", "count": 2, "example": "Al | isA | Gizmo"}]
    shown = run("unknowns", table).stdout
    assert r"[red]\x1b[2J" in shown and "\x1b" not in shown and "--relations" in shown


def test_unknowns_keeps_the_commonest_in_bounded_memory(run, monkeypatch):
    monkeypatch.setattr("tailsieve.worker.stream.unknowns.MOST_NAMES", 10)
    rows = "".join(f"a,rare{number},b\na,usual,b\n" for number in range(100))
    found = json.loads(run("unknowns", f"subject,relation,object\n{rows}", "--json", "--limit", "99").stdout)
    assert not found["exact"] and len(found["relations"]) <= 10 and found["relations"][0]["count"] == 100


def test_unknowns_in_the_wrong_shape_does_not_report_all_clear(run):
    result = run("unknowns", json.dumps(RECORDS["rebel"][1]))
    assert (result.exit_code, result.stdout) == (1, "") and "--input-format rebel" in result.stderr
