"""Watches the input topic from outside the consumer: where it ends, and whether it is still the same."""

import logging
import threading
from collections.abc import Sequence

from kafka import KafkaAdminClient, errors

from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.settings import Cluster
from tailsieve.worker.transports.interface import RefusedError, TransportError
from tailsieve.worker.transports.kafka.deadlines import patiently, within
from tailsieve.worker.transports.kafka.errors import own_errors
from tailsieve.worker.transports.kafka.owners import Owners
from tailsieve.worker.transports.kafka.topics import EARLIEST, LATEST, Topic, describe, offsets_at

log = logging.getLogger(__name__)

WATCH_SECONDS = 1.0


class Watch:
    """`ends` is renewed in the background: a consumer knows only the ends of what it has fetched."""

    def __init__(
        self, admin: KafkaAdminClient, cluster: Cluster, name: str, topic: Topic, owners: Owners | None
    ) -> None:
        self.ends: dict[int, int] = {}
        self._admin, self._timeout = admin, cluster.connect_timeout
        self._name, self._id, self._owners = name, topic.id, owners
        self._found: Exception | None = None
        self._closed = threading.Event()
        threading.Thread(target=self._follow, name="watch", daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def raise_findings(self) -> None:
        """Does not wait."""
        if self._found:
            raise self._found

    def check_topic(self) -> None:
        """Raises if what was fetched may have come from another topic of the same name."""
        with own_errors():
            patiently(self._timeout, "checking the input topic", self._describe)
        self.raise_findings()

    def firsts(self, partitions: Sequence[int]) -> dict[int, int]:
        return self._ask(partitions, EARLIEST)

    def lasts(self, partitions: Sequence[int]) -> dict[int, int]:
        self.ends = self.ends | (found := self._ask(partitions, LATEST))
        return found

    def _ask(self, partitions: Sequence[int], time: int) -> dict[int, int]:
        with own_errors():
            return patiently(
                self._timeout,
                "asking for offsets",
                lambda: offsets_at(self._admin, self._name, partitions, time),
            )

    def _describe(self) -> Topic | None:
        topic = describe(self._admin, [self._name]).get(self._name)
        if topic and topic.id != self._id:
            self._found = TransportError(f"{self._name} is not the topic that it was")
        return topic

    def _look(self) -> None:
        if (topic := self._describe()) and not self._found:
            self.ends = offsets_at(self._admin, self._name, range(topic.partitions), LATEST)
        if self._owners:
            self._owners.check()

    def _follow(self) -> None:
        while not self._closed.wait(WATCH_SECONDS):
            try:
                within(self._timeout, "watching the input", self._look)
            except RefusedError as error:
                self._found = error
            except (errors.KafkaError, TransportError, TailsieveError, RuntimeError) as error:
                log.debug(
                    "Could not look at %s: %s", self._name, error
                )  # The loop reports a broker that is away.
