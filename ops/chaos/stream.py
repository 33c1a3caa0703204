"""The input of a run: its topics, numbered candidates, and how far the workers have got."""

import time
from contextlib import closing
from typing import Any

from confluent_kafka import Consumer, KafkaException, Producer, TopicPartition
from kafka import KafkaAdminClient

from ops.chaos.waiting import require
from tailsieve.worker.settings import Route

CODECS = ("none", "gzip", "snappy", "lz4", "zstd")
OUTPUT_LIMIT = 100_000
CLASSES = {
    "bird": ["kestrel", "sparrow", "heron", "swift", "raven", "wren", "owl", "finch"],
    "fruit": ["apple", "pear", "plum", "mango", "fig", "lemon", "quince", "guava"],
    "city": ["Paris", "Lima", "Oslo", "Cairo", "Accra", "Dili", "Rome", "Tokyo"],
    "instrument": ["piano", "violin", "flute", "cello", "harp", "oboe", "tuba", "lute"],
    "metal": ["iron", "copper", "zinc", "tin", "gold", "silver", "nickel", "cobalt"],
}
_FACTS = [
    f'"subject":"{subject}","relation":"isA","object":"{kind}"'.encode()
    for subject in ["xqzzy", *(name for names in CLASSES.values() for name in names)]
    for kind in CLASSES
]


def unreadable(number: int) -> bool:
    return number % 1000 == 499


def oversized(number: int) -> bool:
    return number % 10_000 == 777


def record(number: int) -> bytes:
    if unreadable(number):
        return b"{not a candidate"
    padding = b',"note":"%s"' % (b"x" * OUTPUT_LIMIT) if oversized(number) else b""
    return b'{"id":%d,%s%s}' % (number, _FACTS[number % len(_FACTS)], padding)


def connection(address: str) -> dict[str, Any]:
    return {"bootstrap.servers": address, "log_level": 0, "reconnect.backoff.max.ms": 1000}


class Stream:
    """Creates the topics. A record's key is its number, which its verdict or dead letter keeps."""

    def __init__(self, address: str, topic: str, partitions: int, replicas: int) -> None:
        self.address, self.route, self.fed = address, Route(topic), 0
        self._partitions = partitions
        self._refusals: list[object] = []
        shape = {"num_partitions": partitions, "replication_factor": replicas}
        limited = shape | {"configs": {"max.message.bytes": str(OUTPUT_LIMIT)}}
        with closing(KafkaAdminClient(bootstrap_servers=address.split(","))) as admin:
            topics = {topic: shape} | dict.fromkeys(self.route.outputs.values(), limited)
            admin.create_topics(topics, wait_for_metadata=True)
        patient = connection(address) | {
            "enable.idempotence": True,
            "message.timeout.ms": 0,
            "linger.ms": 50,
            "queue.buffering.max.messages": 0,
            "delivery.report.only.error": True,
            "on_delivery": lambda error, _: self._refusals.append(error),
        }
        self._producers = {codec: Producer(patient | {"compression.type": codec}) for codec in CODECS}
        # It only reads the group's offsets, and never joins.
        observer = {"group.id": self.route.group_id, "enable.auto.commit": False}
        self._observer = Consumer(connection(address) | observer | {"isolation.level": "read_uncommitted"})

    def feed(self, count: int, codec: str = "none") -> None:
        """Queues the next records, spread over the partitions."""
        producer, topic = self._producers[codec], self.route.topic
        for number in range(self.fed, self.fed + count):
            producer.produce(topic, record(number), b"%d" % number, number % self._partitions)
        self.fed += count
        producer.poll(0)

    def flush(self) -> None:
        producers = self._producers.values()
        require(120, lambda: not sum(each.flush(1) for each in producers), "Kafka to take the input")
        if self._refusals:
            raise KafkaException(self._refusals[0])

    def judged(self) -> int:
        """How many records the group has committed. 0 while Kafka cannot say."""
        partitions = [TopicPartition(self.route.topic, number) for number in range(self._partitions)]
        try:
            return sum(max(0, each.offset) for each in self._observer.committed(partitions, 2))
        except KafkaException:
            return 0

    def drain(self, seconds: float = 120) -> None:
        self.flush()
        require(seconds, lambda: self.judged() >= self.fed, "the workers to judge all the input")

    def leader(self, topic: str, partition: int = 0) -> int:
        """The id of the node that leads a partition."""
        for _ in range(120):
            try:
                found = self._observer.list_topics(topic, 2).topics[topic].partitions.get(partition)
            except KafkaException:
                continue
            if found is not None and found.leader > 0:
                return int(found.leader)
            time.sleep(0.5)
        raise KafkaException(f"{topic} has no leader")

    def close(self) -> None:
        self._observer.close()
        for producer in self._producers.values():
            producer.purge()
        self._producers.clear()
