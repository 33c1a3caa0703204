"""A replay's state in Kafka: its plan in a topic of its own, and its progress as its group's offsets."""

import time
from collections.abc import Callable
from contextlib import closing
from typing import TypeVar

import msgspec
from kafka import OffsetAndMetadata, TopicPartition, errors

from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.replay.plan import Plan
from tailsieve.worker.settings import Cluster
from tailsieve.worker.transports.kafka.clients import (
    admin_client,
    consumer_client,
    kafka_errors,
    plain_producer,
)
from tailsieve.worker.transports.kafka.ranges import read_range
from tailsieve.worker.transports.kafka.topics import create_journal

Result = TypeVar("Result")
_BEGUN = b"begun"


class Journal:
    """The first plan written to the topic stands, so two first starts agree."""

    def __init__(self, cluster: Cluster, topic: str, name: str) -> None:
        self._cluster, self._input = cluster, topic
        self.group, self._topic = f"tailsieve-replay:{topic}:{name}", f"{topic}.replay.{name}.plan"
        with kafka_errors(cluster):
            self._admin = admin_client(cluster)

    def close(self) -> None:
        self._admin.close()

    def _patiently(self, call: Callable[[], Result]) -> Result:
        """A cluster makes its coordinators and elects its leaders on first use."""
        deadline = time.monotonic() + 3 * self._cluster.connect_timeout
        with kafka_errors(self._cluster):
            while True:
                try:
                    return call()
                except errors.KafkaError as error:
                    if not isinstance(error, errors.RetriableError) or time.monotonic() > deadline:
                        raise
                    time.sleep(0.2)

    def _entries(self) -> list[bytes]:
        with kafka_errors(self._cluster), closing(consumer_client(self._cluster, None)) as consumer:
            if self._topic not in self._admin.list_topics():
                return []
            (end,) = consumer.end_offsets([TopicPartition(self._topic, 0)]).values()
        return [
            record.value or b""
            for records in read_range(self._cluster, self._topic, {0: 0}, {0: end})
            for record in records
        ]

    def _append(self, entry: bytes) -> None:
        with kafka_errors(self._cluster), closing(plain_producer(self._cluster)) as producer:
            producer.send(self._topic, entry, partition=0).get(self._cluster.connect_timeout)

    def plan(self) -> Plan | None:
        entries = self._entries()
        try:
            return msgspec.json.decode(entries[0], type=Plan) if entries else None
        except msgspec.DecodeError as error:
            raise TailsieveError(
                f"{self._topic} does not hold a replay's plan. Choose another --name."
            ) from error

    def propose(self, plan: Plan) -> Plan:
        """Store the plan, unless another came first. Gives the one that stands."""
        with kafka_errors(self._cluster):
            create_journal(self._admin, self._cluster, self._topic, like=self._input)
        self._append(msgspec.json.encode(plan))
        return self.plan() or plan

    def positions(self) -> dict[int, int]:
        offsets = self._patiently(lambda: self._admin.list_group_offsets(self.group)[self.group])
        return {partition.partition: at.offset for partition, at in offsets.items() if at.offset >= 0}

    def begin(self, plan: Plan) -> None:
        """Give the group its first offsets, once.

        Without its offsets, a replay that has begun cannot resume.
        """
        begun, positions = _BEGUN in self._entries(), self.positions()
        if begun and not positions:
            raise TailsieveError(
                f"Kafka has expired the offsets of the replay {plan.name!r}, so resuming could repeat "
                "verdicts. "
                "Choose another --name."
            )
        if not positions:
            starts = {
                TopicPartition(self._input, number): OffsetAndMetadata(at)
                for number, at in plan.starts.items()
            }
            with kafka_errors(self._cluster):
                for error in self._admin.alter_group_offsets(self.group, starts).values():
                    if error not in (errors.NoError, errors.UnknownMemberIdError):
                        raise error(self.group)
        if not begun:
            self._append(_BEGUN)

    def finished(self, plan: Plan) -> bool:
        """Whether no record of the range is left, in any worker's partitions."""
        rest = read_range(self._cluster, self._input, plan.starts | self.positions(), plan.ends)
        with closing(rest):
            return next(rest, None) is None

    def lost(self, plan: Plan) -> bool:
        """Whether retention has deleted offsets that the replay had not yet reached."""
        positions = plan.starts | self.positions()
        with kafka_errors(self._cluster), closing(consumer_client(self._cluster, None)) as consumer:
            firsts = consumer.beginning_offsets([TopicPartition(self._input, number) for number in plan.ends])
        return any(
            positions[at.partition] < min(first, plan.ends[at.partition]) for at, first in firsts.items()
        )
