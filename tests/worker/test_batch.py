import json

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st
from kafka.record.default_records import DefaultRecordBatchBuilder

from tailsieve.schemas.dead_letter import DeadLetter
from tailsieve.worker.batch import BatchCodec
from tailsieve.worker.settings import CHANNELS
from tailsieve.worker.transports.files import Line
from tailsieve.worker.transports.interface import Fetched
from tailsieve.worker.transports.kafka.writer import FRAMING_BYTES
from tests.worker.streams import ObjectJudge, fact, facts

items = st.lists(st.tuples(st.booleans(), st.integers(0, 3000)), min_size=1, max_size=4)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(
    items,
    st.integers(0, 2000),
    st.integers(0, 40),
    st.integers(700, 4000),
    st.sampled_from(["json", "msgpack"]),
)
def test_each_item_gets_one_output_that_fits(shapes, key_size, header_count, limit, output):
    array = [fact(pad="x" * size) if good else {"pad": "x" * size} for good, size in shapes]
    headers = [("é", b"v" * 70)] * header_count + [("null", None)]
    record = Line("t", 9, json.dumps(array).encode(), key=bytes(key_size), headers=headers)
    codec = BatchCodec(output)
    batch = codec.decode([record])
    capacity = dict.fromkeys(CHANNELS, limit - FRAMING_BYTES)
    outputs = codec.encode(batch, ObjectJudge().judge(batch.candidates), capacity)

    decode = getattr(msgspec, output).decode
    assert [decode(out.value)["source"]["index"] for out in outputs] == list(range(len(array)))
    assert batch.tally.verdicts.total() + batch.tally.dead_letters.total() == len(array)
    for item, out in zip(array, outputs, strict=True):
        assert DefaultRecordBatchBuilder.estimate_size_in_bytes(out.key, out.value, out.headers) <= limit
        if out.channel == "dead-letters":
            letter, sent = decode(out.value, type=DeadLetter), json.dumps(item).encode()
            assert sent.startswith(letter.original)
            assert letter.truncated == (letter.original != sent or out.key is None)


ODD_RECORDS = [
    b' {"subject":"a","relation":"b","object":"no"}',
    b'{"subject":" ","relation":"b","object":"no"}',
    b"{",
    b"}",
    b"",
    None,
]
ODD_RECORDS += [
    b'{"subject":"a","relation":"b","object":"no","x":"\xff"}',
    b'{"subject":"a",\n"relation":"b","object":"no"}',
]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.sampled_from([*facts([None, 1, "é"]) * 8, *ODD_RECORDS]), max_size=5),
    st.sampled_from([260, 10_000]),
)
def test_the_quick_path_for_plain_batches_changes_nothing(values, capacity):
    records = [
        Fetched("t", 1, offset, 0, b"k" * offset, value, [("h", b"v")] * (offset % 2))
        for offset, value in enumerate(values)
    ]
    quick, slow, results = BatchCodec(), BatchCodec(), []
    slow._decode_plain = lambda _: None
    for codec in (quick, slow):
        batch = codec.decode(records)
        outputs = codec.encode(
            batch, ObjectJudge().judge(batch.candidates), dict.fromkeys(CHANNELS, capacity)
        )
        results.append((outputs, vars(batch.tally)))
    assert results[0] == results[1]
