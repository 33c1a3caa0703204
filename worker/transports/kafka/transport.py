"""Joins a reader and a writer in transactions, and replaces both after any failure.

Delivery: exactly once, to consumers that set `isolation.level=read_committed`.
"""

import logging
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

from kafka import KafkaAdminClient

from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.settings import BatchLimit, Channel, Client, Cluster, Route
from tailsieve.worker.transports.interface import FencedError, RefusedError, TransportError
from tailsieve.worker.transports.kafka.client import Reader, Writer
from tailsieve.worker.transports.kafka.clients import admin_client
from tailsieve.worker.transports.kafka.deadlines import RETRY_SECONDS, within
from tailsieve.worker.transports.kafka.errors import own_errors
from tailsieve.worker.transports.kafka.groups import prepare_group
from tailsieve.worker.transports.kafka.identity import Identity
from tailsieve.worker.transports.kafka.intake import Intake
from tailsieve.worker.transports.kafka.owners import Owners
from tailsieve.worker.transports.kafka.python.joining import warm_joining
from tailsieve.worker.transports.kafka.python.reader import PythonReader
from tailsieve.worker.transports.kafka.python.splitting import warm_splitting
from tailsieve.worker.transports.kafka.python.writer import PythonWriter
from tailsieve.worker.transports.kafka.topics import Layout, prepare_topics
from tailsieve.worker.transports.kafka.watch import Watch
from tailsieve.worker.transports.records import Outputs, Records

log = logging.getLogger(__name__)

PREPARE_SECONDS = 20
"""The time to check and create the topics, on top of the connect timeout."""


def _library(
    client: Client,
) -> tuple[Callable[[Cluster, Route], Reader], Callable[[Cluster, str, Layout], Writer]]:
    if client == "kafka-python":
        return PythonReader, PythonWriter
    from tailsieve.worker.transports.kafka.librdkafka.reader import LibrdkafkaReader
    from tailsieve.worker.transports.kafka.librdkafka.writer import LibrdkafkaWriter

    return LibrdkafkaReader, LibrdkafkaWriter


