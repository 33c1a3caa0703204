"""Topics, starting points and record shapes, on real Kafka."""

import base64
import json
import random
import socket
import threading

import msgpack
import pytest
from kafka import TopicPartition
from kafka.admin import ConfigResource

from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.security import Security
from tailsieve.worker.settings import CHANNELS, Cluster, Route
from tailsieve.worker.stream.loop import Worker
from tailsieve.worker.transports.kafka.transport import KafkaTransport
from tests.worker.streams import ObjectJudge, eventually, fact, facts, polled, send


def drain(kafka, output="json", **options):
    with kafka.open(**options) as transport:
        return Worker(transport, ObjectJudge(), output=output).run(until_drained=True)


def test_an_absent_broker_is_named():
    with socket.socket() as deaf:  # Bound, so that nothing else can answer, but not listening.
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(TailsieveError, match=f"Cannot use Kafka at {address}"):
            KafkaTransport(Cluster(address, connect_timeout=1), Route())


def test_a_silent_tls_peer_times_out_and_leaves_no_thread():
    before = set(threading.enumerate())
    with socket.create_server(("127.0.0.1", 0)) as silent:
        cluster = Cluster(f"127.0.0.1:{silent.getsockname()[1]}", 1, security=Security(tls=True))
        with pytest.raises(TailsieveError, match="no SSL connection in 1 s"):
            KafkaTransport(cluster, Route())
        eventually(lambda: set(threading.enumerate()) <= before)


@pytest.mark.usefixtures("either")
def test_a_header_name_that_is_not_utf8_is_mended(kafka):
    class Latin1(str):
        def encode(self, *_):
            return super().encode("latin-1")

    kafka.create().feed(facts([0, 1]), headers=[(Latin1("caf\xe9"), b"\xff"), ("trace", b"7")])
    drain(kafka)
    assert kafka.ids() == [0, 1]
    assert [each.headers[:2] for each in kafka.records("accepted")] == [
        [("caf\ufffd", b"\xff"), ("trace", b"7")]
    ] * 2


def test_an_absent_input_is_named_and_nothing_is_created(kafka):
    with pytest.raises(TailsieveError, match=f"'{kafka.topic}' does not exist"):
        kafka.open()
    assert not [name for name in kafka.admin.list_topics() if name.startswith(kafka.topic)]


def test_a_compacted_output_is_refused(kafka):
    kafka.create().create(".rejected", configs={"cleanup.policy": "compact,delete"})
    with pytest.raises(TailsieveError, match="rejected' is compacted"):
        kafka.open()


def test_a_timeout_that_the_broker_refuses_is_not_retried_for_ever(kafka):
    with pytest.raises(TailsieveError, match="--transaction-timeout"):
        drain(kafka.create(), cluster=Cluster(kafka.address, transaction_timeout=3600))


@pytest.mark.usefixtures("either")
def test_outputs_mirror_the_input_and_keep_keys_and_headers(kafka):
    kafka.create(partitions=3, configs={"cleanup.policy": "compact"})
    headers = [("trace", b"t-1"), ("Content-Type", b"application/json")]
    kafka.feed(facts([0]), key=b"key", headers=headers, partition=2)
    kafka.feed([msgpack.packb([fact(id=1, raw=b"\x00")])], key=b"key", headers=headers, partition=2)
    drain(kafka, "msgpack")

    names = [f"{kafka.topic}.{channel}" for channel in CHANNELS]
    assert [len(topic["partitions"]) for topic in kafka.admin.describe_topics(names)] == [3] * 4
    configs = kafka.admin.describe_configs([ConfigResource("topic", name) for name in names])["topic"]
    assert [configs[name]["cleanup.policy"]["value"] for name in names] == ["delete"] * 4
    kafka.settle()
    records = kafka.records("accepted")
    assert [msgpack.unpackb(r.value)["candidate"] for r in records] == [fact(id=0), fact(id=1, raw=b"\x00")]
    rewritten = [("trace", b"t-1"), ("content-type", b"application/msgpack")]
    assert [(r.partition, r.key, r.headers) for r in records] == [(2, b"key", rewritten)] * 2


