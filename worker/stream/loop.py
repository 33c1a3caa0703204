"""The worker's loop: poll, decode, judge, publish, commit."""

import logging
import threading
from collections.abc import Callable

from tailsieve.schemas.dialect import Dialect
from tailsieve.schemas.encoding import Format
from tailsieve.worker.settings import BatchLimit
from tailsieve.worker.stream.batch import Batch, Sieve
from tailsieve.worker.stream.health import Health
from tailsieve.worker.stream.metrics import Metrics
from tailsieve.worker.stream.pacing import Judge
from tailsieve.worker.stream.tally import Tally
from tailsieve.worker.transports.interface import Transport, TransportError, TransportTimeoutError

log = logging.getLogger(__name__)

RETRY_SECONDS = 0.5
SHRINKING, REGROWTH = 4, 1.1  # Of the batch limit, at each timeout and at each commit.
LEAST_SHARE = 1 / 4096


class Worker:
    """Judges a transport's records. `tally` counts what it has committed; the caller closes the transport."""

    def __init__(
        self,
        transport: Transport,
        judge: Judge,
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
        self._in_hand = False

    def run(self, *, until_drained: bool = False, on_batch: Callable[[Batch], None] | None = None) -> Tally:
        """Works until stopped, or until no input is left. `on_batch` gets each batch once it is committed."""
        while not self._stopping.is_set():
            try:
                batch = self._step()
                self._report(has_committed=batch is not None)
                if batch and on_batch:
                    on_batch(batch)
                if not batch and until_drained and self._transport.drained():
                    break
            except TransportError as error:
                self._recover(error)
            batch = None  # Let go before the next is made.
        return self.tally

    def stop(self) -> None:
        """Ends `run` after the batch in hand. Safe in another thread."""
        self._stopping.set()

    def _step(self) -> Batch | None:
        transport, limit = self._transport, self._limit.scaled(self._share)
        self._in_hand = False
        with self._metrics.stage("poll"):
            records = transport.poll(limit)
        if not records:
            return None
        self._in_hand = True
        batch = self._sieve.sift(records, limit, transport.capacity(), carry_on=self._between_slices)
        if not batch.records:
            return None
        with self._metrics.stage("commit"):
            transport.commit(batch.records, batch.outputs)
        # Counted only now: an aborted batch is read again.
        self._metrics.count_batch(batch)
        self.tally.add(batch.tally)
        self._share = min(self._share * REGROWTH, 1)
        return batch

    def _between_slices(self) -> bool:
        self._health.turn(assigned=True)
        self._transport.keep_alive()
        return not self._stopping.is_set()

    def _report(self, *, has_committed: bool) -> None:
        lag, assigned = self._transport.lag(), self._transport.assigned()
        self._metrics.set_lag(lag)
        self._health.turn(assigned=assigned, stuck=any(lag.values()))
        if has_committed or (assigned and not any(lag.values())):
            self._health.caught_up()

    def _recover(self, error: TransportError) -> None:
        log.warning("Resuming from the last commit after: %s", error)
        self._metrics.count_recovery()
        if self._in_hand and isinstance(error, TransportTimeoutError):
            self._share = max(self._share / SHRINKING, LEAST_SHARE)
        self._stopping.wait(RETRY_SECONDS)
        self._health.turn(assigned=self._transport.assigned(), stuck=self._in_hand)