class KafkaTransport:
    """Checks the broker, the topics and the group when made, and joins the group at its first poll.

    `on_reset` is called each time that the group's offset is no longer in the log. `slot` tells the processes
    of one supervisor apart. With `ends` it serves a replay, whose group has its offsets already, and which
    may write to outputs that another group owns.
    """

    def __init__(
        self,
        cluster: Cluster,
        route: Route,
        client: Client = "kafka-python",
        *,
        on_reset: Callable[[], None] = lambda: None,
        slot: int = 0,
        ends: Mapping[int, int] | None = None,
    ) -> None:
        self._cluster, self._route, self._on_reset, self._ends = cluster, route, on_reset, ends
        self._new_reader, self._new_writer = _library(client)
        self._topic_id: str | None = None  # The input's, at the last connection and at the first.
        self._first_id: str | None = None
        self._clients: ExitStack | None = None
        self._in_transaction = False
        warm_splitting()  # Before any deadline runs.
        warm_joining()
        # Kept across reconnections, so that each one aborts the transaction that the last left open.
        self._identity = Identity(cluster, route.group_id, slot)
        try:
            self._open()
        except BaseException:
            self._identity.close()
            raise

    def poll(self, limit: BatchLimit, held: int = 0) -> Records:
        with self._guard():
            if self._clients is None:
                self._reconnect()
            self._watch.raise_findings()
            records = self._intake.poll(limit, held)
            if not (records or held) and self._intake.settled and self._intake.offsets_after(0):
                self._transact(records, Outputs.none())  # Left before a marker, an offset could seem lost.
        self._refuse_dropped()
        return records

    def commit(self, records: Records, outputs: Outputs) -> None:
        self._await_group()
        with self._guard():
            if not self._intake.settled:
                raise TransportError("the group did not agree in time")
            self._transact(records, outputs)

    def _transact(self, records: Records, outputs: Outputs) -> None:
        offsets, self._in_transaction = self._intake.offsets_after(len(records)), True
        # 1. Hand over the outputs.
        self._writer.send(outputs, self._layout.deliveries(records, outputs))
        # 2. While they travel, make sure that the input's offsets still mean what they did.
        self._watch.check_topic()
        # 3. Wait for the broker's answer to each.
        self._writer.flush()
        # 4. Make the outputs and the offsets visible together.
        self._writer.commit(self._route.topic, offsets, self._reader.membership())
        self._in_transaction = False
        self._intake.advance(len(records), offsets)

    def keep_alive(self) -> None:
        with self._guard():
            self._intake.attend()
        self._await_group()

    def _await_group(self) -> None:
        deadline = time.monotonic() + self._cluster.connect_timeout
        with self._guard():
            while not self._intake.settled and time.monotonic() < deadline:
                self._intake.attend()
        self._refuse_dropped()

    def _refuse_dropped(self) -> None:
        if self._intake.dropped:
            raise TransportError("the batch's partitions went to another worker")

    def capacity(self) -> Mapping[Channel, int]:
        return self._layout.capacity

    def lag(self) -> Mapping[int, int]:
        return self._intake.lag() if self.assigned() else {}

    def assigned(self) -> bool:
        return self._clients is not None and self._intake.settled

    def drained(self) -> bool:
        """A live worker with no partition may be about to get some. A replay's journal knows what is left."""
        if not self.assigned() or not (self._intake.stored or self._ends):
            return False
        with self._guard():
            return not any(self._intake.lag(fresh=True).values())

    def close(self) -> None:
        with closing(self._identity):
            self._disconnect()

    def _disconnect(self) -> None:
        clients, self._clients = self._clients, None
        if clients is not None:
            with clients:
                if self._in_transaction:
                    self._in_transaction = False
                    self._writer.abort()

    def _open(self) -> None:
        """Retries for a while, since a cluster makes its coordinators on first use."""
        deadline = time.monotonic() + self._cluster.connect_timeout
        while self._clients is None:
            try:
                with self._guard():
                    self._connect()
            except TransportError as error:
                if time.monotonic() >= deadline:
                    raise TailsieveError(
                        f"Cannot use Kafka at {self._cluster.bootstrap_servers} ({error}). "
                        "Check that the broker is running, --bootstrap-servers, and the TLS and SASL options."
                    ) from error
                time.sleep(RETRY_SECONDS)

    def _reconnect(self) -> None:
        """These settings have worked, and a broker that is starting may not yet know a topic or a user."""
        try:
            self._connect()
        except RefusedError:
            raise
        except TailsieveError as error:
            raise TransportError(str(error)) from error

    def _connect(self) -> None:
        cluster, route = self._cluster, self._route
        with ExitStack() as clients, own_errors():
            admin = clients.enter_context(closing(admin_client(cluster)))
            seconds = cluster.connect_timeout + PREPARE_SECONDS
            self._layout, owners = within(seconds, "preparing the topics", lambda: self._prepare(admin))
            topic = self._layout.input
            watch = Watch(admin, cluster, route.topic, topic, None if self._ends else owners)
            self._watch = clients.enter_context(closing(watch))
            writer = self._new_writer(cluster, self._identity.transactional_id, self._layout)
            self._writer = clients.enter_context(closing(writer))
            self._writer.start()
            self._reader = clients.enter_context(closing(self._new_reader(cluster, route)))
            self._first_id = owners.first_topic_id or self._first_id or topic.id
            empty = replace(
                Records.of(route.topic), topic_id=None if topic.id == self._first_id else topic.id
            )
            self._intake = Intake(self._reader, watch, empty, self._ends, self._on_reset)
            self._clients = clients.pop_all()

    def _prepare(self, admin: KafkaAdminClient) -> tuple[Layout, Owners]:
        cluster, route = self._cluster, self._route
        layout, owners = prepare_topics(admin, cluster, route), Owners(admin, cluster, route)
        if self._ends:
            if self._topic_id not in (None, layout.input.id):
                raise RefusedError(
                    f"{route.topic} was deleted and made again, so the replay's range is gone."
                )
        elif prepare_group(admin, cluster, route, layout, owners, self._topic_id):
            log.error(
                "%s was deleted and made again. Any of its old records that were not judged are lost. "
                "Reading the new topic from its start.",
                route.topic,
                extra={"topic_id": layout.input.id},
            )
            self._on_reset()
        self._topic_id = layout.input.id
        return layout, owners

    @contextmanager
    def _guard(self) -> Iterator[None]:
        """Neither client can be trusted after a failure: an abort does not rewind the consumer."""
        try:
            yield
        except (TransportError, RefusedError) as error:
            self._disconnect()
            if isinstance(error, FencedError):
                self._identity.renew()  # Fencing has already aborted the old id's transaction.
            raise
