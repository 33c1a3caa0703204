"""The consuming side on librdkafka."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter
from typing import Any

import numpy as np
from confluent_kafka import Consumer, KafkaError, KafkaException, Message, TopicPartition

from tailsieve.worker.settings import Cluster, Route
from tailsieve.worker.transports.headers import pack_headers
from tailsieve.worker.transports.interface import TransportError, TransportTimeoutError
from tailsieve.worker.transports.kafka.client import POLL_SECONDS, Fetched, OffsetGoneError
from tailsieve.worker.transports.kafka.deadlines import within
from tailsieve.worker.transports.kafka.errors import own_errors as python_errors
from tailsieve.worker.transports.kafka.librdkafka.clients import connection, own_errors
from tailsieve.worker.transports.kafka.ranges import fetch_range
from tailsieve.worker.transports.records import Records

log = logging.getLogger(__name__)

FETCH_BYTES = 16 << 10
"""librdkafka decompresses a whole fetch at once, and zstd can inflate it ten thousand times.

The broker sends a larger record batch all the same, by itself.
"""
TAKE_BYTES, MOST_TAKEN = 4 << 20, 4096  # Messages are taken by count, which their recent size sets.
LOOKUP_SECONDS = 2
MARKER_OFFSETS = 1  # The gap that the end of a transaction leaves.


class LibrdkafkaReader:
    """Its positions come from records and from the event at a partition's end, which lies past any marker."""

    def __init__(self, cluster: Cluster, route: Route) -> None:
        self.rebalanced = False
        self._cluster, self._topic = cluster, route.topic
        self.joined = self._broken = False
        self._count = 1
        self._positions: dict[int, int] = {}
        self._attended: list[Message] = []
        self._stopped: set[int] = set()  # A new partition, or one whose offset is gone, may take no seek.
        settings = {
            "group.id": route.group_id,
            "partition.assignment.strategy": "cooperative-sticky",
            "enable.auto.commit": False,
            "enable.auto.offset.store": False,
            "enable.partition.eof": True,
            "auto.offset.reset": "error",
            "isolation.level": "read_committed",
            "session.timeout.ms": int(cluster.session_timeout * 1000),
            "heartbeat.interval.ms": cluster.heartbeat_ms,
            "max.poll.interval.ms": int(max(cluster.session_timeout, 300) * 1000),
            "fetch.wait.max.ms": 100,
            "fetch.queue.backoff.ms": 10,
            "fetch.max.bytes": FETCH_BYTES,
            "message.max.bytes": FETCH_BYTES,  # Only what it sends; it must not pass the fetch's size.
            "queued.max.messages.kbytes": 16384,
            "topic.metadata.refresh.interval.ms": 30_000,
            "error_cb": self._on_error,
        }
        with own_errors():
            self._consumer = Consumer(connection(cluster) | settings)
            self._consumer.subscribe(
                [self._topic], on_assign=self._on_assign, on_revoke=self._on_revoke, on_lost=self._on_lost
            )

    def _on_assign(self, consumer: Consumer, added: list[TopicPartition]) -> None:
        """They wait at offset 0 for `seek`.

        A logical offset, such as the end, is looked up. With its leader away, the answer may come after the
        seek and undo it, which would skip records.
        """
        consumer.incremental_assign([TopicPartition(at.topic, at.partition, 0) for at in added])
        self._stopped |= {at.partition for at in added}
        self.joined = self.rebalanced = True

    def _on_revoke(self, *_: object) -> None:
        self.rebalanced = True

    def _on_lost(self, *_: object) -> None:
        self._broken = True

    def _on_error(self, error: KafkaError) -> None:
        self._broken |= error.fatal() or (self.joined and error.code() == KafkaError._ALL_BROKERS_DOWN)

    def _take(self, count: int, *, wait: bool) -> list[Message]:
        with own_errors():
            messages = self._consumer.consume(count, 0)
            # `consume` would wait for its whole count, so only the first message is waited for.
            if wait and not messages and (first := self._consumer.poll(POLL_SECONDS)) is not None:
                messages = [first]
            if self._broken:
                raise TransportError("the worker lost its brokers or its partitions")
        return messages

    def membership(self) -> Any:
        """The newest generation is safe: no partition leaves until a callback here has let it go."""
        with own_errors():
            return self._consumer.consumer_group_metadata()

    def attend(self) -> None:
        """It serves its group only while it is asked for a message, so a record is put back."""
        for message in self._take(1, wait=not self.joined):
            if self.rebalanced:
                continue
            if message.error():
                self._attended.append(message)
            else:
                with own_errors():
                    self._consumer.seek(TopicPartition(self._topic, *_place(message)))

    def fetch(self, *, wait: bool) -> Fetched | None:
        messages, self._attended = self._attended or self._take(self._count, wait=wait), []
        if not messages or self.rebalanced:
            return None
        ends = dict(map(self._end_of, filter(Message.error, messages)))
        records = self._columns([each for each in messages if not each.error()] if ends else messages)
        lasts = dict(zip(records.partitions.tolist(), (records.offsets + 1).tolist(), strict=True))
        if records:
            self._count = max(min(TAKE_BYTES // int(records.sizes.max()), 4 * self._count, MOST_TAKEN), 1)
        positions = lasts | {number: max(at, lasts.get(number, 0)) for number, at in ends.items()}
        self._check_gaps(records, positions)
        self._positions |= positions
        return Fetched(records, positions)

    def _check_gaps(self, records: Records, positions: Mapping[int, int]) -> None:
        """librdkafka can jump ahead when a leader changes, and says nothing.

        Compaction and aborted transactions leave gaps too, so kafka-python reads the range to tell which.
        """
        starts, ends, expected = {}, {}, 0
        for number, end in positions.items():
            offsets, start = records.offsets[records.partitions == number], self._positions[number]
            widest = np.diff(offsets, prepend=start - 1, append=end).max() - 1
            if widest > MARKER_OFFSETS:
                starts[number], ends[number], expected = start, end, expected + len(offsets)
        if starts:
            with python_errors():
                if sum(map(len, fetch_range(self._cluster, self._topic, starts, ends))) > expected:
                    raise TransportError(f"librdkafka passed over records of partitions {sorted(starts)}")

    def _end_of(self, event: Any) -> tuple[int, int]:
        if event.error().code() == KafkaError._AUTO_OFFSET_RESET:
            self._stopped.add(event.partition())
            raise OffsetGoneError([event.partition()])
        if event.error().code() != KafkaError._PARTITION_EOF:
            with own_errors():
                raise KafkaException(event.error())
        return _place(event)

    def _columns(self, messages: list[Any]) -> Records:
        column: Any = Message
        records = Records.of(
            self._topic,
            map(column.offset, messages),
            map(column.value, messages),
            partitions=map(column.partition, messages),
            timestamps=map(itemgetter(1), map(column.timestamp, messages)),
            keys=map(column.key, messages),
            headers=map(_headers, messages),
        )
        if not all(records.headers):
            self._read_headers_again(records)
        return records

    def _read_headers_again(self, records: Records) -> None:
        """confluent-kafka gives none of a record's headers if one's name is not UTF-8. kafka-python does."""
        places = zip(records.partitions.tolist(), records.offsets.tolist(), strict=True)
        rows = {place: row for row, place in enumerate(places) if not records.headers[row]}
        starts, ends = dict(reversed(rows.keys())), {number: offset + 1 for number, offset in rows}
        with python_errors():
            for again in fetch_range(self._cluster, self._topic, starts, ends):
                places = zip(again.partitions.tolist(), again.offsets.tolist(), strict=True)
                for place, headers in zip(places, again.headers, strict=True):
                    if place in rows:
                        records.headers[rows.pop(place)] = headers
        if rows:
            raise TransportError("a record left the log while its headers were read")

    def held(self) -> list[int]:
        with own_errors():
            return sorted(at.partition for at in self._consumer.assignment())

    def stored(self, partitions: Sequence[int]) -> dict[int, int] | None:
        wanted = [TopicPartition(self._topic, number) for number in partitions]
        try:
            with own_errors():
                found = self._consumer.committed(wanted, LOOKUP_SECONDS) if wanted else []
        except TransportTimeoutError:
            return None
        if any(at.error for at in found):
            return None
        return {at.partition: at.offset for at in found if at.offset >= 0}

    def seek(self, offsets: Mapping[int, int]) -> None:
        with own_errors():
            self._consumer.resume(self._consumer.assignment())
            for number, offset in offsets.items():
                place = TopicPartition(self._topic, number, offset)
                if number in self._stopped:
                    self._consumer.incremental_unassign([place])
                    self._consumer.incremental_assign([place])
                else:
                    self._consumer.seek(place)
        self.rebalanced, self._attended, self._stopped, self._positions = False, [], set(), dict(offsets)

    def pause(self, partitions: Iterable[int]) -> None:
        with own_errors():
            self._consumer.pause([TopicPartition(self._topic, number) for number in partitions])

    def close(self) -> None:
        try:
            within(LOOKUP_SECONDS, "leaving the group", self._consumer.close)
        except (TransportError, KafkaException) as error:
            log.info("Left the group without its answer: %s", error)


def _place(message: Any) -> tuple[int, int]:
    return message.partition(), message.offset()


def _headers(message: Any) -> bytes:
    """Empty if they cannot be read."""
    try:
        return pack_headers(message.headers())
    except (UnicodeDecodeError, SystemError):
        return b""
