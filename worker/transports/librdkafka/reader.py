"""The consuming side on librdkafka."""

import logging
from collections.abc import Callable
from itertools import accumulate
from operator import itemgetter
from typing import Any

from confluent_kafka import Consumer, KafkaError, KafkaException, Message, TopicPartition
from kafka import errors

from tailsieve.worker.settings import BatchLimit, Cluster, Route
from tailsieve.worker.transports.interface import Fetched, Record
from tailsieve.worker.transports.kafka.deadlines import within
from tailsieve.worker.transports.librdkafka.clients import connection, translated

log = logging.getLogger(__name__)

POLL_SECONDS = 0.25


def _headers(message: Message) -> Any:
    """confluent-kafka cannot give the headers of a record if one's name is not UTF-8."""
    try:
        return message.headers()
    except (UnicodeDecodeError, SystemError):
        return None


class Reader:
    """After a poll, `offsets` is what to commit for the batch and `membership` is who may commit it."""

    def __init__(
        self, cluster: Cluster, route: Route, limit: BatchLimit, on_reset: Callable[[], None]
    ) -> None:
        self.offsets: list[TopicPartition] = []
        self.membership: Any = None
        self._topic, self._limit, self._on_reset = route.topic, limit, on_reset
        self._timeout = cluster.connect_timeout
        self._held_back: list[Fetched] = []
        self._joined = self._rebalanced = self._broken = False
        settings = {
            "group.id": route.group_id,
            "partition.assignment.strategy": "cooperative-sticky",
            "enable.auto.commit": False,
            "enable.auto.offset.store": False,
            "auto.offset.reset": "error",
            "isolation.level": "read_committed",
            "session.timeout.ms": int(cluster.session_timeout * 1000),
            "heartbeat.interval.ms": int(cluster.session_timeout * 1000 / 5),
            "max.poll.interval.ms": int(max(cluster.session_timeout, 300) * 1000),
            "fetch.wait.max.ms": 100,
            "fetch.queue.backoff.ms": 10,
            "queued.max.messages.kbytes": 16384,
            "topic.metadata.refresh.interval.ms": 30_000,
            "error_cb": self._on_error,
        }
        with translated():
            self._consumer = Consumer(connection(cluster) | settings)

    def start(self) -> None:
        with translated():
            self._consumer.subscribe(
                [self._topic], on_assign=self._on_change, on_revoke=self._on_change, on_lost=self._on_lost
            )

    def _on_change(self, *_: object) -> None:
        self._joined = self._rebalanced = True

    def _on_lost(self, *_: object) -> None:
        self._broken = True

    def _on_error(self, error: KafkaError) -> None:
        self._broken |= error.fatal() or (self._joined and error.code() == KafkaError._ALL_BROKERS_DOWN)

    def poll(self) -> list[Record]:
        records = self._held_back or self._fetch()
        sizes = [len(record.value or b"") for record in records]
        count = len(records)
        if sum(sizes) > self._limit.bytes:
            count = next(
                place for place, total in enumerate(accumulate(sizes), 1) if total >= self._limit.bytes
            )
        batch, self._held_back = records[:count], records[count:]
        last = {record.partition: record.offset for record in batch}
        self.offsets = [
            TopicPartition(self._topic, partition, offset + 1) for partition, offset in last.items()
        ]
        return list(batch)

    def _fetch(self) -> list[Fetched]:
        with translated():
            # `consume` waits for a full batch, so only the first record is waited for.
            messages = self._consumer.consume(self._limit.records, 0)
            if not messages and (first := self._consumer.poll(POLL_SECONDS)) is not None:
                messages = [
                    first,
                    *(self._consumer.consume(self._limit.records - 1, 0) if self._limit.records > 1 else ()),
                ]
            if self._broken:
                raise errors.KafkaError("the worker lost its brokers or its partitions")
            self.membership = self._consumer.consumer_group_metadata() if self._joined else None
            if any(map(Message.error, messages)):
                self._fail(next(filter(Message.error, messages)))
            if self._rebalanced:
                self._rewind({message.partition() for message in messages})
                return []
        columns: list[Any] = [
            map(column, messages) for column in (Message.topic, Message.partition, Message.offset)
        ]
        columns += [map(itemgetter(1), map(Message.timestamp, messages)), map(Message.key, messages)]
        return list(map(Fetched, *columns, map(Message.value, messages), map(_headers, messages)))

    def _rewind(self, fetched: set[Any]) -> None:
        """What was fetched during a rebalance is dropped, and read again from the committed offsets."""
        self._rebalanced, held = False, self._consumer.assignment()
        self._consumer.resume(held)
        again = [partition for partition in held if partition.partition in fetched]
        for committed in self._consumer.committed(again, self._timeout) if again else ():
            if committed.offset < 0:
                raise errors.KafkaError(f"partition {committed.partition} has no committed offset")
            self._consumer.seek(committed)
        log.info("Reading partitions %s", sorted(partition.partition for partition in held))

    def _fail(self, message: Any) -> None:
        """A partition with no usable offset is given its earliest. Then the transport starts afresh."""
        if message.error().code() == KafkaError._AUTO_OFFSET_RESET:
            (at,) = self._consumer.committed(
                [TopicPartition(self._topic, message.partition())], self._timeout
            )
            earliest, end = self._consumer.get_watermark_offsets(at, self._timeout)
            if not earliest <= at.offset <= end:
                restart = [TopicPartition(self._topic, at.partition, earliest)]
                within(
                    self._timeout,
                    "the reset",
                    lambda: self._consumer.commit(offsets=restart, asynchronous=False),
                )
            if at.offset >= 0 and not earliest <= at.offset <= end:
                log.error(
                    "Offset %d of %s partition %d is gone, so records may have been deleted before they "
                    "were judged. Resuming from the earliest that remains.",
                    at.offset,
                    self._topic,
                    at.partition,
                )
                self._on_reset()
        raise KafkaException(message.error())

    def _known_positions(self) -> dict[int, int]:
        read = self._consumer.position(self._consumer.assignment())
        known = {at.partition: at.offset for at in read if at.offset >= 0}
        return known | {record.partition: record.offset for record in reversed(self._held_back)}

    def positions(self) -> dict[int, int]:
        with translated():
            known = self._known_positions()
            unread = [
                partition for partition in self._consumer.assignment() if partition.partition not in known
            ]
            committed = self._consumer.committed(unread, self._timeout) if unread else []
            return known | {at.partition: max(at.offset, 0) for at in committed}

    def _end(self, partition: int, *, cached: bool) -> int:
        marks = self._consumer.get_watermark_offsets(
            TopicPartition(self._topic, partition), self._timeout, cached
        )
        if marks is None:
            raise errors.KafkaTimeoutError("asking for the end of a partition")
        return int(marks[1])

    def lag(self) -> dict[int, int]:
        with translated():
            known = self._known_positions()
            held = (at.partition for at in self._consumer.assignment())
            return {
                number: max(self._end(number, cached=True) - known[number], 0) if number in known else 0
                for number in held
            }

    def pause(self, partitions: set[int]) -> None:
        with translated():
            self._consumer.pause([at for at in self._consumer.assignment() if at.partition in partitions])

    def drained(self) -> bool:
        positions = self.positions() if self.membership is not None else {}
        with translated():
            return bool(positions) and all(
                at >= self._end(number, cached=False) for number, at in positions.items()
            )

    def close(self) -> None:
        try:
            within(2, "leaving the group", self._consumer.close)
        except (errors.KafkaError, KafkaException) as error:
            log.info("Left the group without its answer: %s", error)
