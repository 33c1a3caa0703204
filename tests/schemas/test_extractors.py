"""Each extractor's records become plain candidates, one triple at a time."""

import json

import msgpack
import msgspec
import pytest

from tailsieve.schemas.dialect import Dialect
from tailsieve.schemas.errors import TailsieveError
from tailsieve.schemas.events import Candidate
from tailsieve.schemas.extractors import SHAPES
from tests.fixtures.decoding import Item, OneByOne
from tests.fixtures.records import FACTS, RECORDS

DUMP = {"json": lambda value: json.dumps(value).encode(), "msgpack": msgpack.packb}


def decode(record, name="tailsieve", *fields, source="json"):
    data = record if isinstance(record, bytes) else DUMP[source](record)
    return OneByOne("json", Dialect(name, fields)).entries(data)


def event(item):
    return json.loads(bytes(item.original))


@pytest.mark.parametrize("source", DUMP)
@pytest.mark.parametrize("shape", RECORDS)
def test_each_triple_is_a_candidate(shape, source):
    name, record = RECORDS[shape]
    items = decode(record, name, source=source)
    assert [(item.candidate.subject, item.candidate.object, item.index) for item in items] == [
        (*fact, index) for index, fact in enumerate(FACTS)
    ]
    assert not any(item.candidate.id or item.candidate.subject_type for item in items)
    # The event's candidate is a plain one, so it can be judged again as it stands, but for its chunk.
    again = [decode(event(item))[0].candidate for item in items]
    assert again == [msgspec.structs.replace(item.candidate, source_text=None) for item in items]
    if isinstance(record, list):
        [lone] = decode(record[0], name, source=source)
        assert (lone.candidate, lone.index) == (items[0].candidate, None)


@pytest.mark.parametrize("shape", RECORDS)
def test_another_known_shape_names_its_option(shape):
    name, record = RECORDS[shape]
    for given in (record, record[0]) if isinstance(record, list) else (record,):
        for other in SHAPES.keys() - {name}:
            [fault] = decode(given, other)
            assert (fault.cause, fault.index, fault.data) == ("other_format", None, DUMP["json"](given))
            assert fault.detail.endswith(f"--input-format {name}")


@pytest.mark.parametrize("shape", RECORDS)
@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        (b'" "', "blank_term"),
        (b"null", "invalid_candidate"),
        (b'["otter"]', "invalid_candidate"),
        (b"true", "invalid_candidate"),
        (b"NaN", "not_a_number"),
        (b'"ott\\ud83d"', "invalid_utf8"),
        (b'"ott\xff"', "invalid_utf8"),
        (b'"%b"' % (b"x" * 1001), "term_too_long"),
    ],
    ids=lambda value: value[:12] if isinstance(value, bytes) else "",
)
def test_a_broken_triple_fails_alone(shape, broken, cause):
    name, record = RECORDS[shape]
    data = DUMP["json"](record)
    data = data.replace(b'"originalText": "otter"', b'"originalText": "Otter"').replace(b'"otter"', broken)
    fault, sibling = decode(data, name)
    assert (fault.cause, fault.index, sibling.candidate.subject, sibling.index) == (cause, 0, "Paris", 1)
    assert b"Paris" not in fault.data


@pytest.mark.parametrize("source", DUMP)
@pytest.mark.parametrize("shape", RECORDS)
def test_an_item_set_apart_reads_as_it_did_in_its_record(shape, source):
    name, record = RECORDS[shape]
    decoder = OneByOne("json", Dialect(name))
    for item in decoder.entries(DUMP[source](record)):
        again = decoder.item(item.data, item.index, item.shared)
        assert (again.candidate, event(again)) == (item.candidate, event(item))


@pytest.mark.parametrize(
    ("name", "record", "text"),
    [
        (
            "langchain",
            {
                "relationships": [{"head": "a", "relation": "b", "tail": "c"}],
                "source": {"page_content": "Text."},
            },
            "Text.",
        ),
        (
            "langchain",
            {"relationships": [{"head": "a", "relation": "b", "tail": "c"}], "source": {"page_content": 7}},
            None,
        ),
        (
            "llamaindex",
            {
                "text": "Text.",
                "metadata": {"relations": [{"source_id": "a", "label": "b", "target_id": "c"}]},
            },
            "Text.",
        ),
        (
            "llamaindex",
            {"text_resource": {"text": "Text."}, "metadata": {"relations": [["a", "b", "c"]]}},
            "Text.",
        ),
        (
            "graphrag",
            {"title": "A", "type": "C", "description": "One.", "text_units": [{"text": "Two."}, "Three."]},
            "One.\n\nTwo.\n\nThree.",
        ),
    ],
)
def test_a_records_own_text_is_used_and_not_repeated(name, record, text):
    [item] = decode(record, name)
    assert item.candidate.source_text == text and "source_text" not in event(item)


def test_a_long_chunk_is_held_once_for_all_its_triples():
    relationships = [{"head": f"a{n}", "relation": "b", "tail": "c"} for n in range(2000)]
    items = decode({"relationships": relationships, "source": {"page_content": "x" * 1_000_000}}, "langchain")
    assert len({id(item.candidate.source_text) for item in items}) == 1 and len(items) == 2000
    [fault] = decode(
        {"relationships": relationships[:1], "source": {"page_content": "x" * 1_000_001}}, "langchain"
    )
    assert fault.cause == "sentence_too_long"


