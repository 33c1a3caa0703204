"""The consuming side on kafka-python."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from kafka import TopicPartition, errors
from kafka.structs import MemberState

from tailsieve.worker.settings import Cluster, Route
from tailsieve.worker.transports.kafka.client import POLL_SECONDS, Fetched
from tailsieve.worker.transports.kafka.clients import consumer_client
from tailsieve.worker.transports.kafka.deadlines import within
from tailsieve.worker.transports.kafka.errors import own_errors
from tailsieve.worker.transports.kafka.internals import has_coordinator
from tailsieve.worker.transports.kafka.python.fetching import Fetcher

log = logging.getLogger(__name__)

LOOKUP_MS = 2000


class PythonReader:
    def __init__(self, cluster: Cluster, route: Route) -> None:
        self._membership: Any = None
        self.joined = self.rebalanced = False
        self._cluster, self._topic = cluster, route.topic
        self._reached = self._away = False
        with own_errors():
            self._consumer = consumer_client(cluster, route.group_id)
            self._fetcher = Fetcher(self._consumer, route.topic)
            try:
                self._subscribe()
            except BaseException:
                self.close()
                raise

    def _subscribe(self) -> None:
        self._consumer.subscribe([self._topic])
        # A leader that joins before it has the topic's metadata assigns no partition to anyone.
        seconds = self._cluster.connect_timeout
        if not within(seconds, "reading metadata", lambda: self._consumer.partitions_for_topic(self._topic)):
            raise errors.UnknownTopicOrPartitionError(self._topic)

    def membership(self) -> Any:
        return self._membership

    def fetch(self, *, wait: bool) -> Fetched | None:
        with own_errors():
            try:
                return self._fetcher.fetch(POLL_SECONDS if wait else 0)
            finally:
                self._note_generation()

    def attend(self) -> None:
        """A join that completes between polls is thrown away, so one that is under way is waited for."""
        with own_errors():
            reading = self._consumer.assignment() - self._consumer.paused()
            self._consumer.pause(*reading)
            try:
                self._fetcher.poll(0 if self.joined else POLL_SECONDS)
            finally:
                self._consumer.resume(*reading & self._consumer.assignment())
                self._note_generation()

    def held(self) -> list[int]:
        return sorted(partition.partition for partition in self._consumer.assignment())

    def stored(self, partitions: Sequence[int]) -> dict[int, int] | None:
        with own_errors():
            try:
                found = {n: self._consumer.committed(self._at(n), timeout_ms=LOOKUP_MS) for n in partitions}
            except errors.KafkaTimeoutError:
                return None
        return {number: offset for number, offset in found.items() if offset is not None}

    def seek(self, offsets: Mapping[int, int]) -> None:
        with own_errors():
            self._fetcher.seek(offsets)
        self.rebalanced = False

    def pause(self, partitions: Iterable[int]) -> None:
        with own_errors():
            self._consumer.pause(*map(self._at, partitions))

    def close(self) -> None:
        self._consumer.close(autocommit=False, timeout_ms=LOOKUP_MS)

    def _at(self, partition: int) -> TopicPartition:
        return TopicPartition(self._topic, partition)

    def _note_generation(self) -> None:
        membership = self._consumer.group_metadata()
        if not self._in_touch() or membership.state != MemberState.STABLE:
            membership = None
        self.rebalanced |= membership != self._membership
        self._membership, self.joined = membership, membership is not None

    def _in_touch(self) -> bool:
        found = has_coordinator(self._consumer)
        if found and self._away:
            log.info("Kafka is back")
        elif not found and self._reached and not self._away:
            log.warning("Kafka at %s is away. Waiting for it.", self._cluster.bootstrap_servers)
        self._reached |= found
        self._away = self._reached and not found
        return found
