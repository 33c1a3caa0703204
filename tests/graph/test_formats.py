"""Every format gives the same facts, and nothing is fetched, guessed or dropped in silence."""

import gzip
import io
import json
import socket

import pyarrow as pa
import pyarrow.parquet as pq
import pyoxigraph
import pytest

from tailsieve.knowledge.progress import Silent
from tailsieve.knowledge.sources.counts import read_counts
from tailsieve.knowledge.sources.graph.files import gather_statements
from tailsieve.schemas.errors import TailsieveError

TURTLE = """
@prefix : <http://example.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
:e1 a :Person ; rdfs:label "Ada Quill"@en, "Adeline Plume"@fr ; skos:altLabel "A. Q." ; :worksFor :Zentrix ;
    :born "1970-03-04T00:00:00Z"^^xsd:dateTime .
"""
ROWS = [
    ("Ada Quill", "type", "Person"),
    ("Ada Quill", "worksFor", "Zentrix"),
    ("Ada Quill", "born", "1970-03-04"),
]
HOLDS = [
    ("ada quill", "isA", "person"),
    ("Ada Quill", "WORKS_FOR", "Zentrix"),
    ("Ada Quill", "born", "4 March 1970"),
]


def rdf_as(syntax):
    return pyoxigraph.serialize(pyoxigraph.parse(TURTLE, pyoxigraph.RdfFormat.TURTLE), format=syntax)


def parquet_of(rows, names):
    pq.write_table(pa.table(list(zip(*rows, strict=True)), names=names), file := io.BytesIO())
    return file.getvalue()


def claim(kind, value, **rest):
    return {"mainsnak": {"datavalue": {"type": kind, "value": value}}, **rest}


def item(number, **rest):
    return claim("wikibase-entityid", {"entity-type": "item", "numeric-id": number}, **rest)


def dump_of(*entities):
    lines = (
        json.dumps({"id": id, "labels": {"en": {"value": label}}, "aliases": [], "claims": claims})
        for id, label, claims in entities
    )
    return "[\n" + ",\n".join(lines) + "\n]\n"


BORN = claim("time", {"time": "+1970-03-04T00:00:00Z", "precision": 11})
FILES = {
    "turtle": {"g.ttl": "\ufeff" + TURTLE},
    "triples": {"g.nt.gz": gzip.compress(rdf_as(pyoxigraph.RdfFormat.N_TRIPLES))},
    "quads": {"g.nq": rdf_as(pyoxigraph.RdfFormat.N_QUADS)},
    "xml": {"g.owl": rdf_as(pyoxigraph.RdfFormat.RDF_XML)},
    "json-ld": {"g.json": rdf_as(pyoxigraph.RdfFormat.JSON_LD)},
    "table": {
        "g.csv": "My export\r\n\r\nHead;Relation;Tail\r\n" + "".join(";".join(row) + "\r\n" for row in ROWS)
    },
    "parquet": {"g.parquet": parquet_of(ROWS, ["Subject", "predicate", "object"])},
    "apoc": {
        "g.csv": '"_id","_labels","id","born","_start","_end","_type"\n'
        '"1",":Person:__Entity__","Ada Quill","1970-03-04",,,\n'
        '"2",":Firm","Zentrix","",,,\n,,,,"1","2","WORKS_FOR"\n'
    },
    "admin": {
        "people.csv": "id:ID(P),name,born:date,:LABEL\n1,Ada Quill,1970-03-04,Person;Writer\n",
        "firms.csv": "id:ID(F),title,:LABEL\n1,Zentrix,Firm\n",
        "jobs.csv": ":START_ID(P),:END_ID(F),:TYPE\n1,1,WORKS_FOR\n",
    },
    "wikidata": {
        "dump.json": dump_of(
            ("Q1", "Ada Quill", {"P31": [item(5)], "P108": [item(2)], "P569": [BORN]}),
            ("Q2", "Zentrix", []),
            ("Q5", "person", {}),
        )
    },
}


def reasons(validator, *triples):
    return [each.reason for each in validator.judge(triples)]


def statements(tmp_path, name, content):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    gather_statements([tmp_path / name], "en", tmp_path / "out", Silent())
    return [tuple(row.values())[:3] for row in pq.read_table(tmp_path / "out").to_pylist()]


@pytest.mark.parametrize("files", FILES.values(), ids=FILES)
def test_each_format_gives_the_same_facts(load, files):
    validator = load(files)
    assert reasons(validator, *HOLDS) == ["known_fact"] * 3
    others = [
        ("Zentrix", "WORKS_FOR", "Ada Quill"),
        ("Ada Quill", "born", "1970-03-05"),
        ("Zentrix", "isA", "person"),
    ]
    assert "accept" not in [each.decision for each in validator.judge(others)]


