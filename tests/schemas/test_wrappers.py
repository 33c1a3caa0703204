"""Records as registries, language models, envelopes and graph libraries really write them."""

import base64
import json

import msgpack
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tailsieve.knowledge.sources.corpus import read_documents
from tailsieve.knowledge.sources.counts import read_counts
from tailsieve.knowledge.sources.tables import read_labels
from tailsieve.schemas.decoding import RecordDecoder
from tailsieve.schemas.dialect import Dialect
from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.settings import BatchLimit
from tailsieve.worker.stream.batch import Sieve
from tailsieve.worker.transports.records import Records
from tests.cli.running import run

FACT = {"subject": "otter", "relation": "isA", "object": "animal, ] ```"}
TEXT, PREFIX = json.dumps(FACT), b"\0\0\0\0\xc8"
CHANGE = {"before": None, "after": FACT, "op": "c", "source": {}}


def decoded(record, *dialect):
    record = (
        record.encode()
        if isinstance(record, str)
        else record
        if isinstance(record, bytes)
        else json.dumps(record).encode()
    )
    return RecordDecoder("json", Dialect(*dialect)).decode([record])


def triples(items):
    assert items.faults == []
    return [(each.subject, each.relation, each.object) for each in items.candidates]


def judged(store, file, *options):
    return [json.loads(line) for line in run("judge", "--snapshot", store, file, *options).splitlines()]


WRAPPED = [
    (PREFIX + TEXT.encode(), 1),
    (PREFIX + f"[{TEXT},{TEXT}]".encode(), 2),
    (f"```json\n[{TEXT}]\n```", 1),
    (f"Here you are:\r\n```\r\n{TEXT}\r\n```\r\nAnd:\n```JSON\n{TEXT}```\nAnything else?", 2),
    (f'<think>Perhaps {{"subject": "x"}}\n```</think>\n\n```json\n{TEXT}\n```', 1),
    (f"hm, let me see</think>{TEXT}", 1),
    (f"[{TEXT},\n]", 1),
    (TEXT[:-1] + ", }", 1),
    (json.dumps(TEXT), 1),
    (json.dumps(json.dumps(f"```json\n[{TEXT}]\n```")), 1),
    (f"{TEXT}\n{TEXT}\n[{TEXT}]\n", 3),
]


@pytest.mark.parametrize("fields", [(), ("subject=subject",)])
@pytest.mark.parametrize(("record", "count"), WRAPPED)
def test_a_wrapped_record_is_judged(record, count, fields):
    assert triples(decoded(record, "tailsieve", fields)) == [tuple(FACT.values())] * count


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(
    st.sampled_from(
        [f"<think>{TEXT}</think>\n```json\n{TEXT}\n{TEXT}\n```", f"[{TEXT},{TEXT},]", json.dumps(TEXT)]
    ),
    st.data(),
)
def test_a_record_that_was_cut_short_gives_no_candidate(record, data):
    items = decoded(cut := record[: data.draw(st.integers(1, len(record) - 1))])
    assert not items.candidates and [fault.data for _, fault in items.faults] == [cut.encode()]


@pytest.mark.parametrize(
    ("record", "named"),
    [
        (PREFIX + b"\notter\x06isA\x0canimal", "This is Avro"),
        (PREFIX + b"\0\n\x05otter", "This is Protobuf with the schema id 200"),
        (b"Obj\x01\x04", "Avro container"),
        ("<think>and then", "cut short"),
        ({"specversion": "1.0", "subject": "doc", "data": FACT}, "--envelope cloudevents"),
        ({"schema": None, "payload": FACT}, "--envelope connect"),
        ({"schema": {}, "payload": CHANGE}, "--envelope debezium"),
        ({"source": "A", "target": "B", "description": "A met B"}, "--input-format graphrag"),
        ({"lc": 1, "type": "not_implemented", "repr": "GraphDocument()"}, "model_dump_json"),
        ({"graph_dict": {"a": [["b", "c"]]}}, "--input-format llamaindex"),
    ],
)
def test_a_dead_letter_names_what_it_is(record, named):
    ((_, fault),) = decoded(record).faults
    assert named in fault.detail


@pytest.mark.parametrize(
    ("envelope", "record"),
    [
        ("cloudevents", {"specversion": "1.0", "subject": "doc", "data": FACT}),
        ("cloudevents", [{"specversion": "1.0", "data_base64": base64.b64encode(TEXT.encode()).decode()}]),
        ("cloudevents", FACT),
        ("connect", {"schema": {"type": "string"}, "payload": TEXT}),
        ("connect", msgpack.packb({"schema": None, "payload": FACT})),
        ("debezium", PREFIX + json.dumps(CHANGE).encode()),
        ("debezium", {"schema": {}, "payload": CHANGE | {"after": TEXT, "op": "u"}}),
    ],
)
def test_an_envelope_is_one_option(envelope, record):
    assert triples(decoded(record, "tailsieve", (), envelope)) == [tuple(FACT.values())]


def test_a_delete_counts_as_a_tombstone(validator):
    values = [
        json.dumps(each).encode() for each in (CHANGE, CHANGE | {"op": "d", "before": FACT, "after": None})
    ]
    tally = (
        Sieve(validator, dialect=Dialect(envelope="debezium"))
        .sift(Records.of("t", range(3), [*values, None]), BatchLimit())
        .tally
    )
    assert (tally.verdicts.total(), tally.tombstones, tally.dead_letters) == (1, 2, {})


