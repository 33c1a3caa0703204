"""The consuming side: batches that always continue from the group's committed offsets."""

import logging
from collections.abc import Callable

from kafka import OffsetAndMetadata, TopicPartition, errors
from kafka.structs import ConsumerGroupMetadata, MemberState

from tailsieve.worker.settings import BatchLimit, Cluster, Route
from tailsieve.worker.transports.interface import Record
from tailsieve.worker.transports.kafka.clients import consumer_client
from tailsieve.worker.transports.kafka.deadlines import within

log = logging.getLogger(__name__)

POLL_MS = 250
LOOKUP_MS = 2000


class Reader:
    """After a poll, `offsets` is what to commit for the batch and `membership` is who may commit it."""

    def __init__(
        self, cluster: Cluster, route: Route, limit: BatchLimit, on_reset: Callable[[], None]
    ) -> None:
        self.offsets: dict[TopicPartition, OffsetAndMetadata] = {}
        self.membership: ConsumerGroupMetadata | None = None
        self._limit = limit
        self._on_reset = on_reset
        self._cluster = cluster
        self._topic = route.topic
        self._reached = self._away = False
        self._consumer = consumer_client(cluster, route.group_id)

    def start(self) -> None:
        self._consumer.subscribe([self._topic])
        # A leader that joins before it has the topic's metadata assigns no partition to anyone.
        seconds = self._cluster.connect_timeout
        if not within(seconds, "reading metadata", lambda: self._consumer.partitions_for_topic(self._topic)):
            raise errors.UnknownTopicOrPartitionError(self._topic)

    def poll(self) -> list[Record]:
        self.offsets = {}
        gone: dict[TopicPartition, int] = {}
        try:
            fetched = self._consumer.poll(POLL_MS, self._limit.records)
        except errors.NoOffsetForPartitionError:
            fetched, self.membership = {}, None
        except errors.OffsetOutOfRangeError as error:
            fetched, gone = {}, error.args[0]

        if not self._in_touch():
            self.membership = None
            return []

        # kafka-python keeps its positions through a rebalance, although another member may have
        # held the partition in between. So each new generation starts from the committed offsets.
        membership = self._consumer.group_metadata()
        if membership != self.membership:
            joined = membership.state == MemberState.STABLE
            self.membership = membership if joined and self._rewind() else None
            return []
        self._restart_partitions(gone)
        return self._bound(fetched)

    def lag(self) -> dict[int, int]:
        if self.membership is None:
            return {}
        lags = {}
        for partition in self._consumer.assignment():
            end = self._consumer.highwater(partition)
            if end is not None and (position := self._consumer.position(partition, 0)) is not None:
                lags[partition.partition] = max(0, end - position)
        return lags

    def positions(self) -> dict[int, int]:
        return {
            held.partition: self._consumer.position(held, LOOKUP_MS) or 0
            for held in self._consumer.assignment()
        }

    def pause(self, partitions: set[int]) -> None:
        self._consumer.pause(*(held for held in self._consumer.assignment() if held.partition in partitions))

    def drained(self) -> bool:
        if self.membership is None or not self._consumer.assignment():
            return False
        # Transaction markers take offsets, so the end is a position, not a last record.
        partitions = list(self._consumer.assignment())
        ends = self._consumer.end_offsets(partitions, int(self._cluster.connect_timeout * 1000))
        return all((self._consumer.position(p, LOOKUP_MS) or 0) >= end for p, end in ends.items())

    def close(self) -> None:
        self._consumer.close(autocommit=False, timeout_ms=LOOKUP_MS)

    def _in_touch(self) -> bool:
        """Whether the group's coordinator answers. A poll gives no sign: it just returns nothing."""
        found = self._consumer._coordinator.coordinator_id is not None
        if found and self._away:
            log.info("Kafka is back")
        elif not found and self._reached and not self._away:
            log.warning("Kafka at %s is away. Waiting for it.", self._cluster.bootstrap_servers)
        self._reached |= found
        self._away = self._reached and not found
        return found

    def _rewind(self) -> bool:
        partitions = sorted(self._consumer.assignment())
        # A partition that this member keeps would stay paused, with records to read again.
        self._consumer.resume(*partitions)
        for partition in partitions:
            try:
                committed = self._consumer.committed(partition, timeout_ms=LOOKUP_MS)
            except errors.KafkaTimeoutError:
                log.info("Waiting for the committed offset of partition %d", partition.partition)
                return False
            if committed is None:  # A partition added since the group began: all of it is new.
                self._consumer.seek_to_beginning(partition)
            else:
                self._consumer.seek(partition, committed)
        log.info("Reading partitions %s", [partition.partition for partition in partitions])
        return True

    def _restart_partitions(self, offsets: dict[TopicPartition, int]) -> None:
        for partition, offset in offsets.items():
            log.error(
                "Offset %d of %s partition %d is gone, so records may have been deleted before they "
                "were judged. Resuming from the earliest that remains.",
                offset,
                *partition,
            )
            self._consumer.seek_to_beginning(partition)
            self._on_reset()

    def _bound(self, fetched: dict[TopicPartition, list[Record]]) -> list[Record]:
        """Puts back what is over the byte limit, since the producer has no back-pressure."""
        batch: list[Record] = []
        room = self._limit.bytes
        for partition, records in fetched.items():
            for record in records:
                if room <= 0:
                    self._consumer.seek(partition, record.offset)
                    following = record.offset
                    break
                room -= len(record.value or b"")
                batch.append(record)
            else:
                following = records[-1].offset + 1
            self.offsets[partition] = OffsetAndMetadata(following)
        return batch
