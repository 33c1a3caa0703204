"""What the loop needs from a transport, and how a transport fails."""

from collections.abc import Mapping
from typing import Protocol

from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.settings import BatchLimit, Channel
from tailsieve.worker.transports.records import Outputs, Records


class TransportError(Exception):
    """The transport lost its batch or its connection. The next poll resumes from the last commit."""


class TransportTimeoutError(TransportError):
    """A step took too long. A smaller batch may pass."""


class FencedError(TransportError):
    """Another producer has taken this one's transactional id."""


class RefusedError(TailsieveError):
    """A failure that no retry mends, even in a worker that has been running."""


class Transport(Protocol):
    """Commits a batch's outputs and its input position together, or neither."""

    def poll(self, limit: BatchLimit, held: int = 0) -> Records:
        """The oldest records that are not committed, after the first `held`, which the caller has.

        It waits a moment for some, unless the caller has any.
        """

    def commit(self, records: Records, outputs: Outputs) -> None:
        """Makes the outputs visible and moves past `records`, the oldest that are not committed."""

    def keep_alive(self) -> None:
        """Keeps its partitions while a batch is being judged. Cheap to call often."""

    def capacity(self) -> Mapping[Channel, int]:
        """The most bytes of key, value and headers that an output may have, by channel."""

    def lag(self) -> Mapping[int, int]:
        """Offsets that are not committed in each partition held, where that is known. Does not wait."""

    def assigned(self) -> bool:
        """Whether it holds its share of the partitions, which may be none."""

    def drained(self) -> bool:
        """Whether all the input that exists now, in the partitions held, is committed."""

    def close(self) -> None:
        """Discards whatever is not committed."""
