"""A replay's state in Kafka: its plan in a topic of its own, and its progress as its group's offsets."""

import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from typing import Any, TypeVar

import msgspec
from kafka import OffsetAndMetadata, TopicPartition, errors

from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.replay.bounds import Bound, parse_bound
from tailsieve.worker.replay.plan import Plan, Request
from tailsieve.worker.settings import Cluster
from tailsieve.worker.transports.interface import Record
from tailsieve.worker.transports.kafka.clients import admin_client, consumer_client, plain_producer
from tailsieve.worker.transports.kafka.topics import describe_input

Result = TypeVar("Result")
_BEGUN = b"begun"


@contextmanager
def kafka_errors(cluster: Cluster) -> Iterator[None]:
    try:
        yield
    except errors.KafkaError as error:
        raise TailsieveError(
            f"Cannot use Kafka at {cluster.bootstrap_servers} ({error}). "
            "Check the broker and the connection's options."
        ) from error


def read_range(
    cluster: Cluster, topic: str, starts: dict[int, int], ends: dict[int, int]
) -> Generator[list[Record], None, None]:
    """The committed records of a range, in batches, with no group.

    Markers take offsets, so the end is a position.
    """
    left = {TopicPartition(topic, number) for number, end in ends.items() if starts[number] < end}
    with kafka_errors(cluster), closing(consumer_client(cluster, None)) as consumer:
        consumer.assign(list(left))
        for partition, first in consumer.beginning_offsets(list(left)).items() if left else ():
            consumer.seek(partition, max(first, starts[partition.partition]))
        deadline = time.monotonic() + 3 * cluster.connect_timeout
        while left:
            before = {partition: consumer.position(partition, 1000) for partition in left}
            fetched = consumer.poll(timeout_ms=200, max_records=2000)
            if records := [
                each for found in fetched.values() for each in found if each.offset < ends[each.partition]
            ]:
                yield records
            after = {partition: consumer.position(partition, 1000) for partition in left}
            if after != before:
                deadline = time.monotonic() + 3 * cluster.connect_timeout
            elif time.monotonic() > deadline:
                raise errors.KafkaTimeoutError(f"reading {topic}")
            done = {partition for partition in left if (after[partition] or 0) >= ends[partition.partition]}
            consumer.pause(*done)
            left -= done


def _offsets(
    consumer: Any,
    bound: Bound,
    firsts: dict[TopicPartition, int],
    lasts: dict[TopicPartition, int],
    default: dict[TopicPartition, int],
) -> dict[int, int]:
    if isinstance(bound, datetime):
        found = consumer.offsets_for_times(dict.fromkeys(lasts, max(int(bound.timestamp() * 1000), 0)))
        wanted = {partition: at.offset if at else lasts[partition] for partition, at in found.items()}
    elif isinstance(bound, dict):
        if strange := set(bound) - {partition.partition for partition in lasts}:
            raise TailsieveError(f"The topic has no partition {min(strange)}. Its last is {len(lasts) - 1}.")
        wanted = {partition: bound.get(partition.partition, default[partition]) for partition in lasts}
    else:
        wanted = default if bound is None else dict.fromkeys(lasts, bound)
    return {
        partition.partition: min(max(at, firsts[partition]), lasts[partition])
        for partition, at in wanted.items()
    }


def fix_range(cluster: Cluster, topic: str, request: Request) -> tuple[dict[int, int], dict[int, int]]:
    """The offsets that the request means now. The end is never past the last committed record."""
    now = datetime.now(UTC)
    since, until = parse_bound(request.since, now), parse_bound(request.until, now)
    with (
        kafka_errors(cluster),
        closing(admin_client(cluster)) as admin,
        closing(consumer_client(cluster, None)) as consumer,
    ):
        partitions = [
            TopicPartition(topic, number) for number in range(len(describe_input(admin, cluster, topic)))
        ]
        firsts, lasts = consumer.beginning_offsets(partitions), consumer.end_offsets(partitions)
        starts, ends = (
            _offsets(consumer, since, firsts, lasts, firsts),
            _offsets(consumer, until, firsts, lasts, lasts),
        )
    backwards = isinstance(since, datetime) and isinstance(until, datetime) and since > until
    if backwards or any(starts[number] > end for number, end in ends.items()):
        raise TailsieveError("--from lies after --to. Swap them.")
    return starts, ends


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
            replicas = len(describe_input(self._admin, self._cluster, self._input)[0]["replica_nodes"])
            shape = {
                "num_partitions": 1,
                "replication_factor": replicas,
                "configs": {"retention.ms": "-1", "cleanup.policy": "delete"},
            }
            self._admin.create_topics({self._topic: shape}, raise_errors=False)
            self._admin.wait_for_topics([self._topic])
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
