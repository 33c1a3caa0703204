"""The producing side: one transaction a batch."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

from kafka import OffsetAndMetadata, TopicPartition, errors
from kafka.structs import ConsumerGroupMetadata

from tailsieve.worker.settings import Cluster
from tailsieve.worker.transports.interface import Output
from tailsieve.worker.transports.kafka.clients import producer_client
from tailsieve.worker.transports.kafka.deadlines import within
from tailsieve.worker.transports.kafka.topics import Layout

log = logging.getLogger(__name__)

ABORT_SECONDS = 2
FRAMING_BYTES = 128
"""Room for the headers of a record batch and of its one record."""


class Writer:
    """Good until its first failure: a later transaction would commit a failed one's offsets."""

    def __init__(self, cluster: Cluster, transactional_id: str, layout: Layout) -> None:
        self.capacity = {c: topic.message_limit - FRAMING_BYTES for c, topic in layout.outputs.items()}
        self._layout = layout
        self._timeout = cluster.transaction_timeout
        self._receipts: list[Any] = []
        limits = [topic.message_limit for topic in layout.outputs.values()]
        self._producer = producer_client(cluster, transactional_id, limits)

    def start(self) -> None:
        """Aborts whatever an earlier writer with this id left open."""
        self._producer.init_transactions()
        for topic in self._layout.outputs.values():
            self._producer.partitions_for(topic.name)

    def publish(self, outputs: Sequence[Output]) -> None:
        self._producer.begin_transaction()
        send, topics, inputs = self._producer.send, self._layout.outputs, self._layout.partitions
        self._receipts = receipts = []
        for output in outputs:
            topic = topics[output.channel]
            # Mirroring the input's partition keeps its order and saves hashing the key.
            mirrored = topic.partitions == inputs or output.key is None
            partition = output.partition % topic.partitions if mirrored else None
            receipts.append(send(topic.name, output.value, output.key, output.headers, partition))

    def commit(self, offsets: dict[TopicPartition, OffsetAndMetadata], member: ConsumerGroupMetadata) -> None:
        self._commit(lambda: self._producer.send_offsets_to_transaction(offsets, member))

    def commit_with_note(self, topic: str, note: bytes) -> None:
        """For a reader with no group, whose progress is a record in a topic."""
        self._receipts.append(self._producer.send(topic, note, partition=0))
        self._commit(lambda: None)

    def _commit(self, add_offsets: Callable[[], None]) -> None:
        # 1. Wait for the broker's answer to every record.
        self._producer.flush(self._timeout)
        # 2. Check each one: flush does not raise for a failed record, and neither does the commit.
        for receipt in self._receipts:
            if not receipt.succeeded():
                receipt.get(self._timeout)
        self._receipts = []

        def finish() -> None:
            # 3. Add the offsets. The broker refuses them if the member has lost its partitions.
            add_offsets()
            # 4. Make the outputs and the offsets visible together.
            self._producer.commit_transaction()

        within(self._timeout, "the transaction", finish)

    def abort(self) -> None:
        """Spares readers the wait for the broker to time the transaction out, if it can be reached."""
        try:
            within(ABORT_SECONDS, "the abort", self._producer.abort_transaction)
        except errors.KafkaError as error:
            log.info("Left the transaction for the broker to abort: %s", error)

    def close(self) -> None:
        try:
            self._producer.close(timeout=1)
        except errors.KafkaTimeoutError:
            # With records unsent, `close` raises from its flush and leaves the sender thread running.
            self._producer._sender.force_close()
            self._producer._closed = True
