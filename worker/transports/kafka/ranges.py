"""Reads a range of a topic, with no group."""

import time
from collections.abc import Generator, Mapping
from contextlib import closing
from datetime import UTC, datetime

from kafka import KafkaAdminClient, TopicPartition

from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.settings import Cluster
from tailsieve.worker.transports.interface import TransportTimeoutError
from tailsieve.worker.transports.kafka.bounds import Bound, parse_bound
from tailsieve.worker.transports.kafka.client import POLL_SECONDS, Fetched, OffsetGoneError
from tailsieve.worker.transports.kafka.clients import admin_client, consumer_client
from tailsieve.worker.transports.kafka.deadlines import patiently
from tailsieve.worker.transports.kafka.errors import kafka_errors
from tailsieve.worker.transports.kafka.python.fetching import Fetcher
from tailsieve.worker.transports.kafka.topics import EARLIEST, LATEST, describe_input, offsets_at
from tailsieve.worker.transports.records import Records

Lots = Generator[Records, None, None]


def fetch_range(cluster: Cluster, topic: str, starts: Mapping[int, int], ends: Mapping[int, int]) -> Lots:
    """The committed records of a range, a megabyte at a time. It ends by position, past any marker."""
    left = {number: starts[number] for number, end in ends.items() if starts[number] < end}
    if not left:
        return
    patience = 3 * cluster.connect_timeout
    with closing(consumer_client(cluster, None)) as consumer:
        consumer.assign([TopicPartition(topic, number) for number in left])
        fetcher, deadline = Fetcher(consumer, topic), time.monotonic() + patience
        fetcher.seek(left)
        while left:
            try:
                fetched = fetcher.fetch(POLL_SECONDS)
            except OffsetGoneError as gone:
                firsts = consumer.beginning_offsets([TopicPartition(topic, n) for n in gone.partitions])
                # An offset that is not before the log's start is past its end.
                moved = {at.partition: first for at, first in firsts.items() if at.partition in left}
                moved = {n: first if first > left[n] else ends[n] for n, first in moved.items()}
                fetcher.seek(left | moved)
                fetched = Fetched(Records.of(topic), moved)
            if fetched is None:
                if time.monotonic() > deadline:
                    raise TransportTimeoutError(f"reading {topic} did not end in {patience:g} s")
                continue
            if records := fetched.records.before(ends):
                yield records
            left = {
                number: at for number, at in (left | dict(fetched.positions)).items() if at < ends[number]
            }
            consumer.pause(*(TopicPartition(topic, n) for n in fetched.positions if n not in left))
            deadline = time.monotonic() + patience


def read_range(cluster: Cluster, topic: str, starts: Mapping[int, int], ends: Mapping[int, int]) -> Lots:
    """`fetch_range`, for a command that ends at a failure."""
    with kafka_errors(cluster):
        yield from fetch_range(cluster, topic, starts, ends)


def log_ends(admin: KafkaAdminClient, cluster: Cluster, topic: str) -> tuple[dict[int, int], dict[int, int]]:
    """Where each partition starts, and where its committed records end."""

    def ask() -> tuple[dict[int, int], dict[int, int]]:
        partitions = range(describe_input(admin, cluster, topic).partitions)
        return offsets_at(admin, topic, partitions, EARLIEST), offsets_at(admin, topic, partitions, LATEST)

    return patiently(3 * cluster.connect_timeout, f"asking for the ends of {topic}", ask)


def fix_range(
    cluster: Cluster, topic: str, first: str | None = None, end: str | None = None
) -> tuple[dict[int, int], dict[int, int]]:
    """The offsets that `--from` and `--to` mean now. The end is never past the last committed record."""

    def offsets(bound: Bound, default: dict[int, int]) -> dict[int, int]:
        if isinstance(bound, datetime):
            found = offsets_at(admin, topic, lasts, max(int(bound.timestamp() * 1000), 0))
            wanted = {number: lasts[number] if at < 0 else at for number, at in found.items()}
        elif isinstance(bound, dict):
            if strange := set(bound) - set(lasts):
                raise TailsieveError(f"The topic has no partition {min(strange)}. Its last is {max(lasts)}.")
            wanted = default | bound
        else:
            wanted = default if bound is None else dict.fromkeys(lasts, bound)
        return {number: min(max(at, firsts[number]), lasts[number]) for number, at in sorted(wanted.items())}

    now = datetime.now(UTC)
    since, until = parse_bound(first, now), parse_bound(end, now)
    with kafka_errors(cluster), closing(admin_client(cluster)) as admin:
        firsts, lasts = log_ends(admin, cluster, topic)
        starts, ends = offsets(since, firsts), offsets(until, lasts)
    backwards = isinstance(since, datetime) and isinstance(until, datetime) and since > until
    if backwards or any(starts[number] > last for number, last in ends.items()):
        raise TailsieveError("--from lies after --to. Swap them.")
    return starts, ends
