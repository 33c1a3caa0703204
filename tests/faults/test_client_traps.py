"""Where a Kafka client, used plainly, would lose records or hang."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from confluent_kafka import TopicPartition
from kafka import KafkaAdminClient, KafkaProducer, errors

from ops.chaos.stream import CODECS, Stream
from tailsieve.worker.settings import Cluster
from tailsieve.worker.stream.loop import Worker
from tailsieve.worker.transports.interface import TransportError
from tailsieve.worker.transports.kafka import internals
from tailsieve.worker.transports.kafka.librdkafka.reader import LibrdkafkaReader
from tailsieve.worker.transports.kafka.transport import KafkaTransport
from tests.faults.checks import SMALL, assert_exactly_once, connect, feed, work_off
from tests.worker.streams import echoed, eventually, polled


def test_a_commit_fails_if_the_epoch_moved_after_the_transaction_began(stream, validator, monkeypatch):
    def ongoing():
        listings = [each for node in admin.list_transactions().values() for each in node]
        names = [each.transactional_id for each in listings if each.state.value == "Ongoing"]
        return [name for name in names if stream.route.topic in name]

    feed(stream, 100)
    with (
        closing(KafkaAdminClient(bootstrap_servers=stream.address)) as admin,
        connect(stream, transaction_timeout=30) as transport,
    ):
        records, send_batch = polled(transport), internals.send_batch

        def fence_midway(producer, *batch):
            monkeypatch.undo()
            send_batch(producer, *batch)
            producer.flush()
            [name] = eventually(ongoing)
            with KafkaProducer(bootstrap_servers=stream.address, transactional_id=name) as rival:
                rival.init_transactions()
            return send_batch(producer, *batch)

        monkeypatch.setattr(internals, "send_batch", fence_midway)
        with pytest.raises(TransportError):
            transport.commit(records, echoed(records))
        assert stream.judged() == 0
        Worker(transport, validator).run(until_drained=True)
    assert_exactly_once(stream)


def test_the_offsets_of_an_aborted_transaction_are_never_committed(stream, validator, monkeypatch):
    commit, failures = KafkaProducer.commit_transaction, [errors.KafkaError("the commit failed")]

    def fail_once(producer):
        if failures:
            raise failures.pop()
        commit(producer)

    monkeypatch.setattr(KafkaProducer, "commit_transaction", fail_once)
    feed(stream, 600)
    assert work_off(stream, validator).records == 600
    assert not failures
    assert_exactly_once(stream)


def test_a_commit_gives_up_while_the_broker_is_away(stream, broker, validator, monkeypatch):
    def crash_first(producer, *arguments):
        monkeypatch.undo()
        broker.kill()
        producer.send_offsets_to_transaction(*arguments)

    feed(stream, 100)
    with connect(stream, transaction_timeout=2) as transport, ThreadPoolExecutor(1) as threads:
        records = polled(transport)
        monkeypatch.setattr(KafkaProducer, "send_offsets_to_transaction", crash_first)
        try:
            assert isinstance(
                threads.submit(transport.commit, records, echoed(records)).exception(90), TransportError
            )
        finally:
            broker.kill()
            broker.start()
        Worker(transport, validator).run(until_drained=True)
    assert_exactly_once(stream)


def test_a_join_completes_although_a_member_is_slow_between_polls(stream, validator):
    def more_until(worker):
        eventually(lambda: feed(stream, 10) or worker.tally.records)

    with connect(stream) as first, connect(stream) as second, ThreadPoolExecutor(2) as threads:
        workers = [Worker(first, validator), Worker(second, validator)]
        runs = []
        try:
            for worker in workers:
                runs.append(threads.submit(worker.run, on_batch=lambda _: time.sleep(0.4)))
                more_until(worker)
            stream.drain()
        finally:
            for worker in workers:
                worker.stop()
        assert all(run.result(60).records for run in runs)
    assert_exactly_once(stream)


@pytest.mark.parametrize("client", ["kafka-python", "librdkafka"])
def test_each_codec_with_unreadable_and_oversized_records(stream, validator, client):
    for codec in CODECS:
        feed(stream, 1000, codec)
    tally = work_off(stream, validator, client)
    assert tally.dead_letters["verdict_too_big"] == 1
    assert assert_exactly_once(stream).dead_letters == 1 + len(CODECS)


def test_records_that_librdkafka_passes_over_are_read_again(broker, validator, monkeypatch, caplog):
    seek, jumps = LibrdkafkaReader.seek, [700]

    def seek_and_jump(reader, offsets):
        seek(reader, offsets)
        if offsets and jumps:
            reader._consumer.incremental_unassign([TopicPartition(stream.route.topic, 0)])
            reader._consumer.incremental_assign([TopicPartition(stream.route.topic, 0, jumps.pop())])

    monkeypatch.setattr(LibrdkafkaReader, "seek", seek_and_jump)
    with closing(Stream(broker.address, "passed-over", 1, 1)) as stream:
        feed(stream, 1500)
        with closing(KafkaTransport(Cluster(broker.address), stream.route, "librdkafka")) as transport:
            Worker(transport, validator, limit=SMALL).run(until_drained=True)
        assert_exactly_once(stream)
    assert "passed over records" in caplog.text
