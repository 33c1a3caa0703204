"""What the loop needs from a transport."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from msgspec import Struct

from tailsieve.worker.settings import Channel

Headers = list[tuple[str, bytes]]


class Record(Protocol):
    """An input record. kafka-python's own records fit, so they need no copy."""

    @property
    def topic(self) -> str: ...
    @property
    def partition(self) -> int: ...
    @property
    def offset(self) -> int: ...
    @property
    def timestamp(self) -> int:
        """Milliseconds since the epoch, or -1 if unknown."""

    @property
    def key(self) -> bytes | None: ...
    @property
    def value(self) -> bytes | None:
        """None for a tombstone."""

    @property
    def headers(self) -> Sequence[tuple[str, bytes | None]]: ...


class Fetched(Struct, gc=False):
    """A `Record` of our own making."""

    topic: str
    partition: int
    offset: int
    timestamp: int
    key: bytes | None
    value: bytes | None
    headers: Any


class Output(Struct, gc=False):
    """An encoded event. `partition` is that of the record that it answers."""

    channel: Channel
    partition: int
    key: bytes | None
    value: bytes
    headers: Headers


class BatchAbortedError(Exception):
    """The transport lost its batch or its connection. The next poll resumes from the last commit."""


class Transport(Protocol):
    """Commits a batch's outputs and its input position together, or neither."""

    def poll(self) -> Sequence[Record]:
        """The next batch, after a short wait at most. Commit it before polling again."""

    def capacity(self) -> Mapping[Channel, int]:
        """The most bytes of key, value and headers that an output may have, by channel."""

    def publish(self, outputs: Sequence[Output]) -> None:
        """Hands over the batch's outputs. Readers do not see them yet."""

    def commit(self) -> None:
        """Makes the outputs visible and moves the stored position past the batch."""

    def lag(self) -> Mapping[int, int]:
        """Records left to read in each partition held, where that is known. Does not wait."""

    def assigned(self) -> bool:
        """Whether it holds its share of the partitions, which may be none."""

    def positions(self) -> Mapping[int, int]:
        """The next offset to read in each partition held."""

    def pause(self, partitions: set[int]) -> None:
        """Stops reading these partitions, at least until the next failure or rebalance."""

    def drained(self) -> bool:
        """Whether all the input that exists now, in the partitions held, has been read."""

    def close(self) -> None:
        """Discards whatever is not committed."""
