"""Topics of one partition in which commands keep their state."""

from contextlib import closing

from kafka import KafkaAdminClient

from tailsieve.worker.settings import Cluster
from tailsieve.worker.transports.kafka.clients import plain_producer
from tailsieve.worker.transports.kafka.ranges import fetch_range, log_ends
from tailsieve.worker.transports.kafka.topics import describe


def read_journal(admin: KafkaAdminClient, cluster: Cluster, topic: str) -> dict[int, bytes]:
    """The entries by offset. A topic that does not exist has none."""
    if not describe(admin, [topic]):
        return {}
    return {
        offset: value or b""
        for records in fetch_range(cluster, topic, *log_ends(admin, cluster, topic))
        for offset, value in zip(records.offsets.tolist(), records.values, strict=True)
    }


def append_entry(cluster: Cluster, topic: str, entry: bytes) -> None:
    with closing(plain_producer(cluster)) as producer:
        producer.send(topic, entry, partition=0).get(cluster.connect_timeout)