@pytest.mark.usefixtures("either")
def test_an_output_with_fewer_partitions_takes_keyed_and_unkeyed_records(kafka):
    kafka.create(partitions=3).create(".accepted", partitions=2)
    kafka.feed(facts([0]), key=None, partition=2)
    kafka.feed(facts([1]), partition=2)
    drain(kafka)
    assert kafka.ids() == [0, 1]


@pytest.mark.usefixtures("either")
def test_what_is_too_big_for_its_topic_becomes_a_cut_dead_letter(kafka):
    small = {"max.message.bytes": "2000"}
    kafka.create().create(".accepted", configs=small).create(".dead-letters", configs=small)
    big = json.dumps(fact(id="big", padding=random.Random(0).randbytes(3000).hex())).encode()
    kafka.feed([*facts(range(50)), big, *facts(range(50, 100))])
    kafka.feed(facts([100]), key=random.Random(0).randbytes(3000))
    drain(kafka)

    assert kafka.ids() == list(range(100))
    cut, keyless = kafka.events("dead-letters")
    assert (cut["cause"], cut["truncated"], cut["size"]) == ("verdict_too_big", True, len(big))
    assert cut["source"]["offset"] == 50
    assert base64.b64decode(cut["original"])[:1000] == big[:1000]
    assert (keyless["truncated"], base64.b64decode(keyless["original"])) == (True, facts([100])[0])


def test_a_group_without_offsets_needs_start_once_there_are_verdicts(kafka):
    kafka.create().feed(facts([0]))
    drain(kafka)
    kafka.settle()
    with pytest.raises(TailsieveError, match="--start"):
        kafka.open(group=f"{kafka.topic}-b")
    assert drain(kafka, group=f"{kafka.topic}-b", start="earliest").records == 1


def test_aborted_verdicts_do_not_hold_up_a_new_group(kafka):
    kafka.create().feed(facts([0]))
    with kafka.open() as transport:
        send(transport, polled(transport))
        eventually(lambda: kafka.records("accepted", "read_uncommitted"))
    kafka.settle()
    drain(kafka, group=f"{kafka.topic}-b")
    assert kafka.ids() == [0]


def test_latest_is_fixed_at_the_first_start(kafka):
    kafka.create().feed(facts([0]))
    with kafka.open(start="latest"):
        kafka.feed(facts([1]))
    drain(kafka, start="latest")
    assert kafka.ids() == [1]


@pytest.mark.usefixtures("either")
def test_an_added_partition_is_read_from_its_beginning(kafka):
    kafka.create().feed(facts([0]))
    drain(kafka, start="latest")
    kafka.admin.create_partitions({kafka.topic: 2})
    eventually(lambda: len(kafka.admin.describe_topics([kafka.topic])[0]["partitions"]) == 2)
    with kafka.new_producer() as producer:
        producer.send(kafka.topic, facts([1])[0], partition=1).get(30)
    drain(kafka, start="latest")
    assert kafka.ids() == [1]


@pytest.mark.usefixtures("either")
def test_offsets_lost_to_retention_are_reported(kafka, caplog):
    kafka.create().feed(facts(range(5)))
    with kafka.open():
        kafka.admin.delete_records({TopicPartition(kafka.topic, 0): 3})
    resets = []
    drain(kafka, on_reset=lambda: resets.append(1))
    assert (kafka.ids(), resets) == ([3, 4], [1])
    assert "Offset 0" in caplog.text


@pytest.mark.usefixtures("either")
def test_aborted_input_is_not_judged_and_markers_do_not_stop_the_drain(kafka):
    kafka.create()
    with kafka.new_producer(transactional_id=kafka.topic, compression_type="zstd") as producer:
        producer.init_transactions()
        for number, end in enumerate([producer.commit_transaction, producer.abort_transaction]):
            producer.begin_transaction()
            producer.send(kafka.topic, facts([number])[0]).get(30)
            end()
    kafka.settle()
    drain(kafka)
    assert kafka.ids() == [0]
