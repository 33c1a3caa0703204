"""Records in, candidates or faults out."""

import json

import msgpack
import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tailsieve.schemas.events import Candidate
from tailsieve.schemas.faults import Fault
from tests.fixtures.decoding import Item, OneByOne

FACT = {"subject": "Zürich", "relation": "isA", "object": "city"}
OPEN = b'{"subject":"a","relation":"isA","object":"b",'
DUMP = {"json": lambda value: json.dumps(value).encode(), "msgpack": msgpack.packb}
LOAD = {"json": json.loads, "msgpack": msgpack.unpackb}
QUICK = settings(derandomize=True, max_examples=200, deadline=None, database=None)
formats = st.sampled_from(["json", "msgpack"])
values = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**63) | st.floats(-1e300, 1e300) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


def nested(levels):
    return [nested(levels - 1)] if levels else 0


@QUICK
@given(values, formats, formats)
def test_other_fields_pass_through(extra, source, output):
    fields = {**FACT, "id": 7, "sentence": None, "extra": extra}
    [item] = OneByOne(output).entries(DUMP[source](fields))
    assert item.candidate == Candidate(**FACT, id=7)
    assert LOAD[output](bytes(item.original)) == fields


@pytest.mark.parametrize("source", DUMP)
def test_a_broken_item_fails_alone(source):
    first, broken, last = OneByOne().entries(DUMP[source]([FACT, {"subject": "x"}, FACT]))
    assert (type(first), first.index, type(last), last.index) == (Item, 0, Item, 2)
    assert (broken.cause, broken.index) == ("invalid_candidate", 1)
    assert broken.data == DUMP[source]({"subject": "x"})
    assert "relation" in broken.detail


def test_a_mark_and_indentation_are_read_onto_one_line():
    [item] = OneByOne().entries(b"\xef\xbb\xbf\r\n" + json.dumps(FACT, indent=2).encode() + b"\n")
    assert b"\n" not in bytes(item.original)
    assert json.loads(bytes(item.original)) == FACT


@pytest.mark.parametrize("source", DUMP)
@pytest.mark.parametrize(
    ("make", "limit", "cause"),
    [
        (lambda n: {**FACT, "subject": "é" * n}, 1_000, "term_too_long"),
        (lambda n: {**FACT, "sentence": "[" * n}, 20_000, "sentence_too_long"),
        (lambda n: {**FACT, "extra": nested(n - 1)}, 32, "nested_too_deep"),
        (lambda n: [FACT] * n, 10_000, "too_many_candidates"),
    ],
)
def test_limits_are_exact_and_named(source, make, limit, cause):
    decode = OneByOne().entries
    assert {type(entry) for entry in decode(DUMP[source](make(limit)))} == {Item}
    [fault] = decode(DUMP[source](make(limit + 1)))
    assert fault.cause == cause
    assert f"{limit:,}" in fault.detail


BAD = [
    (b"", "empty_record"),
    (b"[]", "empty_record"),
    (b"\x90", "empty_record"),
    (b"hello", "malformed"),
    (b"\xdc\x00", "malformed"),
    (OPEN, "malformed"),
    (OPEN + b'"x":NaN}', "not_a_number"),
    (OPEN + b'"x":"\\ud83d"}', "invalid_utf8"),
    (OPEN + b'"x":"\xff"}', "invalid_utf8"),
    (OPEN + b'"x":' + b"[" * 10_000 + b"]" * 10_000 + b"}", "nested_too_deep"),
    (b"42", "invalid_candidate"),
    (DUMP["json"]({**FACT, "subject": ["a"]}), "invalid_candidate"),
    (DUMP["json"]({**FACT, "object": " \u00a0"}), "blank_term"),
    (msgpack.packb({**FACT, "confidence": float("nan")}), "not_a_number"),
    (msgpack.packb({**FACT, "x": "?"})[:-1] + b"\xff", "invalid_utf8"),
    (msgpack.packb({**FACT, "x": 0})[:-1] + b"\xdd\xff\xff\xff\xff", "malformed"),
    (msgpack.packb({**FACT, "x": msgpack.ExtType(5, b"a")}), "unconvertible"),
]


@pytest.mark.parametrize(("record", "cause"), BAD, ids=[cause for _, cause in BAD])
def test_a_bad_record_keeps_its_bytes_and_names_the_cause(record, cause):
    [fault] = OneByOne().entries(record)
    assert (fault.cause, fault.data, fault.index) == (cause, record, None)


@pytest.mark.parametrize("number", [b"1e999", b"9" * 30])
def test_a_number_beyond_msgpack_passes_only_as_json(number):
    record = OPEN + b'"x":' + number + b"}"
    assert bytes(OneByOne("json").entries(record)[0].original) == record
    assert OneByOne("msgpack").entries(record)[0].cause == "unconvertible"


@settings(QUICK, max_examples=600)
@given(formats, formats, st.booleans(), st.integers(0, 120), st.integers(0, 3), st.binary(max_size=4))
def test_damage_gives_a_fault_or_a_readable_item(source, output, array, at, cut, patch):
    fields = {**FACT, "extra": {"a": [1.5, "text", None]}}
    record = DUMP[source]([fields, fields] if array else fields)
    entries = OneByOne(output).entries(record[:at] + patch + record[at + cut :])
    assert entries
    for entry in entries:
        if not isinstance(entry, Fault):
            fields = getattr(msgspec, output).decode(entry.original)
            assert fields["subject"] == entry.candidate.subject
