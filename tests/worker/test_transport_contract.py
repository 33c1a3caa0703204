"""What every transport must do, on files and on real Kafka."""

import base64
import json

import pytest

from tailsieve.worker.settings import BatchLimit
from tailsieve.worker.stream.loop import Worker
from tests.worker.streams import FileStream, ObjectJudge, echoed, eventually, fact, facts, polled


@pytest.fixture(params=["files", "kafka-python", "librdkafka"])
def stream(request, tmp_path):
    if request.param == "files":
        return FileStream(tmp_path)
    kafka = request.getfixturevalue("kafka")
    kafka.client = request.param
    return kafka.create()


def test_only_a_commit_shows_outputs_and_moves_the_position(stream):
    stream.feed(facts(range(4)))
    with stream.open() as transport:
        first = polled(transport, 1)
        transport.commit(first, echoed(first))
        assert transport.assigned() and not transport.drained()
        assert polled(transport, 1).offsets.tolist() == polled(transport, 1).offsets.tolist() == [1]
    assert [event["id"] for event in stream.events("accepted")] == [0]

    with stream.open() as transport:
        while not transport.drained():
            records = polled(transport)[:2]  # What is polled but not committed comes again.
            transport.keep_alive()
            transport.commit(records, echoed(records))
    assert [event["id"] for event in stream.events("accepted")] == [0, 1, 2, 3]


def test_a_poll_can_read_on_past_what_is_in_hand(stream):
    stream.feed(facts(range(5)))
    with stream.open() as transport:
        first = polled(transport, 1)
        second = eventually(lambda: transport.poll(BatchLimit(1), 1))
        transport.commit(first, echoed(first))
        third = eventually(lambda: transport.poll(BatchLimit(1), 1))
        transport.commit(second, echoed(second))
        assert [each.offsets.tolist() for each in (first, second, third)] == [[0], [1], [2]]
    with stream.open() as transport:
        assert polled(transport).offsets[0] == 2


@pytest.mark.parametrize("limit", [{"candidates": 6}, {"text": 3000}, {"bytes": 5000}], ids=str)
def test_each_limit_ends_a_batch_without_loss(stream, limit):
    pairs = [[fact(id=number + step, sentence="x" * 500) for step in (0, 1)] for number in range(0, 14, 2)]
    stream.feed([json.dumps(pair).encode() for pair in pairs])
    sizes = []
    with stream.open() as transport:
        worker = Worker(transport, ObjectJudge(), limit=BatchLimit(**limit))
        worker.run(until_drained=True, on_batch=lambda batch: sizes.append(len(batch.records)))
    assert max(sizes) == 3
    assert [event["id"] for event in stream.events("accepted")] == list(range(14))


def test_empty_input_drains(stream):
    with stream.open() as transport:
        assert Worker(transport, ObjectJudge()).run(until_drained=True).records == 0


def test_every_input_is_accounted_for(stream):
    mixed = [fact("no"), {"subject": "x"}, fact("maybe")]
    stream.feed([None, b"\xff{", json.dumps(mixed).encode(), json.dumps(fact(id="c-1", page=3)).encode()])
    with stream.open() as transport:
        tally = Worker(transport, ObjectJudge(), limit=BatchLimit(1)).run(until_drained=True)

    assert (tally.records, tally.tombstones, tally.verdicts.total()) == (4, 1, 3)
    assert stream.events("accepted") == [
        {
            "id": "c-1",
            "decision": "accept",
            "score": 0.9,
            "reason": "context_match",
            "evidence": {"isa": None, "attribute": None, "concept": None},
            "candidate": fact(id="c-1", page=3),
            "snapshot": ObjectJudge.snapshot_id,
            "source": {"topic": stream.topic, "partition": 0, "offset": 3, "index": 0},
        }
    ]
    assert [event["id"] for event in stream.events("rejected")] == [f"{stream.topic}:0:2:0"]
    assert [event["id"] for event in stream.events("abstained")] == [f"{stream.topic}:0:2:2"]
    assert [
        (e["cause"], e["scope"], e["source"]["offset"], e["source"]["index"], base64.b64decode(e["original"]))
        for e in stream.events("dead-letters")
    ] == [
        ("invalid_utf8", "record", 1, 0, b"\xff{"),
        ("invalid_candidate", "item", 2, 1, b'{"subject": "x"}'),
    ]


def test_stop_finishes_the_batch_in_hand(stream):
    class StoppingJudge(ObjectJudge):
        def judge_columns(self, candidates):
            worker.stop()
            return super().judge_columns(candidates)

    stream.feed(facts(range(4)))
    with stream.open() as transport:
        worker = Worker(transport, StoppingJudge(), limit=BatchLimit(2))
        worker.run()
    assert [event["id"] for event in stream.events("accepted")] == [0, 1]
