"""Our codec for record batches against kafka-python's own, and under damage."""

import random
import struct
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kafka import TopicPartition, errors
from kafka.consumer.fetcher import Fetcher as LibraryFetcher
from kafka.protocol.consumer import IsolationLevel
from kafka.record.default_records import DefaultRecordBatchBuilder
from kafka.record.legacy_records import LegacyRecordBatchBuilder
from kafka.record.memory_records import MemoryRecords, MemoryRecordsBuilder
from kafka.record.util import calc_crc32c

from tailsieve.worker.transports import varints
from tailsieve.worker.transports.cells import Cells
from tailsieve.worker.transports.headers import pack_headers, unpack_headers
from tailsieve.worker.transports.interface import TransportError
from tailsieve.worker.transports.kafka import internals
from tailsieve.worker.transports.kafka.python import splitting
from tailsieve.worker.transports.kafka.python.fetching import Fetcher
from tailsieve.worker.transports.kafka.python.joining import Joiner

SEEDED = settings(derandomize=True, max_examples=200, deadline=None, database=None)
CONTROL, BROKERS_TIME = 0x20, 0x08
cells = st.none() | st.binary(max_size=20) | st.integers(0, 400).map(bytes)
header_lists = st.lists(st.tuples(st.text(max_size=4), cells), max_size=3)
# Each record leaves a gap before it, as compaction does.
records = st.tuples(st.integers(0, 200), st.integers(0, 2**41), cells, cells, header_lists)
batches = st.tuples(
    st.lists(records, max_size=6),
    st.integers(0, 4),
    st.sampled_from([0, BROKERS_TIME]),
    st.sampled_from([None, "commit", "abort"]),
)


def build(base, rows, codec=0, flags=0, producer=-1, trailing_gap=0):
    builder, delta = DefaultRecordBatchBuilder(2, codec, producer >= 0, producer, 0, 0, 2**30), -1
    for gap, time, key, value, headers in rows:
        builder.append(delta := delta + 1 + gap, time, key, value, headers)
    batch, last = builder.build(), max(delta, 0) + trailing_gap
    struct.pack_into(">q", batch, 0, base)
    struct.pack_into(">hi", batch, 21, batch[22] | flags, last)
    return sealed(batch), base + last + 1


def sealed(batch):
    struct.pack_into(">I", batch, 17, calc_crc32c(bytes(batch[21:])))
    return bytes(batch)


def log_of(shapes):
    """The bytes of a partition, its aborted transactions, and its end."""
    data, aborted, end = b"", [], 0
    for producer, (rows, codec, flags, ending) in enumerate(shapes):
        if ending == "abort":
            aborted.append(SimpleNamespace(producer_id=producer, first_offset=end))
        batch, end = build(end, rows, codec, flags, producer if ending else -1, trailing_gap=producer % 2)
        data += batch
        if ending:
            marker = (0, 0, struct.pack(">hh", 0, ending == "commit"), bytes(6), [])
            batch, end = build(end, [marker], 0, CONTROL, producer)
            data += batch
    return data, aborted, end


def polled(kind, data, aborted=(), start=0):
    options = {"isolation_level": IsolationLevel.READ_COMMITTED, "aborted_transactions": aborted}
    part = kind(start, TopicPartition("t", 0), MemoryRecords(data), **options)
    return part.take(), part.next_fetch_offset


def theirs(*fetch):
    found, position = polled(LibraryFetcher.PartitionRecords, *fetch)
    return [
        (each.offset, each.timestamp, each.key, each.value, list(each.headers)) for each in found
    ], position


def ours(data, aborted=(), start=0):
    whole, position = polled(internals.WholeBatchRecords, data, aborted, start)
    fetcher, found = Fetcher(None, "t"), []
    fetcher._positions = {0: start}
    for each, _ in fetcher._split({0: [batch.value for batch in whole]}, {0: position}):
        numbers = each.offsets.tolist(), each.timestamps.tolist()
        found += zip(*numbers, each.keys, each.values, map(unpack_headers, each.headers), strict=True)
    return found, fetcher._positions[0]


