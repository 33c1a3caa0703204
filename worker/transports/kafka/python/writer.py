"""The producing side on kafka-python."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from kafka import OffsetAndMetadata, TopicPartition, errors

from tailsieve.worker.settings import Cluster
from tailsieve.worker.transports.interface import TransportError
from tailsieve.worker.transports.kafka import internals
from tailsieve.worker.transports.kafka.client import ABORT_SECONDS, BATCH_BYTES, Delivery
from tailsieve.worker.transports.kafka.clients import producer_client
from tailsieve.worker.transports.kafka.deadlines import within
from tailsieve.worker.transports.kafka.errors import own_errors
from tailsieve.worker.transports.kafka.python.joining import Joiner
from tailsieve.worker.transports.kafka.topics import Layout
from tailsieve.worker.transports.records import Outputs

log = logging.getLogger(__name__)


class PythonWriter:
    def __init__(self, cluster: Cluster, transactional_id: str, layout: Layout) -> None:
        self._topics = [topic.name for topic in layout.outputs.values()]
        self._timeout = cluster.transaction_timeout
        self._receipts: list[Any] = []
        largest = max(topic.message_limit for topic in layout.outputs.values())
        with own_errors():
            self._producer = producer_client(cluster, transactional_id, max(largest, BATCH_BYTES))
        internals.never_split_batches(self._producer)

    def start(self) -> None:
        with own_errors():
            self._producer.init_transactions()
            for topic in self._topics:
                self._producer.partitions_for(topic)

    def send(self, outputs: Outputs, deliveries: Sequence[Delivery]) -> None:
        joiner = Joiner(outputs.keys, outputs.values, outputs.headers)
        with own_errors():
            self._producer.begin_transaction()
            self._receipts = [
                internals.send_batch(self._producer, TopicPartition(topic, partition), body, count)
                for topic, partition, limit, places in deliveries
                for body, count in joiner.bodies(places, min(limit, BATCH_BYTES))
            ]
        internals.start_sending(self._producer)

    def flush(self) -> None:
        """The library's flush does not raise for a refused batch, and neither does its commit."""
        with own_errors():
            self._producer.flush(self._timeout)
            for refusal in filter(None, map(internals.refusal_of, self._receipts)):
                raise refusal

    def commit(self, topic: str, offsets: Mapping[int, int], membership: Any) -> None:
        def finish() -> None:
            stored = {TopicPartition(topic, number): OffsetAndMetadata(at) for number, at in offsets.items()}
            self._producer.send_offsets_to_transaction(stored, membership)
            self._producer.commit_transaction()

        with own_errors():
            within(self._timeout, "the transaction", finish)

    def commit_with_note(self, topic: str, note: bytes) -> None:
        """For a reader with no group, whose progress is a record in a topic."""
        with own_errors():
            receipt = self._producer.send(topic, note, partition=0)
            self.flush()
            receipt.get(self._timeout)
            within(self._timeout, "the transaction", self._producer.commit_transaction)

    def abort(self) -> None:
        try:
            within(ABORT_SECONDS, "the abort", self._producer.abort_transaction)
        except (errors.KafkaError, TransportError) as error:
            log.info("Left the transaction for the broker to abort: %s", error)

    def close(self) -> None:
        try:
            self._producer.close(timeout=1)
        except errors.KafkaTimeoutError:
            internals.force_close(self._producer)
