"""Ordinary things that happen to an input topic, on real Kafka and with each client."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from kafka import TopicPartition
from kafka.admin import ConfigResource

from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.settings import CHANNELS, BatchLimit, Cluster, Route
from tailsieve.worker.stream.loop import Worker
from tailsieve.worker.stream.metrics import Metrics
from tailsieve.worker.transports.interface import RefusedError
from tailsieve.worker.transports.kafka.transport import KafkaTransport
from tests.worker.streams import ObjectJudge, eventually, fact, facts, polled


def drain(kafka, **options):
    with kafka.open(**options) as transport:
        return Worker(transport, ObjectJudge()).run(until_drained=True)


@contextmanager
def working(kafka, judge=None, metrics=None, **options):
    with kafka.open(**options) as transport, ThreadPoolExecutor(1) as threads:
        worker = Worker(transport, judge or ObjectJudge(), metrics)
        run = threads.submit(worker.run)
        try:
            yield worker
        finally:
            worker.stop()
            run.result(60)


def make_again(kafka, values):
    kafka.admin.delete_topics([kafka.topic])
    eventually(lambda: kafka.topic not in kafka.admin.list_topics())
    kafka.producer.close()
    kafka.producer = kafka.new_producer(linger_ms=50, batch_size=1 << 18)
    kafka.create().feed(values)


def numbered(numbers):
    return [json.dumps(fact(number=number)).encode() for number in numbers]


@pytest.mark.parametrize("when", ["idle", "judging", "stopped"])
def test_a_topic_that_is_made_again_is_judged_from_its_start(either, when, caplog):
    class Held(ObjectJudge):
        def judge_columns(self, candidates):
            if judged.is_set() and when == "judging":
                entered.set()
                assert remade.wait(60)
            return super().judge_columns(candidates)

    resets, judged, entered, remade = [], threading.Event(), threading.Event(), threading.Event()
    either.create().feed(numbered(range(100)))
    with working(either, Held(), on_reset=lambda: resets.append(1)) as worker:
        eventually(lambda: worker.tally.records == 100)
        judged.set()
        if when == "judging":
            either.feed(numbered([-1]))  # Its offset must not be committed for the new topic.
            assert entered.wait(60)
        if when != "stopped":
            make_again(either, numbered(range(100, 400)))
            remade.set()
            eventually(lambda: worker.tally.records >= 400)
    if when == "stopped":
        make_again(either, numbered(range(100, 400)))
    drain(either, on_reset=lambda: resets.append(1))

    verdicts = either.events("accepted")
    assert [verdict["candidate"]["number"] for verdict in verdicts] == list(range(400))
    assert len({verdict["id"] for verdict in verdicts}) == 400
    assert verdicts[0]["id"] == f"{either.topic}:0:0:0"
    assert verdicts[100]["id"] == f"{either.topic}@{verdicts[100]['source']['topic_id']}:0:0:0"
    assert resets == [1] and caplog.text.count("was deleted and made again") == 1


def test_retention_raises_no_alarm_behind_a_transactional_producer(either):
    either.create()
    with either.new_producer(transactional_id=f"feed-{either.topic}") as producer:
        producer.init_transactions()
        for number, end in enumerate([producer.commit_transaction, producer.abort_transaction]):
            producer.begin_transaction()
            producer.send(either.topic, facts([number])[0]).get(30)
            end()
            either.settle()
            drain(either)
    either.admin.delete_records({TopicPartition(either.topic, 0): 4})
    resets = []
    either.feed(facts([2]))
    drain(either, on_reset=lambda: resets.append(1))
    assert (either.ids(), resets) == ([0, 2], [])


def test_the_lag_is_all_that_waits_in_every_partition(either):
    either.create(partitions=4)
    for partition in range(4):
        either.feed(facts(range(2000)), partition=partition)
    with either.open() as transport:
        worker = Worker(transport, ObjectJudge(), limit=BatchLimit(100))
        worker.run(on_batch=lambda _: worker.stop())
        assert sum(transport.lag().values()) == 8000 - worker.tally.records
        either.feed(facts(range(50)), partition=3)
        eventually(lambda: sum(transport.lag().values()) == 8050 - worker.tally.records)


def test_a_second_group_on_the_same_outputs_is_refused(either):
    either.create()
    other = f"{either.topic}-b"
    with either.open() as first:
        for _ in ("before the first has joined", "and after"):
            for start in (None, "earliest"):
                with pytest.raises(TailsieveError, match=f"group '{Route(either.topic).group_id}' judges"):
                    either.open(group=other, start=start)
            eventually(lambda: first.poll(BatchLimit()) or first.assigned())
        either.feed(facts([0]))
        assert drain(either, group=other, output_prefix=f"{either.topic}.own").records == 1
        Worker(first, ObjectJudge()).run(until_drained=True)
    assert either.ids() == [0]


def test_of_two_groups_that_start_together_one_is_refused(kafka):
    def start(name):
        try:
            return kafka.open(group=f"{kafka.topic}-{name}")
        except RefusedError:
            return None

    kafka.create()
    with ThreadPoolExecutor(2) as threads:
        started = list(filter(None, threads.map(start, "ab")))
    for each in started:
        each.thing.close()
    assert len(started) == 1


def test_a_stopped_group_is_replaced_only_on_purpose_and_does_not_come_back_by_itself(kafka):
    kafka.create().feed(facts([0]))
    with kafka.open(start="earliest") as old:
        Worker(old, ObjectJudge()).run(until_drained=True)
        kafka.settle()
        old._disconnect()
        with pytest.raises(TailsieveError, match="hold the verdicts of the group"):
            kafka.open(group=f"{kafka.topic}-b")
        with kafka.open(group=f"{kafka.topic}-b", start="latest") as new:
            kafka.feed(facts([1]))
            Worker(new, ObjectJudge()).run(until_drained=True)
        with pytest.raises(RefusedError, match="a second time"):
            polled(old)
    with pytest.raises(TailsieveError, match="--start latest"):
        kafka.open()
    assert drain(kafka, start="latest").records == 0
    assert kafka.ids() == [0, 1]


def test_a_replay_may_write_to_a_running_groups_outputs(kafka):
    kafka.create().feed(facts([0]))
    with working(kafka) as live:
        eventually(lambda: live.tally.records)
        route = Route(kafka.topic, group=f"{kafka.topic}-replay")
        replay = KafkaTransport(Cluster(kafka.address), route, ends={0: 1})
        Worker(replay, ObjectJudge()).run(until_drained=True)
        replay.close()
    assert kafka.ids() == [0, 0]


def test_new_outputs_take_the_inputs_size_and_retention(either):
    own = {"max.message.bytes": "8000000", "retention.ms": "-1", "min.insync.replicas": "1"}
    either.create(configs=own)
    with either.new_producer(max_request_size=8_000_000) as producer:
        producer.send(either.topic, json.dumps(fact(id=0, note="x" * 2_000_000)).encode()).get(30)
    drain(either)
    names = [f"{either.topic}.{channel}" for channel in CHANNELS]
    found = either.admin.describe_configs([ConfigResource("topic", name) for name in names])["topic"]
    assert [{key: found[name][key]["value"] for key in own} for name in names] == [own] * 4
    assert either.ids() == [0]


def test_headers_that_describe_the_payload_are_renamed(either):
    names = ["__value_schema_id", "__TypeId__", "ce_id"]
    either.create().feed([*facts([0]), b"{"], headers=[(name, b"1") for name in [*names, "traceparent"]])
    drain(either)
    either.settle()
    for [record] in map(either.records, ("accepted", "dead-letters")):
        assert list(dict(record.headers)) == [*(f"source.{n}" for n in names), "traceparent", "content-type"]


def test_a_record_that_outlasts_the_session_and_a_rebalance_is_judged_once(either):
    class Slow(ObjectJudge):
        def judge_columns(self, candidates):
            judged.extend(candidates)
            time.sleep(0.2 * len(candidates))
            return super().judge_columns(candidates)

    judged, metrics = [], Metrics()
    either.create().feed([json.dumps([fact(id=number) for number in range(35)]).encode()])
    with working(either, Slow(), metrics) as first:
        eventually(lambda: judged)
        with working(either):
            eventually(lambda: first.tally.records)
    assert either.ids() == list(range(35)) and len(judged) == 35
    assert metrics.registry.get_sample_value("tailsieve_recoveries_total") == 0
