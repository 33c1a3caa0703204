"""All that touches kafka-python's private names. `tests/worker/test_internals.py` fails if they move."""

import time
from collections.abc import Callable, Iterator
from typing import Any

from kafka import KafkaConsumer, KafkaProducer, TopicPartition
from kafka.consumer.fetcher import Fetcher
from kafka.net.compat import KafkaNetClient
from kafka.producer.producer_batch import ProducerBatch
from kafka.record.default_records import DefaultRecord, DefaultRecordBatch, DefaultRecordBatchBuilder
from kafka.record.memory_records import MemoryRecords, MemoryRecordsBuilder

_MAGIC = 2  # The format of batches since Kafka 0.11.


class _WholeBatch(DefaultRecordBatch):  # type: ignore[misc]
    """Iterates as one record, at the batch's last offset, whose value is the batch as it was fetched."""

    __slots__ = ()

    def __iter__(self) -> Iterator[DefaultRecord]:
        return iter([DefaultRecord(len(self._buffer), self.last_offset, 0, 0, None, self._buffer, ())])

    def __next__(self) -> Any:
        """Only markers are read this way. Compaction can leave a marker's batch empty."""
        return super().__next__() if self.records_count else None


class _WholeBatches:
    def __init__(self, fetched: MemoryRecords) -> None:
        self._fetched = fetched

    def next_batch(self) -> _WholeBatch | None:
        batch = self._fetched.next_batch()
        if isinstance(batch, DefaultRecordBatch):
            batch.__class__ = _WholeBatch
        elif batch is not None:
            batch = _upgraded(batch)
        return batch  # type: ignore[no-any-return]


def _upgraded(legacy: Any) -> Any:
    """A log can still hold batches from before Kafka 0.11. One that is damaged is left for the check."""
    if not legacy.validate_crc():
        return legacy
    records, builder = list(legacy), DefaultRecordBatchBuilder(_MAGIC, 0, False, -1, -1, -1, 2**31)
    for record in records:
        builder.append(
            record.offset - records[0].offset, record.timestamp or -1, record.key, record.value, []
        )
    buffer = builder.build()
    buffer[:8] = records[0].offset.to_bytes(8)
    buffer[12:16] = (-1).to_bytes(4, signed=True)  # No leader epoch.
    return _WholeBatch(buffer)


class WholeBatchRecords(Fetcher.PartitionRecords):  # type: ignore[misc]
    """One partition's part of a fetch. The library still checks each batch, and skips the aborted ones."""

    def _unpack_records(self, partition: TopicPartition, fetched: MemoryRecords, *deserializers: Any) -> Any:
        return super()._unpack_records(partition, _WholeBatches(fetched), *deserializers)


def fetch_whole_batches(consumer: KafkaConsumer) -> None:
    """Each record that it polls is now a batch, still compressed. It may start before the position."""
    consumer._fetcher.PartitionRecords = WholeBatchRecords


def positions_of(consumer: KafkaConsumer) -> dict[int, int]:
    """The next offset in each partition that has one. Unlike `position`, it never waits or raises."""
    states = list(consumer._subscription.assignment.items())
    return {at.partition: state.position.offset for at, state in states if state.position is not None}


def has_coordinator(consumer: KafkaConsumer) -> bool:
    """Whether the group's coordinator answers. A poll gives no sign: it just returns nothing."""
    return consumer._coordinator.coordinator_id is not None


def batch_builder(compression: int, body: memoryview, count: int, timestamp: int) -> MemoryRecordsBuilder:
    """A full builder, as if `count` records, already encoded as `body`, had been appended."""
    records = MemoryRecordsBuilder(_MAGIC, compression, batch_size=0)
    builder = records._builder
    builder._buffer += body
    builder._num_records, builder._last_offset = count, count - 1
    builder._first_timestamp = builder._max_timestamp = timestamp
    records.skip(count)
    return records


def send_batch(producer: KafkaProducer, partition: TopicPartition, body: memoryview, count: int) -> Any:
    """Queues a batch in the open transaction, and gives its receipt. A flush sends it."""
    accumulator = producer._accumulator
    records = batch_builder(accumulator.config["compression_attrs"], body, count, int(time.time() * 1000))
    batch = ProducerBatch(partition, records)
    producer._transaction_manager.maybe_add_partition_to_transaction(partition)
    with accumulator._tp_lock(partition):
        accumulator._incomplete.add(batch)
        accumulator._batches[partition].append(batch)
    return batch.produce_future


def start_sending(producer: KafkaProducer) -> None:
    producer._sender.wakeup()


def refusal_of(receipt: Any) -> Exception | None:
    """After a flush: why the broker did not take a batch. Its receipt succeeds either way."""
    _, _, error_of_record = receipt.value
    return error_of_record(0) if error_of_record else None


def never_split_batches(producer: KafkaProducer) -> None:
    """The halves of a batch that is too big would not answer its receipt. It fails at once instead."""
    producer._sender._can_split = lambda batch, error: False


def force_close(producer: KafkaProducer) -> None:
    """With records unsent, `close` raises from its flush and leaves the sender thread running."""
    producer._sender.force_close()
    producer._closed = True


class WatchedNetworks:
    """Opens a client's network layer so that, until `connected()`, each failed connection is reported."""

    def __init__(
        self, on_failure: Callable[[BaseException], None], connected: Callable[[], bool], *, logs_in: bool
    ) -> None:
        self._on_failure, self._connected, self._logs_in = on_failure, connected, logs_in
        self._opened: list[KafkaNetClient] = []

    def open(self, **config: Any) -> KafkaNetClient:
        network = KafkaNetClient(**config)
        self._opened.append(network)
        get_connection, build = network._manager.get_connection, network._manager._build_transport

        def watch(*arguments: Any, **details: Any) -> Any:
            connection = get_connection(*arguments, **details)
            if not self._connected():
                connection.close_future.add_errback(self._on_failure)
            return connection

        async def build_transport(*arguments: Any, **details: Any) -> Any:
            transport = await build(*arguments, **details)
            if self._logs_in and not self._connected():
                _keep_last_answer(transport)
            return transport

        network._manager.get_connection, network._manager._build_transport = watch, build_transport
        return network

    def close(self) -> None:
        for network in self._opened:
            network._manager._net.stop()
            network._manager.close()
            network._manager._net.close()


def _keep_last_answer(transport: Any) -> None:
    """The broker hangs up as it refuses a login, and the client drops bytes that arrive with a hang-up."""
    receive = transport._sock_recv

    def data_first() -> tuple[bytes, Exception | None]:
        data, error = receive()
        return data, None if data else error  # The next read meets the hang-up again.

    transport._sock_recv = data_first
