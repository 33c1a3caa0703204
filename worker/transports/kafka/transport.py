"""Joins the reader and the writer, and replaces both after any failure.

Delivery: exactly once, to consumers that set `isolation.level=read_committed`.
"""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from importlib import import_module

from kafka import errors

from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.settings import BatchLimit, Channel, Client, Cluster, Route
from tailsieve.worker.transports.identity import Identity
from tailsieve.worker.transports.interface import BatchAbortedError, Output, Record
from tailsieve.worker.transports.kafka.clients import admin_client
from tailsieve.worker.transports.kafka.deadlines import within
from tailsieve.worker.transports.kafka.reader import Reader
from tailsieve.worker.transports.kafka.topics import Layout, prepare_group, prepare_topics
from tailsieve.worker.transports.kafka.writer import Writer

RETRY_SECONDS = 0.2
PREPARE_SECONDS = 20
"""The time to check and create the topics, on top of the connect timeout."""

_FENCED = (errors.ProducerFencedError, errors.InvalidProducerEpochError)

# Faults that no retry mends, with their remedies.
_REMEDIES: dict[type[Exception], str] = {
    errors.AuthorizationError: "Allow the worker its topics, its group and transactional ids `GROUP:*`.",
    errors.InvalidSessionTimeoutError: "Give a --session-timeout within the broker's limits.",
    errors.InvalidTransactionTimeoutError: "Give a --transaction-timeout within the broker's limit.",
    errors.InconsistentGroupProtocolError: "Another application uses this group. Choose another --group.",
}


class KafkaTransport:
    """Checks the broker, the topics and the group when made, and joins the group at its first poll.

    `on_reset` is called each time that the group's offset is no longer in the log.
    """

    def __init__(
        self,
        cluster: Cluster,
        route: Route,
        limit: BatchLimit | None = None,
        on_reset: Callable[[], None] = lambda: None,
        slot: int = 0,
        client: Client = "kafka-python",
    ) -> None:
        # Each client has a `reader.Reader` and a `writer.Writer`, which raise kafka-python's errors.
        package = f"tailsieve.worker.transports.{'kafka' if client == 'kafka-python' else client}"
        self._new_reader = import_module(f"{package}.reader").Reader
        self._new_writer = import_module(f"{package}.writer").Writer
        self._reader: Reader
        self._writer: Writer
        self._cluster = cluster
        self._route = route
        self._limit = limit or BatchLimit()
        self._on_reset = on_reset
        # Kept across reconnections, so that each one aborts the transaction that the last left open.
        self._identity = Identity(cluster, route.group_id, slot)
        self._clients: ExitStack | None = None
        self._in_transaction = False
        try:
            self._open()
        except BaseException:
            self._identity.close()
            raise

    def poll(self) -> Sequence[Record]:
        with self._guard():
            if self._clients is None:
                self._reconnect()
            return self._reader.poll()

    def capacity(self) -> Mapping[Channel, int]:
        return self._writer.capacity

    def publish(self, outputs: Sequence[Output]) -> None:
        with self._guard():
            self._in_transaction = True
            self._writer.publish(outputs)

    def commit(self) -> None:
        with self._guard():
            self._writer.commit(self._reader.offsets, self._reader.membership)
            self._in_transaction = False

    def lag(self) -> Mapping[int, int]:
        with self._guard():
            return {} if self._clients is None else self._reader.lag()

    def assigned(self) -> bool:
        return self._clients is not None and self._reader.membership is not None

    def positions(self) -> Mapping[int, int]:
        with self._guard():
            return self._reader.positions() if self.assigned() else {}

    def pause(self, partitions: set[int]) -> None:
        with self._guard():
            if self._clients is not None:
                self._reader.pause(partitions)

    def drained(self) -> bool:
        with self._guard():
            return self._clients is not None and self._reader.drained()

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
            except BatchAbortedError as error:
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
        except TailsieveError as error:
            raise BatchAbortedError(str(error)) from error

    def _connect(self) -> None:
        def prepare() -> Layout:
            layout = prepare_topics(admin, self._cluster, self._route)
            prepare_group(admin, self._cluster, self._route, layout)
            return layout

        with closing(admin_client(self._cluster)) as admin:
            layout = within(self._cluster.connect_timeout + PREPARE_SECONDS, "preparing the topics", prepare)
        with ExitStack() as clients:
            self._writer = clients.enter_context(
                closing(self._new_writer(self._cluster, self._identity.transactional_id, layout))
            )
            self._writer.start()
            reader = self._new_reader(self._cluster, self._route, self._limit, self._on_reset)
            self._reader = clients.enter_context(closing(reader))
            self._reader.start()
            self._clients = clients.pop_all()

    @contextmanager
    def _guard(self) -> Iterator[None]:
        """Neither client can be trusted after a failure: an abort does not rewind the consumer."""
        try:
            yield
        except errors.KafkaError as error:
            self._disconnect()
            if any(_is(error, kind) for kind in _FENCED):
                self._identity.renew()  # Fencing has already aborted the old id's transaction.
            for kind, remedy in _REMEDIES.items():
                if _is(error, kind):
                    raise TailsieveError(f"Kafka refused the worker: {error}. {remedy}") from error
            raise BatchAbortedError(str(error)) from error


def _is(error: Exception, kind: type[Exception]) -> bool:
    """The producer wraps some errors in a bare KafkaError that only names them."""
    return isinstance(error, kind) or kind.__name__ in str(error)
