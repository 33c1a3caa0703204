"""What the Kafka transport needs from a client library. Both raise only the transport's own errors."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from tailsieve.knowledge.compiled import Array
from tailsieve.worker.transports.records import Outputs, Records

POLL_SECONDS = 0.25
ABORT_SECONDS = 2
BATCH_BYTES = 1 << 20
"""The most that a produced record batch holds, unless one record is larger."""


class Fetched(NamedTuple):
    """Some records, and the next offset in each partition that has moved. Markers move one too."""

    records: Records
    positions: Mapping[int, int]


class OffsetGoneError(Exception):
    """The log does not have the offset that the reader asked for, in these partitions."""

    def __init__(self, partitions: Iterable[int]) -> None:
        self.partitions = set(partitions)


class Reader(Protocol):
    """A member of the group.

    `joined` is False while the group has not agreed. `rebalanced` is set with each
    new generation, and what is fetched means nothing until `seek` has cleared it.
    """

    joined: bool
    rebalanced: bool

    def membership(self) -> Any:
        """Who may commit the offsets of the partitions held."""

    def fetch(self, *, wait: bool) -> Fetched | None:
        """The next few megabytes at most, or None if nothing has moved."""

    def attend(self) -> None:
        """Takes part in the group, and fetches nothing."""

    def held(self) -> list[int]: ...

    def stored(self, partitions: Sequence[int]) -> dict[int, int] | None:
        """The group's offsets, where it has any. None while an open transaction hides them."""

    def seek(self, offsets: Mapping[int, int]) -> None:
        """Reads from these offsets, one for each partition held, and ends any pause."""

    def pause(self, partitions: Iterable[int]) -> None: ...

    def close(self) -> None: ...


class Delivery(NamedTuple):
    """The outputs, by their places, that go to one partition, whose topic takes batches of `limit` bytes."""

    topic: str
    partition: int
    limit: int
    places: Array


class Writer(Protocol):
    """Good until its first failure: a later transaction would commit a failed one's offsets."""

    def start(self) -> None:
        """Aborts whatever an earlier writer with this id left open."""

    def send(self, outputs: Outputs, deliveries: Sequence[Delivery]) -> None:
        """Begins a transaction, and does not wait for the broker."""

    def flush(self) -> None:
        """Waits for the broker to take every output, and raises if it refused one."""

    def commit(self, topic: str, offsets: Mapping[int, int], membership: Any) -> None:
        """The broker refuses the offsets if the member has lost its partitions."""

    def abort(self) -> None:
        """Spares readers the wait for the broker to time the transaction out, if it can be reached."""

    def close(self) -> None: ...
