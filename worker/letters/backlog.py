"""The dead letters that no retry has answered yet.

A retry notes the letters that it answers in a topic of its own, in the transaction that holds their verdicts.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from typing import NamedTuple

import msgspec
from msgspec import Struct

from tailsieve.schemas.dead_letter import DeadLetter
from tailsieve.schemas.errors import TailsieveError
from tailsieve.schemas.loose import format_of
from tailsieve.worker.settings import Cluster, Route
from tailsieve.worker.transports.kafka.clients import admin_client
from tailsieve.worker.transports.kafka.errors import kafka_errors
from tailsieve.worker.transports.kafka.journals import read_journal
from tailsieve.worker.transports.kafka.ranges import fix_range, read_range
from tailsieve.worker.transports.kafka.topics import describe


class Waiting(NamedTuple):
    """A letter, with its place in the topic of dead letters and the key and headers that it has there."""

    partition: int
    offset: int
    key: bytes | None
    headers: bytes
    letter: DeadLetter

    @property
    def name(self) -> str:
        return f"{self.partition}:{self.offset}"


class _Note(Struct):
    """Runs of answered letters, as a partition, a first offset and an end.

    A topic that is made anew reuses its offsets, but not its id.
    """

    topic_id: str
    runs: list[tuple[int, int, int]]


class Backlog:
    def __init__(self, cluster: Cluster, route: Route) -> None:
        self.topic = route.outputs["dead-letters"]
        self.journal = f"{self.topic}.retried"
        self.strangers = 0  # Records that are no dead letters of this input topic.
        self._cluster, self._input = cluster, route.topic
        with kafka_errors(cluster), closing(admin_client(cluster)) as admin:
            found = describe(admin, [self.topic])
        if not found:
            raise TailsieveError(
                f"There is no topic {self.topic!r} to read on {cluster.bootstrap_servers}. "
                "Give the worker's --topic and --output-prefix."
            )
        self._topic_id = found[self.topic].id

    def note(self, answered: Iterable[Waiting]) -> bytes:
        runs: list[tuple[int, int, int]] = []
        for partition, offset in sorted((each.partition, each.offset) for each in answered):
            first = runs.pop()[1] if runs and runs[-1][::2] == (partition, offset) else offset
            runs.append((partition, first, offset + 1))
        return msgspec.json.encode(_Note(self._topic_id, runs))

    def _answered(self) -> dict[int, list[tuple[int, int]]]:
        runs = defaultdict(list)
        with kafka_errors(self._cluster), closing(admin_client(self._cluster)) as admin:
            entries = read_journal(admin, self._cluster, self.journal)
        for offset, entry in entries.items():
            try:
                note = msgspec.json.decode(entry, type=_Note)
            except msgspec.DecodeError as error:
                raise TailsieveError(
                    f"Offset {offset} of {self.journal} was not written by a retry, so it is not "
                    "known which letters were answered. Let nothing else write to that topic."
                ) from error
            for partition, first, end in note.runs if note.topic_id == self._topic_id else ():
                runs[partition].append((first, end))
        return {partition: sorted(own) for partition, own in runs.items()}

    def waiting(self, causes: Collection[str] = ()) -> Iterator[list[Waiting]]:
        """A few megabytes at a time, up to the topic's end as it is now."""
        answered = self._answered()
        for records in read_range(self._cluster, self.topic, *fix_range(self._cluster, self.topic)):
            batch = []
            places = records.partitions.tolist(), records.offsets.tolist()
            for partition, offset, key, headers, value in zip(
                *places, records.keys, records.headers, records.values, strict=True
            ):
                runs = answered.get(partition, [])
                place = bisect_right(runs, offset, key=lambda run: run[0])
                if place and offset < runs[place - 1][1]:
                    continue
                if (letter := _letter(value or b"")) is None or letter.source.topic != self._input:
                    self.strangers += 1
                elif not causes or letter.cause in causes:
                    batch.append(Waiting(partition, offset, key, headers, letter))
            yield batch


def _letter(value: bytes) -> DeadLetter | None:
    try:
        if format_of(value) == "json":
            return msgspec.json.decode(value, type=DeadLetter)
        return msgspec.msgpack.decode(value, type=DeadLetter)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None
