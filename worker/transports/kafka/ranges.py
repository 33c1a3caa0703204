"""Reads a range of a topic, with no group."""

import time
from collections.abc import Generator
from contextlib import closing
from datetime import UTC, datetime
from typing import Any

from kafka import TopicPartition, errors

from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.settings import Cluster
from tailsieve.worker.transports.interface import Record
from tailsieve.worker.transports.kafka.bounds import Bound, parse_bound
from tailsieve.worker.transports.kafka.clients import admin_client, consumer_client, kafka_errors
from tailsieve.worker.transports.kafka.topics import describe_input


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


def fix_range(
    cluster: Cluster, topic: str, first: str | None = None, end: str | None = None
) -> tuple[dict[int, int], dict[int, int]]:
    """The offsets that `--from` and `--to` mean now. The end is never past the last committed record."""
    now = datetime.now(UTC)
    since, until = parse_bound(first, now), parse_bound(end, now)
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
    if backwards or any(starts[number] > last for number, last in ends.items()):
        raise TailsieveError("--from lies after --to. Swap them.")
    return starts, ends
