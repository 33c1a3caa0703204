"""kafka-python's private names are where `internals.py` expects them, and no other module uses any."""

import ast
import inspect
from contextlib import closing
from operator import attrgetter
from pathlib import Path

import kafka as library
from kafka.consumer.fetcher import Fetcher
from kafka.net.compat import KafkaNetClient
from kafka.net.transport import KafkaTCPTransport
from kafka.record.default_records import DefaultRecordBatch
from kafka.record.memory_records import MemoryRecordsBuilder

from tailsieve.worker.transports.kafka import internals

USED = {
    "consumer": "_fetcher.PartitionRecords _coordinator.coordinator_id _subscription.assignment",
    "producer": "_accumulator._tp_lock _accumulator._incomplete.add _accumulator._batches _closed "
    "_transaction_manager.maybe_add_partition_to_transaction _sender.wakeup _sender._can_split "
    "_sender.force_close",
    "builder": "_builder._buffer _builder._num_records _builder._last_offset _builder._first_timestamp "
    "_builder._max_timestamp",
    "network": "_manager.get_connection _manager._build_transport _manager._net.stop _manager._net.close",
    "classes": "fetched._unpack_records batch._buffer transport._sock_recv",
}
MOVED = f"kafka-python {library.__version__} has moved what {internals.__file__} uses"


def private_names(path):
    """Those that a module reads or sets on anything but its own objects."""
    return {
        node.attr
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Attribute)
        and node.attr.startswith("_")
        and not node.attr.startswith("__")
        and not node.attr.isupper()  # librdkafka's error codes are public.
        and node.attr != "_replace"
        and ast.unparse(node.value) != "self"
    }


def test_the_private_names_are_where_they_were(broker):
    class Classes:
        fetched, batch, transport = Fetcher.PartitionRecords, DefaultRecordBatch, KafkaTCPTransport

    def has(owner, name):
        try:
            attrgetter(name)(owner)
        except AttributeError:
            return False
        return True

    address = {"bootstrap_servers": broker.address}
    with (
        closing(library.KafkaConsumer(**address, group_id="unused")) as consumer,
        closing(library.KafkaProducer(**address, transactional_id="unused")) as producer,
    ):
        assert isinstance(consumer._client, KafkaNetClient), MOVED
        owners = consumer, producer, MemoryRecordsBuilder(2, 0, 0), consumer._client, Classes
        names = [
            (owner, name) for owner, own in zip(owners, USED.values(), strict=True) for name in own.split()
        ]
        assert [name for owner, name in names if not has(owner, name)] == [], MOVED
    assert list(inspect.signature(Classes.fetched._unpack_records).parameters)[1:3] == ["tp", "records"], (
        MOVED
    )
    assert "self.PartitionRecords(" in inspect.getsource(Fetcher), MOVED
    assert private_names(Path(internals.__file__)) <= {part for _, name in names for part in name.split(".")}


def test_no_other_module_of_the_transports_uses_a_private_name():
    own = Path(internals.__file__)
    others = [path for path in own.parents[1].rglob("*.py") if path != own]
    assert {path.name: names for path in others if (names := private_names(path))} == {}
