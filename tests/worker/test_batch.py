"""One batch: every item gets an output that fits, and the work is bounded."""

import json
from dataclasses import replace
from types import SimpleNamespace

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kafka.record.default_records import DefaultRecordBatchBuilder

from tailsieve.knowledge.judging.verdicts import NO_CLAIM, REASONS, Verdicts
from tailsieve.schemas.dead_letter import DeadLetter
from tailsieve.schemas.dialect import Dialect
from tailsieve.schemas.events import Candidate, Source
from tailsieve.schemas.items import Items
from tailsieve.worker.settings import CHANNELS, UNLIMITED, BatchLimit
from tailsieve.worker.stream.batch import Sieve
from tailsieve.worker.stream.headers import OF_THE_PAYLOAD, forwarded
from tailsieve.worker.stream.health import Health
from tailsieve.worker.stream.loop import Worker
from tailsieve.worker.stream.pacing import Pacer
from tailsieve.worker.stream.writing import VerdictWriter
from tailsieve.worker.transports.headers import pack_headers, unpack_headers
from tailsieve.worker.transports.interface import TransportTimeoutError
from tailsieve.worker.transports.kafka.topics import FRAMING_BYTES
from tailsieve.worker.transports.records import Records
from tests.worker.streams import FileStream, ObjectJudge, fact, facts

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
    records = Records.of(
        "t", [9], [json.dumps(array).encode()], keys=[bytes(key_size)], headers=[pack_headers(headers)]
    )
    capacity = dict.fromkeys(CHANNELS, limit - FRAMING_BYTES)
    batch = Sieve(ObjectJudge(), output).sift(records, BatchLimit(), capacity)

    decode, outputs = getattr(msgspec, output).decode, batch.outputs
    indexes = [decode(value)["source"]["index"] for value in outputs.values.tolist()]
    assert sorted(indexes) == list(range(len(array)))
    assert batch.tally.verdicts.total() + batch.tally.dead_letters.total() == len(array)
    for index, channel, key, value, packed in zip(
        indexes,
        outputs.channels,
        *(cells.tolist() for cells in (outputs.keys, outputs.values, outputs.headers)),
        strict=True,
    ):
        assert DefaultRecordBatchBuilder.estimate_size_in_bytes(key, value, unpack_headers(packed)) <= limit
        if CHANNELS[channel] == "dead-letters":
            letter, sent = decode(value, type=DeadLetter), json.dumps(array[index]).encode()
            assert sent.startswith(letter.original)
            assert letter.truncated == (letter.original != sent or key is None)


NAMES = [
    "Content-Type",
    "content-types",
    "__TypeId__",
    "__value_schema_id",
    "__key_schema_id",
    "ce_id",
    "ce",
    "",
]
header_lists = st.lists(st.tuples(st.sampled_from(NAMES) | st.text(max_size=70), st.none() | st.binary()))


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(header_lists, max_size=4))
def test_headers_are_passed_on_but_never_as_if_they_described_the_verdict(records):
    def expected(headers):
        kept = [(name, value or b"") for name, value in headers if name.lower() != "content-type"]
        named = [("source." * name.lower().startswith(OF_THE_PAYLOAD) + name, value) for name, value in kept]
        return [*named, ("content-type", b"a/b")]

    once = forwarded(list(map(pack_headers, records)), b"a/b").tolist()
    assert list(map(unpack_headers, once)) == list(map(expected, records))
    assert forwarded(once, b"a/b").tolist() == once  # As when a dead letter is retried.


outcomes = st.tuples(
    st.integers(0, 2), st.integers(0, len(REASONS) - 1), st.integers(0, 10_000).map(lambda n: n / 10_000)
)
shown = st.lists(st.integers(0, 1000).map(lambda n: n / 1000) | st.just(np.nan), min_size=8, max_size=8)
claims = st.lists(outcomes | st.just((NO_CLAIM, 0, 0.0)), min_size=2, max_size=2)
ids = st.none() | st.text(max_size=3) | st.integers(-5, 2**40)
places = st.tuples(st.integers(0, 300), st.integers(0, 10**13), st.none() | st.integers(0, 9999))


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(
    st.lists(st.tuples(outcomes, shown, claims, ids, places), max_size=6),
    st.sampled_from(["t", 'a "long" name, é#' * 15]),
    st.sampled_from([None, "id-7"]),
    st.sampled_from(["json", "msgpack"]),
)
def test_columns_are_written_as_the_library_writes_verdicts(rows, topic, topic_id, output):
    encode, verdicts, items = (
        getattr(msgspec, output).encode,
        Verdicts.blank("abc", len(rows)),
        Items(len(rows)),
    )
    for row, (outcome, evidence, claimed, id, (_, _, index)) in enumerate(rows):
        verdicts.outcomes[row], verdicts.evidence[row], verdicts.claims[row] = outcome, evidence, claimed
        items.rows.append(row)
        items.indexes.append(index)
        verdicts.spans[row] = (0, 3) if index else (-1, -1)
        items.candidates.append(Candidate("a", "b", f"c{row}", id, 'é"\n and so on'))
        items.originals.append(encode(items.candidates[-1]))
    partitions, offsets = ([row[-1][at] for row in rows] for at in (0, 1))
    records = replace(Records.of(topic, offsets, [b""] * len(rows), partitions=partitions), topic_id=topic_id)
    expected = verdicts.objects(items.candidates)
    for verdict, (*_, (partition, offset, index)) in zip(expected, rows, strict=True):
        verdict.source = Source(topic, partition, offset, index or 0, topic_id)
        if verdict.id is None:
            verdict.id = f"{topic}{'@id-7' * bool(topic_id)}:{partition}:{offset}:{index or 0}"
    assert VerdictWriter(output).write(records, items, verdicts).tolist() == list(map(encode, expected))


