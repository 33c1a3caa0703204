"""The producing side on librdkafka: one transaction a batch."""

import logging
from collections.abc import Sequence
from typing import Any

from confluent_kafka import KafkaException, Producer

from tailsieve.worker.settings import Cluster
from tailsieve.worker.transports.interface import Output
from tailsieve.worker.transports.kafka.topics import Layout
from tailsieve.worker.transports.kafka.writer import ABORT_SECONDS, FRAMING_BYTES
from tailsieve.worker.transports.librdkafka.clients import connection, translated

log = logging.getLogger(__name__)

_BY_KEY = -1


class Writer:
    """Good until its first failure."""

    def __init__(self, cluster: Cluster, transactional_id: str, layout: Layout) -> None:
        self.capacity = {
            channel: topic.message_limit - FRAMING_BYTES for channel, topic in layout.outputs.items()
        }
        self._cluster, self._layout = cluster, layout
        limits = [topic.message_limit for topic in layout.outputs.values()]
        settings = {
            "transactional.id": transactional_id,
            "transaction.timeout.ms": int(cluster.transaction_timeout * 1000),
            # Java's and kafka-python's, so a key lands on the same partition.
            "partitioner": "murmur2_random",
            "compression.type": "lz4",
            "batch.size": min(1 << 20, *limits) - FRAMING_BYTES,
            "message.max.bytes": min(max(*limits, 1000), 10**9),
            "linger.ms": 500,  # Each transaction flushes.
            "queue.buffering.max.messages": 0,  # The batch is bounded already.
        }
        with translated():
            self._producer = Producer(connection(cluster) | settings)

    def start(self) -> None:
        """Aborts whatever an earlier writer with this id left open."""
        with translated():
            self._producer.init_transactions(self._cluster.connect_timeout)

    def publish(self, outputs: Sequence[Output]) -> None:
        produce: Any = self._producer.produce
        inputs = self._layout.partitions
        topics = {channel: (topic.name, topic.partitions) for channel, topic in self._layout.outputs.items()}
        with translated():
            self._producer.begin_transaction()
            for output in outputs:
                name, count = topics[output.channel]
                partition = output.partition % count if count == inputs or output.key is None else _BY_KEY
                produce(name, output.value, output.key, partition, None, None, 0, output.headers)

    def commit(self, offsets: Any, member: Any) -> None:
        """The steps go in kafka-python's order. The commit fails if any record did."""
        with translated():
            self._producer.flush(self._cluster.transaction_timeout)
            self._producer.send_offsets_to_transaction(offsets, member, self._cluster.transaction_timeout)
            self._producer.commit_transaction(self._cluster.transaction_timeout)

    def abort(self) -> None:
        try:
            self._producer.abort_transaction(ABORT_SECONDS)
        except KafkaException as error:
            log.info("Left the transaction for the broker to abort: %s", error)

    def close(self) -> None:
        self._producer.purge(blocking=False)
