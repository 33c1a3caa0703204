"""The worker's loop: poll, decode, judge, publish, commit.

Under a backlog, two threads each take a batch from decoding to its outputs, while the loop polls and commits
in order. Scoring and the broker's answers do not hold Python's lock, so they overlap with the rest.
"""

import logging
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from typing import NamedTuple

from tailsieve.schemas.dialect import Dialect
from tailsieve.schemas.encoding import Format
from tailsieve.worker.settings import BatchLimit
from tailsieve.worker.stream.batch import Batch, Sieve
from tailsieve.worker.stream.health import Health
from tailsieve.worker.stream.metrics import Metrics
from tailsieve.worker.stream.pacing import Judge
from tailsieve.worker.stream.tally import Tally
from tailsieve.worker.transports.interface import Transport, TransportError, TransportTimeoutError
from tailsieve.worker.transports.records import Records

log = logging.getLogger(__name__)

RETRY_SECONDS = 0.5
SHRINKING, REGROWTH = 4, 1.1  # Of the batch limit, at each timeout and at each commit.
LEAST_SHARE = 1 / 4096
LANES = 2
ATTEND_SECONDS = 0.1


class _InHand(NamedTuple):
    """Polled records, and the batch that is being made of the first of them."""

    records: Records
    batch: Future[Batch]


class Worker:
    """Judges a transport's records. `tally` counts what it has committed; the caller closes the transport."""

    def __init__(
        self,
        transport: Transport,
        judge: Judge | Callable[[], Judge],
        metrics: Metrics | None = None,
        output: Format = "json",
        *,
        limit: BatchLimit | None = None,
        dialect: Dialect | None = None,
        health: Health | None = None,
        stopping: threading.Event | None = None,
    ) -> None:
        self.tally = Tally()
        self._transport = transport
        self._metrics = metrics or Metrics()
        self._sieve = Sieve(judge, output, dialect, timed=self._metrics.stage)
        self._limit, self._share = limit or BatchLimit(), 1.0
        self._health = health or Health()
        self._stopping = stopping or threading.Event()
        self._in_hand: deque[_InHand] = deque()
        self._abandoned = threading.Event()
        self._is_light = False  # Whether the last batch took all the records that it was given.
        self._has_input = False  # Whether a batch has left `_in_hand` and is not committed.

    def run(self, *, until_drained: bool = False, on_batch: Callable[[Batch], None] | None = None) -> Tally:
        """Works until stopped, or until no input is left. `on_batch` gets each batch once it is committed."""
        with ThreadPoolExecutor(LANES, "batch") as self._lanes:
            try:
                while not self._stopping.is_set():
                    try:
                        if not self._turn(on_batch) and until_drained and self._transport.drained():
                            break
                    except TransportError as error:
                        self._recover(error)
            finally:
                self._abandon()
        return self.tally

    def stop(self) -> None:
        """Ends `run` after the batch in hand. Safe in another thread."""
        self._stopping.set()

    def _turn(self, on_batch: Callable[[Batch], None] | None) -> bool:
        """Says whether a batch was committed."""
        self._poll()
        batch = self._take_batch() if self._in_hand else None
        if batch:
            with self._metrics.stage("commit"):
                self._transport.commit(batch.records, batch.outputs)
            self._count(batch)
        self._report(has_committed=batch is not None)
        if batch and on_batch:
            on_batch(batch)
        return batch is not None

    def _poll(self) -> None:
        """It reads ahead only under a backlog. Otherwise a larger batch, a moment later, costs less."""
        limit = self._limit.scaled(self._share)
        while len(self._in_hand) <= LANES:
            held = sum(len(each.records) for each in self._in_hand)
            if held and not (self._in_hand[-1].records.fill(limit) and self._holds_little(limit)):
                return
            with self._metrics.stage("poll"):
                records = self._transport.poll(limit, held)
            if not records:
                return
            self._in_hand.append(self._start(records))

    def _holds_little(self, limit: BatchLimit) -> bool:
        """Records that are large, or that make several batches, would multiply the memory."""
        return self._is_light and sum(each.records.sizes.sum() for each in self._in_hand) < limit.bytes

    def _start(self, records: Records) -> _InHand:
        def carry_on(abandoned: threading.Event = self._abandoned) -> bool:
            if abandoned.is_set():
                raise CancelledError
            self._health.turn(assigned=True)
            return not self._stopping.is_set()

        limit, capacity = self._limit.scaled(self._share), self._transport.capacity()
        return _InHand(
            records, self._lanes.submit(self._sieve.sift, records, limit, capacity, carry_on=carry_on)
        )

    def _take_batch(self) -> Batch | None:
        """The next in order. None if it was given up, to stop."""
        records, pending = self._in_hand[0]
        while not wait([pending], ATTEND_SECONDS).done:
            self._transport.keep_alive()
        batch = pending.result()
        self._is_light = len(batch.records) == len(records)
        self._in_hand.popleft()
        if not (self._is_light or self._stopping.is_set()):
            self._in_hand.appendleft(self._start(records[len(batch.records) :]))
        self._has_input = True
        return batch if batch.records else None

    def _count(self, batch: Batch) -> None:
        """Only once it is committed: an aborted batch is read again."""
        self._metrics.count_batch(batch)
        self.tally.add(batch.tally)
        self._share, self._has_input = min(self._share * REGROWTH, 1), False

    def _abandon(self) -> None:
        self._abandoned.set()
        self._in_hand, self._abandoned, self._has_input = deque(), threading.Event(), False

    def _report(self, *, has_committed: bool) -> None:
        lag, assigned = self._transport.lag(), self._transport.assigned()
        self._metrics.set_lag(lag)
        self._health.turn(assigned=assigned, stuck=any(lag.values()))
        if has_committed or (assigned and not any(lag.values())):
            self._health.caught_up()

    def _recover(self, error: TransportError) -> None:
        log.warning("Resuming from the last commit after: %s", error)
        self._metrics.count_recovery()
        had_input = self._has_input or bool(self._in_hand)
        if had_input and isinstance(error, TransportTimeoutError):
            self._share = max(self._share / SHRINKING, LEAST_SHARE)
        self._abandon()
        self._stopping.wait(RETRY_SECONDS)
        self._health.turn(assigned=self._transport.assigned(), stuck=had_input)
