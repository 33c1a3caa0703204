"""A worker inside the test's process, and the check that ends each fault test."""

from contextlib import closing

from ops.chaos.audit import audit
from tailsieve.worker.settings import BatchLimit, Cluster
from tailsieve.worker.stream.loop import Worker
from tailsieve.worker.transports.kafka.transport import KafkaTransport

SMALL = BatchLimit(200)


def connect(stream, transaction_timeout=5, client="kafka-python"):
    cluster = Cluster(
        stream.address, connect_timeout=30, session_timeout=3, transaction_timeout=transaction_timeout
    )
    return closing(KafkaTransport(cluster, stream.route, client))


def feed(stream, count, codec="none"):
    stream.feed(count, codec)
    stream.flush()


def work_off(stream, validator, client="kafka-python"):
    with connect(stream, client=client) as transport:
        return Worker(transport, validator, limit=SMALL).run(until_drained=True)


def assert_exactly_once(stream):
    result = audit(stream)
    assert result.passed, str(result)
    assert result.verdicts + result.dead_letters == stream.fed > 0
    return result