class SlowJudge(ObjectJudge):
    """On its own clock, a candidate with a sentence takes 200 ms."""

    def __init__(self):
        self.now, self.longest = 0.0, 0.0

    def judge_columns(self, candidates):
        took = sum(0.2 if each.sentence else 1e-5 for each in candidates)
        self.now, self.longest = self.now + took, max(self.longest, took)
        return super().judge_columns(candidates)

    def sieve(self):
        sieve = Sieve(self)
        sieve._pacer = Pacer(lambda: self.now)
        return sieve


def records_of(values):
    return Records.of("t", range(len(values)), [json.dumps(value).encode() for value in values])


def test_judging_time_ends_a_batch_even_when_slow_candidates_follow_quick_ones():
    judge = SlowJudge()
    records = records_of([fact(id=n, sentence="Slow." if n >= 15_000 else None) for n in range(16_000)])
    batches = list(judge.sieve().batches([records], BatchLimit()))
    assert [each.id for batch in batches for each in batch.items.candidates] == list(range(16_000))
    assert max(len(batch.records) for batch in batches[1:]) <= 13
    assert judge.longest < 60  # Within the probe's patience, and far within the group's.


def test_a_long_record_is_judged_in_slices_and_can_be_given_up():
    judge, calls = SlowJudge(), []
    records = records_of([fact(), [fact(sentence="Slow.")] * 3000, fact()])
    batch = judge.sieve().sift(records, BatchLimit(), carry_on=lambda: calls.append(judge.now) or True)
    assert (len(batch.records), len(batch.outputs)) == (2, 3001)
    assert judge.longest <= 1 and len(calls) > 600

    batch = judge.sieve().sift(records, BatchLimit(), carry_on=lambda: False)
    assert (len(batch.records), len(batch.outputs), batch.tally.records) == (1, 1, 1)


@pytest.mark.parametrize("item", [fact(), {}], ids=["verdicts", "dead letters"])
def test_a_record_that_could_never_fit_a_transaction_is_refused_unjudged(item):
    values = [json.dumps([item] * 10_000).encode(), *facts([1])]
    records = Records.of("t", [0, 1], values, headers=[pack_headers([("big", bytes(100_000))]), b"\0"])
    batch = Sieve(ObjectJudge()).sift(records, BatchLimit())
    [(row, fault)] = batch.items.faults
    assert (row, fault.cause, fault.data) == (0, "too_much_output", values[0])
    assert "limit of 48 MiB" in fault.detail
    assert [each.id for each in batch.items.candidates] == [1]


def test_shared_fields_count_towards_a_transaction_before_they_are_copied():
    records = records_of([{"note": "x" * 900_000, "triples": [["a", "isA", "yes"]] * 90}])
    batch = Sieve(ObjectJudge(), dialect=Dialect("triples")).sift(records, BatchLimit())
    assert batch.tally.dead_letters == {"too_much_output": 1}


def test_batches_shrink_after_a_timeout_and_grow_again(tmp_path, monkeypatch):
    monkeypatch.setattr("tailsieve.worker.stream.loop.RETRY_SECONDS", 0)
    stream, sizes = FileStream(tmp_path), []
    stream.feed(facts(range(1000)))
    with stream.open() as transport:
        commit = transport.commit

        def commit_if_small(records, outputs):
            if len(records) > 30 and not sizes:
                raise TransportTimeoutError("too slow")
            sizes.append(len(records))
            commit(records, outputs)

        transport.commit = commit_if_small
        Worker(transport, ObjectJudge(), limit=BatchLimit(400)).run(until_drained=True)
    assert sizes[0] == 25 and max(sizes) > 75
    assert [event["id"] for event in stream.events("accepted")] == list(range(1000))


@pytest.mark.parametrize(
    ("values", "lag", "alive"), [(facts([0]), {}, False), ([], {0: 5}, False), ([], {0: 0}, True)]
)
def test_a_worker_that_has_input_and_commits_nothing_fails_its_probe(values, lag, alive, monkeypatch):
    monkeypatch.setattr("tailsieve.worker.stream.loop.RETRY_SECONDS", 0)
    now = [0]

    def pass_time():
        now[0] += 15
        if now[0] > 150:
            worker.stop()

    def poll(*_):
        if not values:
            pass_time()
        return Records.of("t", range(len(values)), values)

    def commit(*_):
        pass_time()
        raise TransportTimeoutError("too slow")

    transport = SimpleNamespace(poll=poll, commit=commit, lag=lambda: lag, assigned=lambda: True)
    transport.capacity, transport.keep_alive = lambda: UNLIMITED, lambda: None
    health = Health(100, lambda: now[0])
    worker = Worker(transport, ObjectJudge(), health=health)
    worker.run()
    assert health.alive() == health.ready() == alive


def test_a_worker_keeps_its_probe_through_a_record_that_takes_ten_minutes(tmp_path):
    class Probed(SlowJudge):
        def judge_columns(self, candidates):
            verdicts = super().judge_columns(candidates)
            answers.add(health.alive())
            return verdicts

    stream, judge, answers = FileStream(tmp_path), Probed(), set()
    health = Health(100, lambda: judge.now)
    stream.feed([json.dumps([fact(sentence="Slow.")] * 3000).encode()])
    with stream.open() as transport:
        assert Worker(transport, judge, health=health).run(until_drained=True).verdicts.total() == 3000
    assert answers == {True}