def test_langchain_types_numbers_and_metadata():
    relationship = {
        "source": {"id": "Albert Einstein", "type": "Person"},
        "target": {"id": 1879, "type": "Node"},
        "type": "BORN_IN",
    }
    [item] = decode({"relationships": [relationship], "source": {"metadata": {"page": 4}}}, "langchain")
    assert item.candidate == Candidate("Albert Einstein", "BORN_IN", "1879", subject_type="Person")
    assert (
        event(item).items() >= {**relationship, "object": 1879, "record": {"metadata": {"page": 4}}}.items()
    )


@pytest.mark.parametrize(
    ("name", "record"),
    [
        ("rebel", {"head": "a", "type": "b", "tail": "c", "negated": True}),
        ("llamaindex", {"source_id": "a", "label": "b", "target_id": "c", "properties": {"negated": "true"}}),
        (
            "llamaindex",
            {
                "source_id": "a",
                "label": "b",
                "target_id": "c",
                "negated": True,
                "properties": {"negated": False},
            },
        ),
        ("triples", {"negated": True, "triples": [["a", "b", "c"]]}),
    ],
)
def test_a_denial_is_kept(name, record):
    assert decode(record, name)[0].candidate.negated is True


def test_a_sentence_reaches_each_of_its_triples():
    name, record = RECORDS["corenlp"]
    assert [item.candidate.sentence for item in decode(record, name)] == [f"{s} is a {o} ." for s, o in FACTS]
    items = decode({"id": 7, "sentence": "Text.", "triples": [["a", "b", "c"]] * 2}, "triples")
    assert [(item.candidate.sentence, event(item)["record"]) for item in items] == [("Text.", {"id": 7})] * 2


@pytest.mark.parametrize(
    ("name", "record"),
    [
        ("langchain", {"nodes": [], "relationships": []}),
        ("corenlp", {"sentences": [{"openie": []}, {"tokens": []}]}),
        ("corenlp", {"sentences": []}),
        ("triples", {"triples": None}),
        ("rebel", []),
        ("rebel", b""),
    ],
)
def test_a_record_with_no_triple_is_accounted_for(name, record):
    assert [fault.cause for fault in decode(record, name)] == ["empty_record"]


def test_fields_map_any_other_shape():
    record = {"head": {"text": "otter"}, "subject": "zoology", "spans": [{"label": "animal"}], "id": "x"}
    [item] = decode(record, "tailsieve", "subject=head.text", "relation:=isA", "Object = spans.0.label")
    assert item.candidate == Candidate("otter", "isA", "animal", id="x")
    assert event(item)["original_subject"] == "zoology"
    [fault] = decode(record, "tailsieve", "subject=head.txt", "relation:=isA", "object=id")
    assert "nothing at `head.txt`" in fault.detail


def test_a_listed_triple_looks_for_a_field_in_its_record_too():
    record = {
        "name": "otter",
        "text": "Text.",
        "out": {"facts": [{"p": "isA", "o": "animal"}, {"p": "eats"}]},
    }
    fields = ("candidates=out.facts", "subject=name", "relation=p", "object=o", "sentence=text")
    item, fault = decode(record, "tailsieve", *fields)
    assert item.candidate == Candidate("otter", "isA", "animal", sentence="Text.")
    assert (json.loads(fault.data), json.loads(fault.shared)["subject"]) == ({"p": "eats"}, "otter")


def test_a_field_adds_to_a_named_shape():
    name, record = RECORDS["langchain document"]
    record = {**record, "source": {"page_content": "Text."}}
    assert {item.candidate.sentence for item in decode(record, name, "sentence=source.page_content")} == {
        "Text."
    }


@pytest.mark.parametrize(
    ("name", "fields", "message"),
    [
        ("spacy", (), "Give one of tailsieve, langchain"),
        ("rebel", ("subject",), "NAME=PATH"),
        ("rebel", ("head=subject",), "The names are subject"),
        ("rebel", ("subject=a", "subject=b"), "twice"),
    ],
)
def test_a_bad_option_is_explained(name, fields, message):
    with pytest.raises(TailsieveError, match=message):
        Dialect(name, fields)


@pytest.mark.parametrize("source", DUMP)
@pytest.mark.parametrize(
    ("given", "read"),
    [
        ({"object": 1879}, {"object": "1879"}),
        ({"object": 1879.0, "subject": 2.5}, {"object": "1879", "subject": "2.5"}),
        ({"id": 7.5}, {"id": 7.5}),
        ({"confidence": "0.9", "negated": "false"}, {"confidence": 0.9, "negated": False}),
        (dict.fromkeys(Candidate.__struct_fields__[3:]), {}),
    ],
)
def test_numbers_and_nulls_are_read_and_kept_as_given(given, read, source):
    fact = {"subject": "a", "relation": "b", "object": "c"}
    [item] = decode(fact | given, source=source)
    assert isinstance(item, Item) and (item.candidate, event(item)) == (
        Candidate(**fact | read),
        fact | given,
    )
