"""What every transport must do, on files and on real Kafka."""

import base64
import json

import pytest

from tailsieve.worker.loop import Worker
from tailsieve.worker.settings import BatchLimit
from tailsieve.worker.transports.interface import Output
from tests.worker.streams import FileStream, ObjectJudge, eventually, fact, facts


@pytest.fixture(params=["files", "kafka-python", "librdkafka"])
def stream(request, tmp_path):
    if request.param == "files":
        return FileStream(tmp_path)
    kafka = request.getfixturevalue("kafka")
    kafka.client = request.param
    return kafka.create()


def echo(transport):
    records = eventually(transport.poll)
    transport.publish([Output("accepted", r.partition, r.key, r.value, []) for r in records])
    return [record.offset for record in records]


def test_only_a_commit_shows_outputs_and_moves_the_position(stream):
    stream.feed(facts(range(4)))
    with stream.open(BatchLimit(records=2)) as transport:
        assert echo(transport) == [0, 1]
        transport.commit()
        assert not transport.drained()
        assert echo(transport) == [2, 3]
    assert [event["id"] for event in stream.events("accepted")] == [0, 1]

    with stream.open() as transport:
        assert echo(transport) == [2, 3]
        transport.commit()
        assert transport.drained()
    assert [event["id"] for event in stream.events("accepted")] == [0, 1, 2, 3]


def test_the_byte_limit_splits_batches_without_loss(stream):
    values = facts(range(7))
    stream.feed(values)
    sizes = []
    with stream.open(BatchLimit(bytes=3 * len(values[0]))) as transport:
        Worker(transport, ObjectJudge()).run(until_drained=True, on_batch=lambda t: sizes.append(t.records))
    assert sizes == [3, 3, 1]
    assert [event["id"] for event in stream.events("accepted")] == list(range(7))


def test_positions_follow_the_batches_and_a_pause_holds_them(stream):
    stream.feed(facts(range(4)))
    with stream.open(BatchLimit(records=2)) as transport:
        assert echo(transport) == [0, 1]
        transport.commit()
        assert transport.assigned()
        assert transport.positions() == {0: 2}
        transport.pause({0})
        assert not transport.poll()
        assert transport.positions() == {0: 2}
    with stream.open() as transport:
        assert echo(transport) == [2, 3]


def test_empty_input_drains(stream):
    with stream.open() as transport:
        assert Worker(transport, ObjectJudge()).run(until_drained=True).records == 0


def test_every_input_is_accounted_for(stream):
    mixed = [fact("no"), {"subject": "x"}, fact("maybe")]
    stream.feed([None, b"\xff{", json.dumps(mixed).encode(), json.dumps(fact(id="c-1", page=3)).encode()])
    with stream.open(BatchLimit(records=1)) as transport:
        tally = Worker(transport, ObjectJudge()).run(until_drained=True)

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
        def judge(self, candidates):
            worker.stop()
            return super().judge(candidates)

    stream.feed(facts(range(4)))
    with stream.open(BatchLimit(records=2)) as transport:
        worker = Worker(transport, StoppingJudge())
        worker.run()
    assert [event["id"] for event in stream.events("accepted")] == [0, 1]
