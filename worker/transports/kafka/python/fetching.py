"""A consumer's batches as columns, for a group's member and for a range alike."""

from collections.abc import Iterator, Mapping
from typing import Any

from kafka import KafkaConsumer, TopicPartition, errors

from tailsieve.worker.transports.kafka.client import Fetched, OffsetGoneError
from tailsieve.worker.transports.kafka.internals import positions_of
from tailsieve.worker.transports.kafka.python.splitting import split_batches
from tailsieve.worker.transports.records import Records

_ALL_BATCHES = 1 << 30  # Taking all that has arrived lets the library send its next fetch.


class Fetcher:
    """Gives nothing from a partition until `seek` has named it."""

    def __init__(self, consumer: KafkaConsumer, topic: str) -> None:
        self._consumer, self._topic = consumer, topic
        self._positions: dict[int, int] = {}
        self._polled: Iterator[Fetched] = iter(())

    def seek(self, offsets: Mapping[int, int]) -> None:
        self._positions, self._polled = dict(offsets), iter(())
        for number, offset in offsets.items():
            self._consumer.resume(TopicPartition(self._topic, number))
            self._consumer.seek(TopicPartition(self._topic, number), offset)

    def fetch(self, seconds: float) -> Fetched | None:
        if (fetched := next(self._polled, None)) is None:
            batches = {at.partition: [each.value for each in own] for at, own in self.poll(seconds).items()}
            self._polled = self._split(batches, positions_of(self._consumer))
            fetched = next(self._polled, None)
        return fetched

    def poll(self, seconds: float) -> Any:
        try:
            return self._consumer.poll(int(1000 * seconds), _ALL_BATCHES)
        except errors.NoOffsetForPartitionError:
            return {}  # It is about to be given one.
        except errors.OffsetOutOfRangeError as error:
            raise OffsetGoneError(partition.partition for partition in error.args[0]) from error

    def _split(self, batches: dict[int, list[bytes]], ends: dict[int, int]) -> Iterator[Fetched]:
        for number in [number for number in batches if number in self._positions]:
            for split in split_batches(self._topic, number, batches.pop(number)):
                # A fetch can start inside a batch.
                if records := split.where(split.offsets >= self._positions[number]):
                    self._positions[number] = int(records.offsets[-1]) + 1
                    yield Fetched(records, {number: self._positions[number]})
        if moved := {number: end for number, end in ends.items() if end > self._positions.get(number, end)}:
            self._positions |= moved
            yield Fetched(Records.of(self._topic), moved)