def test_rebels_spacy_shape_and_tags():
    assert triples(
        decoded({"(0, 3)": {"relation": "capital", "head_span": "Kenya", "tail_span": "Nairobi"}}, "rebel")
    ) == [("Kenya", "capital", "Nairobi")]
    (each,) = decoded(
        {"head": "Ada", "head_type": "<peop>", "type": "t", "tail": "x", "tail_type": "misc"}, "rebel"
    ).candidates
    assert (each.subject_type, each.object_type) == ("person", None)


@pytest.fixture(scope="module")
def document():
    from langchain_core.documents import Document
    from langchain_neo4j.graphs.graph_document import GraphDocument, Node, Relationship

    ada, firm, other = Node(id="Ada Quill", type="Person"), Node(id="Zentrix"), Node(id="Norvane")
    lone = [Node(id="Nepal", type="Country"), Node(id="Nepal", type="Country"), Node(id="He", type="Person")]
    edges = [Relationship(source=ada, target=end, type="WORKS_FOR") for end in (firm, other, Node(id=" "))]
    return GraphDocument(
        nodes=[ada, firm, other, *lone],
        relationships=edges,
        source=Document("Ada Quill works for Zentrix in Nepal."),
    )


def test_langchains_lone_nodes_are_isa_facts(document):
    items = decoded(document.model_dump_json(), "langchain")
    assert [(each.subject, each.object) for each in items.candidates[2:]] == [
        ("Nepal", "Country"),
        ("He", "Person"),
    ]
    ((_, fault),) = decoded({"nodes": [{"id": "A", "type": "Node"}], "relationships": []}, "langchain").faults
    assert "nothing at `node.type`" in fault.detail


def test_documents_are_filtered_in_process(validator, document):
    empty = document.model_copy(update={"nodes": [], "relationships": []})
    _, kept = validator.filter_documents([empty, document])
    assert kept.relationships == document.relationships[:1] and kept.source == document.source
    assert {node.id for node in kept.nodes} == {"Ada Quill", "Zentrix", "Nepal"} and len(document.nodes) == 6
    assert (
        validator.filter_documents([document], keep=["abstain"])[0].relationships
        == document.relationships[2:]
    )
    with pytest.raises(TailsieveError, match="keep"):
        validator.filter_documents([document], keep="accepted")


@pytest.mark.filterwarnings("ignore:::pydantic")
def test_llamaindexs_stores_are_read_with_their_text(store, tmp_path):
    from llama_index.core.graph_stores import EntityNode, Relation, SimpleGraphStore, SimplePropertyGraphStore
    from llama_index.core.schema import TextNode

    graph, chunk = SimplePropertyGraphStore(), TextNode(text="Ada Quill works for Zentrix.")
    graph.upsert_llama_nodes([chunk])
    graph.upsert_nodes(ends := [EntityNode(name="Ada Quill", label="PERSON"), EntityNode(name="Zentrix")])
    graph.upsert_relations(
        [
            Relation(
                label="Works for",
                source_id=ends[0].id,
                target_id=ends[1].id,
                properties={"triplet_source_id": chunk.id_},
            )
        ]
    )
    graph.persist(str(tmp_path / "property_graph_store.json"))
    (verdict,) = judged(store, tmp_path / "property_graph_store.json", "--input-format", "llamaindex")
    assert (verdict["reason"], list(verdict["claims"])) == ("stated_by_sentence", ["subject_type"])
    simple = SimpleGraphStore()
    simple.upsert_triplet("Nepal", "Is a", "Country")
    simple.persist(str(tmp_path / "graph_store.json"))
    assert [
        each["decision"]
        for each in judged(store, tmp_path / "graph_store.json", "--input-format", "llamaindex")
    ] == ["accept"]


def test_graphrags_parquet_edges_are_judged_on_their_ends(store, tmp_path):
    said = [
        "Ada Quill advises Zentrix",
        "Bo Chen gives advice",
        "Ada Quill gives advice",
        "Ada Quill advises nobody",
    ]
    columns = {"source": ["ADA QUILL"] * 4, "target": [*["ZENTRIX"] * 3, "NONE"], "description": said}
    pq.write_table(
        pa.table(columns | {"weight": [float("nan")] * 4, "text_unit_ids": [["a"]] * 4}),
        tmp_path / "r.parquet",
    )
    verdicts = judged(store, tmp_path / "r.parquet", "--input-format", "graphrag")
    assert [each["decision"] for each in verdicts] == ["accept", "reject", "abstain", "reject"]
    assert verdicts[0]["candidate"]["text_unit_ids"] == ["a"]


def test_any_table_may_be_parquet(store, tmp_path):
    row = {"Subject": "Nepal", "relation": "isA", "object": "country", "label": True, "text": 'A "b"\n\tc'}
    pq.write_table(
        pa.Table.from_pylist([row | {"class": "c", "entity": "e", "count": 2}]).drop_columns("text"),
        tmp_path / "c.parquet",
    )
    pq.write_table(pa.Table.from_pylist([row]), path := tmp_path / "t.parquet")
    assert [(each.candidate.subject, each.good) for each in read_labels(path)] == [("Nepal", True)]
    assert [each.text for each in read_documents(path)] == [row["text"]]
    assert list(read_counts(tmp_path / "c.parquet", ("class", "entity"))) == [("c", "e", 2)]
    assert [each["decision"] for each in judged(store, path)] == ["accept"]


def test_a_file_may_be_one_large_array_or_one_answer(store, tmp_path):
    (tmp_path / "all.json").write_text(json.dumps([FACT] * 10_001))
    assert len(judged(store, tmp_path / "all.json")) == 10_001
    for record, count in WRAPPED[:3] + WRAPPED[8:9]:
        (tmp_path / "one").write_bytes(record if isinstance(record, bytes) else record.encode())
        assert len(judged(store, tmp_path / "one")) == count
