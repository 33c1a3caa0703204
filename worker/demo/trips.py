"""The sample's trip through the real worker. Results are read back from the outputs, as a user would."""

import tempfile
import time
import uuid
from contextlib import ExitStack, closing
from pathlib import Path

import msgspec
from kafka import KafkaProducer, errors
from msgspec import Struct

from tailsieve.schemas.dead_letter import DeadLetter
from tailsieve.schemas.events import Verdict
from tailsieve.worker.settings import Channel, Cluster, Route
from tailsieve.worker.stream.loop import Worker
from tailsieve.worker.stream.pacing import Judge
from tailsieve.worker.transports.files import FileTransport
from tailsieve.worker.transports.kafka.clients import admin_client
from tailsieve.worker.transports.kafka.errors import kafka_errors
from tailsieve.worker.transports.kafka.owners import journal_of
from tailsieve.worker.transports.kafka.ranges import fix_range, read_range
from tailsieve.worker.transports.kafka.transport import KafkaTransport

SAMPLE = Path(__file__).with_name("candidates.jsonl")
WAIT_SECONDS = 30
_REMEDY = "Start a broker with `make kafka`, or leave out --bootstrap-servers to run over files."


class Trip(Struct):
    """What went in and what came out. `topic` is None over files."""

    topic: str | None
    records: int
    verdicts: list[Verdict]
    dead_letters: list[DeadLetter]


def over_files(judge: Judge) -> Trip:
    with tempfile.TemporaryDirectory(prefix="tailsieve-demo-") as folder:
        with closing(FileTransport(SAMPLE, Path(folder))) as transport:
            tally = Worker(transport, judge).run(until_drained=True)
        outputs = {channel: path.read_bytes().splitlines() for channel, path in transport.outputs.items()}
    return _trip(None, tally.records, outputs)


def check_broker(cluster: Cluster) -> None:
    with kafka_errors(cluster, _REMEDY):
        admin_client(cluster).close()


def over_kafka(judge: Judge, cluster: Cluster, *, keep: bool) -> Trip:
    """Each run has topics of its own, so it can be repeated and touches nothing else on the cluster."""
    route = Route(f"tailsieve-demo-{uuid.uuid4().hex[:8]}")
    with kafka_errors(cluster, _REMEDY), ExitStack() as cleanup:
        admin = cleanup.enter_context(closing(admin_client(cluster)))
        admin.create_topics({route.topic: {"num_partitions": 1, "replication_factor": -1}})
        if not keep:
            topics = [route.topic, journal_of(route.topic), *route.outputs.values()]
            cleanup.callback(admin.delete_topics, topics, raise_errors=False)
            cleanup.callback(admin.delete_groups, [route.group_id])
        admin.wait_for_topics([route.topic])
        _produce(cluster, route.topic)
        with closing(KafkaTransport(cluster, route)) as transport:
            tally = Worker(transport, judge).run(until_drained=True)
        outputs = _consume(cluster, route, tally.verdicts.total() + tally.dead_letters.total())
    return _trip(route.topic, tally.records, outputs)


def _produce(cluster: Cluster, topic: str) -> None:
    with closing(KafkaProducer(bootstrap_servers=cluster.servers)) as producer:
        for receipt in [producer.send(topic, line) for line in SAMPLE.read_bytes().splitlines()]:
            receipt.get(timeout=WAIT_SECONDS)


def _consume(cluster: Cluster, route: Route, expected: int) -> dict[Channel, list[bytes]]:
    """Waits for a count: a commit's markers reach the topics a moment after the commit returns."""
    deadline = time.monotonic() + WAIT_SECONDS
    while time.monotonic() < deadline:
        values = {
            channel: [
                value or b""
                for records in read_range(cluster, topic, *fix_range(cluster, topic))
                for value in records.values
            ]
            for channel, topic in route.outputs.items()
        }
        if sum(map(len, values.values())) >= expected:
            return values
    raise errors.KafkaTimeoutError("reading the verdicts back")


def _trip(topic: str | None, records: int, outputs: dict[Channel, list[bytes]]) -> Trip:
    letters = [msgspec.json.decode(value, type=DeadLetter) for value in outputs.pop("dead-letters")]
    verdicts = [msgspec.json.decode(value, type=Verdict) for values in outputs.values() for value in values]
    return Trip(topic, records, verdicts, letters)