def test_names_are_those_of_the_chosen_language(load, caplog):
    asked = [
        (name, "worksFor", "Zentrix")
        for name in ("A. Q.", "http://example.org/e1", "Ada Quill", "Adeline Plume")
    ]
    assert reasons(load({"g.ttl": TURTLE}), *asked) == ["known_fact"] * 3 + ["no_evidence"]
    assert "left out 1 in other languages" in caplog.text
    assert reasons(load({"g.ttl": TURTLE}, language="FR"), *asked[2:]) == ["no_evidence", "known_fact"]


def test_wikidata_leaves_out_the_deprecated_and_an_ended_value_is_no_rival(load, caplog):
    ended = {"qualifiers": {"P582": [{}]}}
    towns = [(f"Q{100 + n}", f"Town{n}", {"P6": [item(200 + n), item(300 + n, **ended)]}) for n in range(40)]
    towns += [("Q9", "Ninton", {"P6": [item(301, **ended), item(202, rank="deprecated")]})]
    people = [(f"Q{n}", f"Mayor{n}", {}) for n in (*range(200, 240), *range(300, 340))]
    validator = load({"dump.json": dump_of(*towns, *people)})
    asked = [
        (town, "head of government", mayor)
        for town, mayor in (("Town1", "Mayor301"), ("Town1", "Mayor305"), ("Ninton", "Mayor305"))
    ]
    assert reasons(validator, *asked) == ["known_fact", "contradicts_known_fact", "uncertain"]
    assert (
        reasons(validator, ("Ninton", "P6", "Mayor202")) != ["known_fact"] and "1 deprecated" in caplog.text
    )


@pytest.mark.parametrize(
    "content",
    ["brie\tcheese\ngouda\tcheese\ncheese\tfood\n", "Parent,Child,count\ncheese,brie,5\nfood,cheese,2\n"],
)
def test_a_taxonomy_holds_along_its_chains_and_only_upwards(load, content):
    asked = ("Brie", "isA", "food"), ("cheese", "isA", "brie")
    assert reasons(load({"t.txt": content}), *asked) == ["known_fact", "swapped"]


def test_an_isa_header_is_understood_or_refused(tmp_path):
    (path := tmp_path / "isa.tsv").write_text("child\tparent\tcount\nbrie\tcheese\t5\n")
    assert list(read_counts(path, ("class", "entity"))) == [("cheese", "brie", 5)]
    path.write_text("lower\tupper\tcount\nbrie\tcheese\t5\n")
    with pytest.raises(TailsieveError, match="does not say which column is the class"):
        list(read_counts(path, ("class", "entity")))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("g.nt", "<a:a> <a:b> <a:c> .\n<a:a> <a:b> oops .\n", "g.nt, line 2"),
        ("g.rdf", "<rdf:RDF><a></b>", "g.rdf"),
        ("g.nt.gz", gzip.compress(b"<a:a> <a:b> <a:c> .\n" * 9)[:-9], "Cannot read"),
        ("g.json", '[\n{"id": "Q1"},\n{"id": "Q2", "lab', "line 3: it is not one whole Wikidata entity"),
        ("g.csv", "subject,relation,object\na,b,c\nd,,f\n", "line 3: the relation is empty"),
        ("g.csv", "subject,relation,object\na,b,c,d\n", "line 2: it has 4 columns"),
        ("g.csv", "lower,upper\nbrie,cheese\ngouda,cheese\n", "no header that is known"),
        ("g.csv", "cheese,brie\ncheese,gouda\ncheese,feta\n", "seems to hold the parents"),
        ("g.csv", ":START_ID,:END_ID\n1,2\n", "has no :TYPE"),
        ("g.csv", "id:ID,name\n", "a header and no rows"),
        ("g.csv", b"subject,relation,object\nZo\xeb,b,c\n", "not UTF-8"),
        (
            "g.parquet",
            parquet_of([("a", "b", None), ("a", "b", "c")], ["s", "p", "o"]),
            "line 1: the object is empty",
        ),
        ("g.parquet", b"not parquet", "as Parquet"),
        ("g.ttl", "", "holds no statement"),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, name, content, message):
    with pytest.raises(TailsieveError, match=message):
        statements(tmp_path, name, content)


def test_nothing_that_a_file_names_is_fetched(tmp_path):
    (tmp_path / "secret").write_text("hidden")
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/context"
        with pytest.raises(TailsieveError, match="nothing is ever fetched"):
            statements(tmp_path, "g.jsonld", json.dumps({"@context": url, "@id": "a:a", "name": "A"}))
        for target in (url, (tmp_path / "secret").as_uri()):
            xml = rdf_as(pyoxigraph.RdfFormat.RDF_XML).decode().replace("A. Q.", "&x;")
            with pytest.raises(TailsieveError):
                statements(
                    tmp_path, "g.rdf", xml.replace("?>", f'?><!DOCTYPE r [<!ENTITY x SYSTEM "{target}">]>', 1)
                )
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
