"""Accepted facts into a real RDF parser and a real Neo4j, once each."""

import json
import subprocess
import sys
from contextlib import contextmanager
from unittest.mock import Mock

import pytest
import rdflib
from neo4j import GraphDatabase

from ops.neo4j import PASSWORD, admin, neo4j_server
from tailsieve.knowledge import Validator
from tailsieve.schemas.events import PROVENANCE
from tailsieve.worker.export import files
from tests.cli.running import run
from tests.worker.streams import eventually

ODD = 'x`]->(b) DETACH DELETE b // "\\ > .'
FACTS = [
    ("Ada Quill", "works for", "Zentrix"),
    ("Zentrix", "isA", "bank"),
    ("Ada Quill", "born", "1970-03-04"),
    (f"AC/DC {ODD}", ODD, "Zoë, <b>"),
]
SOURCE = {"topic": "t", "partition": 0, "offset": 7, "index": 0}


def verdict(*triple, decision="accept", is_known=True):
    fact = dict(zip(("subject", "relation", "object"), triple, strict=True))
    own = {"decision": decision, "score": 0.9, "reason": "known_fact", "snapshot": "abc", "source": SOURCE}
    return json.dumps(
        own
        | (
            {"candidate": fact | {"subject": "as given"}, "canonical": fact}
            if is_known
            else {"candidate": fact}
        )
    )


@pytest.fixture
def verdicts(tmp_path):
    lines = [verdict(*fact) for fact in FACTS * 2] + [verdict("Bo", "isA", "bank", decision="abstain")]
    lines += [verdict("Bo", name, 12, is_known=False) for name in ("shoeSize", "SHOE_SIZE")]
    (tmp_path / "verdicts.jsonl").write_text("\n".join(lines))
    return tmp_path / "verdicts.jsonl"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with neo4j_server(tmp_path_factory.mktemp("neo4j")) as uri:
        yield uri


@pytest.fixture
def cypher(server, monkeypatch):
    monkeypatch.setenv("TAILSIEVE_NEO4J_PASSWORD", PASSWORD)
    with GraphDatabase.driver(server, auth=("neo4j", PASSWORD)) as driver:
        driver.execute_query("MATCH (n) DETACH DELETE n")
        yield lambda query: sorted(tuple(row) for row in driver.execute_query(query).records)


def loads_again(folder, *paths):
    run("build", *(part for path in paths for part in ("--graph", path)), "--out", folder / "kb")
    validator = Validator.open(folder / "kb")
    return {each.reason for each in validator.judge([*FACTS, ("Bo", "shoe size", "12")])} == {"known_fact"}


def test_ntriples_parse_and_load_again(verdicts, tmp_path):
    out = tmp_path / "facts.nt"
    assert "10 accept. Added 5 new" in run("export", verdicts, "--out", out)
    assert "Added 0 new" in run("export", verdicts, "--out", out)
    graph = rdflib.Graph().parse(out)
    assert len(graph) == len(out.read_bytes().splitlines()) and loads_again(tmp_path, out)
    (about,) = graph.subjects(rdflib.RDF.object, rdflib.Literal("1970-03-04", datatype=rdflib.XSD.date))
    shown = [
        graph.value(about, rdflib.URIRef(PROVENANCE + name)).toPython()
        for name in ("score", "snapshot", "source")
    ]
    assert shown == [0.9, "abc", "t:0:7:0"]


def test_neo4js_importer_takes_the_csv_and_it_loads_again(verdicts, tmp_path):
    for _ in range(2):
        run("export", verdicts, "--out", tmp_path / "csv")
    nodes, relationships = tmp_path / "csv" / "nodes.csv", tmp_path / "csv" / "relationships.csv"
    assert len(relationships.read_text().splitlines()) == 6 and loads_again(tmp_path, nodes, relationships)
    admin(
        tmp_path / "home",
        "database",
        "import",
        "full",
        f"--nodes={nodes}",
        f"--relationships={relationships}",
        f"--report-file={tmp_path / 'report'}",
    )
    assert (tmp_path / "report").read_text() == ""


def test_a_kill_between_the_file_and_its_state_repeats_nothing(verdicts, tmp_path, monkeypatch):
    run("export", verdicts, "--out", tmp_path / "whole.nt")
    with monkeypatch.context() as patch:
        patch.setattr(files.os, "fsync", Mock(side_effect=[None, OSError(5, "killed")]))
        run("export", verdicts, "--out", tmp_path / "cut.nt", status=1)
    (tmp_path / "cut.nt").write_bytes((tmp_path / "cut.nt").read_bytes()[:-30])
    run("export", verdicts, "--out", tmp_path / "cut.nt")
    assert (tmp_path / "cut.nt").read_bytes() == (tmp_path / "whole.nt").read_bytes()


def test_it_refuses_what_it_would_spoil(verdicts, tmp_path):
    (tmp_path / "mine.nt").write_text("mine")
    assert "Choose another --out" in run("export", verdicts, "--out", tmp_path / "mine.nt", status=1)
    assert (tmp_path / "mine.nt").read_text() == "mine"
    assert "holds no verdicts" in run("export", tmp_path / "mine.nt", "--out", tmp_path / "new.nt", status=1)
    assert "--node-label" in run(
        "export", verdicts, "--out", tmp_path / "csv", "--node-label", "a`b", status=1
    )


def test_into_neo4j_with_no_duplicate_and_no_cypher_from_a_name(verdicts, server, cypher, monkeypatch):
    for added in (5, 0):
        assert f"Added {added} new" in run("export", verdicts, "--out", server)
    assert cypher("MATCH (a)-[r]->(b) RETURN a.name, type(r), b.name") == sorted(
        [*FACTS, ("Bo", "SHOE_SIZE", "12")]
    )
    assert cypher("MATCH ()-[r]->() RETURN DISTINCT r.score, r.snapshot, r.source") == [
        (0.9, "abc", "t:0:7:0")
    ]
    monkeypatch.setenv("TAILSIEVE_NEO4J_PASSWORD", "wrong-horse")
    said = run("export", verdicts, "--out", server, status=1)
    assert "Cannot use Neo4j" in said and "wrong-horse" not in said


def test_it_follows_a_topic_through_a_kill(kafka, server, cypher):
    @contextmanager
    def following():
        options = ["--bootstrap-servers", kafka.address, "--topic", kafka.topic, "--follow", "--out", server]
        with subprocess.Popen([sys.executable, "-m", "tailsieve.worker.cli", "export", *options]) as process:
            try:
                yield
            finally:
                process.kill()

    def feed(numbers):
        kafka.feed([verdict(f"s{n}", f"r{n % 3}", "o").encode() for n in numbers])

    def count():
        return cypher("MATCH ()-[r]->() RETURN count(r)")[0][0]

    kafka.create(partitions=2)
    feed(range(300))
    with following():
        eventually(lambda: count() == 300)
        feed(range(200, 900))
        eventually(lambda: count() > 300)
    with following():
        feed([900])
        eventually(lambda: cypher("MATCH (n {name: 's900'}) RETURN 1"))
    assert count() == 901
