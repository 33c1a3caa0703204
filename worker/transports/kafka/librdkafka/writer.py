"""The producing side on librdkafka."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from confluent_kafka import KafkaException, Producer, TopicPartition

from tailsieve.worker.settings import Cluster
from tailsieve.worker.transports.headers import unpack_headers
from tailsieve.worker.transports.interface import TransportTimeoutError
from tailsieve.worker.transports.kafka.client import ABORT_SECONDS, BATCH_BYTES, Delivery
from tailsieve.worker.transports.kafka.librdkafka.clients import connection, own_errors
from tailsieve.worker.transports.kafka.topics import Layout
from tailsieve.worker.transports.records import Outputs

log = logging.getLogger(__name__)


class LibrdkafkaWriter:
    def __init__(self, cluster: Cluster, transactional_id: str, layout: Layout) -> None:
        self._cluster = cluster
        limits = [topic.message_limit for topic in layout.outputs.values()]
        settings = {
            "transactional.id": transactional_id,
            "transaction.timeout.ms": int(cluster.transaction_timeout * 1000),
            "compression.type": cluster.compression,
            # The broker applies a topic's `max.message.bytes` to whole batches.
            "batch.size": min(BATCH_BYTES, *layout.capacity.values()),
            "message.max.bytes": min(max(*limits, 1000), 10**9),
            "linger.ms": 500,  # Each transaction flushes.
            "queue.buffering.max.messages": 0,  # The batch is bounded already.
        }
        with own_errors():
            self._producer = Producer(connection(cluster) | settings)

    def start(self) -> None:
        with own_errors():
            self._producer.init_transactions(self._cluster.connect_timeout)

    def send(self, outputs: Outputs, deliveries: Sequence[Delivery]) -> None:
        produce: Any = self._producer.produce
        keys, values, packed = outputs.keys.tolist(), outputs.values.tolist(), outputs.headers.tolist()
        headers = {each: unpack_headers(each) for each in set(packed)}
        with own_errors():
            self._producer.begin_transaction()
            for topic, partition, _, places in deliveries:
                for at in places.tolist():
                    produce(topic, values[at], keys[at], partition, None, None, 0, headers[packed[at]])

    def flush(self) -> None:
        """A refused record makes the next step of the transaction fail."""
        with own_errors():
            if unsent := self._producer.flush(self._cluster.transaction_timeout):
                raise TransportTimeoutError(f"the broker did not take {unsent:,} records in time")

    def commit(self, topic: str, offsets: Mapping[int, int], membership: Any) -> None:
        stored = [TopicPartition(topic, number, at) for number, at in offsets.items()]
        with own_errors():
            self._producer.send_offsets_to_transaction(stored, membership, self._cluster.transaction_timeout)
            self._producer.commit_transaction(self._cluster.transaction_timeout)

    def abort(self) -> None:
        try:
            self._producer.abort_transaction(ABORT_SECONDS)
        except KafkaException as error:
            log.info("Left the transaction for the broker to abort: %s", error)

    def close(self) -> None:
        self._producer.purge(blocking=False)