@SEEDED
@given(st.lists(batches, min_size=1, max_size=5), st.floats(0, 0.99), st.sampled_from([16, 1 << 20]))
def test_we_read_what_the_library_reads(shapes, share, piece_bytes):
    data, aborted, end = log_of(shapes)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(splitting, "PIECE_BYTES", piece_bytes)
        patch.setattr(splitting, "_SMALL_BATCH", piece_bytes)
        fetch = data + data[:30], aborted, int(share * end)  # A fetch can end inside a batch, too.
        assert ours(*fetch) == theirs(*fetch)


@SEEDED
@given(
    st.lists(st.tuples(cells, cells, header_lists), min_size=1, max_size=150),
    st.integers(0, 4),
    st.integers(0, 3000),
)
def test_we_write_what_the_library_writes(rows, codec, most):
    keys, values, headers = zip(*rows, strict=True)
    left = rows[::-1]
    for body, count in Joiner(*map(Cells.of, (keys, values, list(map(pack_headers, headers))))).bodies(
        np.arange(len(rows))[::-1].copy(), most
    ):
        own, library = (
            internals.batch_builder(codec, body, count, 1234),
            MemoryRecordsBuilder(2, codec, 2**30),
        )
        for row in left[:count]:
            library.append(1234, *row)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("time.time", lambda: 0)  # gzip writes the time.
            own.close()
            library.close()
        assert (own.buffer(), own.next_offset()) == (library.buffer(), library.next_offset())
        assert count == 1 or len(body) <= most
        left = left[count:]
    assert not left


@pytest.mark.parametrize("magic", [0, 1])
def test_batches_from_before_kafka_0_11_are_read(magic):
    builder = LegacyRecordBatchBuilder(magic, 0, 2**20)
    for offset in (3, 4, 9):
        builder.append(offset, 77, None, b"v%d" % offset)
    found, position = ours(bytes(builder.build()), (), 4)
    assert (found, position) == ([(n, 77 if magic else -1, None, b"v%d" % n, []) for n in (4, 9)], 10)


def test_a_marker_that_compaction_emptied_is_passed():
    marker, end = build(0, [], 0, CONTROL, producer=7)
    record, end = build(end, [(0, 5, None, b"v", [])])
    assert ours(marker + record) == ([(1, 5, None, b"v", [])], end)


def test_a_wrong_checksum_is_still_refused():
    batch, _ = build(0, [(0, 5, None, b"value", [])])
    with pytest.raises(errors.CorruptRecordError):
        ours(batch.replace(b"value", b"vague"))


def test_one_huge_batch_is_decompressed_a_piece_at_a_time():
    batch, _ = build(0, [(0, 0, None, bytes(400_000), [])] * 100, codec=4)
    sizes = [int(each.sizes.sum()) for each in splitting.split_batches("t", 0, [batch])]
    assert sum(sizes) > 40_000_000 and max(sizes) < 3 * splitting.PIECE_BYTES


@pytest.mark.parametrize("compiled", [True, False], ids=["compiled", "with bounds checked"])
@pytest.mark.filterwarnings("ignore:overflow")
def test_damaged_bytes_give_records_or_an_error(compiled, monkeypatch):
    """Uncompiled, the kernels raise IndexError where compiled ones would read or write out of bounds."""
    if not compiled:
        for module in (varints, splitting):
            for name, kernel in vars(module).items():
                if hasattr(kernel, "py_func"):
                    monkeypatch.setattr(module, name, kernel.py_func)
    rng, outcomes = random.Random(compiled), []
    rows = [(0, 5, b"key", b"value" * 20, [("h\xe9", b"v"), ("n", None)]), (3, 9, None, None, [])] * 2
    for _ in range(20_000 if compiled else 2000):
        batch = bytearray(build(0, rows, rng.choice([0, 0, 0, 1, 2, 3, 4]))[0])
        for _ in range(rng.randint(1, 3)):
            at, run = rng.randrange(61, len(batch) + 1), rng.choice([b"\xff", b"\xfe", b"\x80", b"\0", b"\1"])
            batch[at : at + rng.randrange(3)] = rng.choice([run * rng.randrange(12), rng.randbytes(1)])
        struct.pack_into(">i", batch, 8, len(batch) - 12)
        try:
            found, _ = ours(sealed(batch))
        except TransportError:
            outcomes.append(False)
        else:
            outcomes.append(all(isinstance(value, bytes | None) for _, _, _, value, _ in found))
    assert 0.01 < np.mean(outcomes) < 0.5
