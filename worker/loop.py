"""The worker's loop: poll, decode, judge, publish, commit."""

import logging
import threading
from collections.abc import Callable, Sequence
from typing import Protocol

from tailsieve.schemas.dialect import Dialect
from tailsieve.schemas.encoding import Format
from tailsieve.schemas.events import Candidate, Verdict
from tailsieve.worker.batch import BatchCodec, Tally
from tailsieve.worker.metrics import Metrics
from tailsieve.worker.service.probes import Health
from tailsieve.worker.transports.interface import BatchAbortedError, Transport

log = logging.getLogger(__name__)

RETRY_SECONDS = 0.5


class Judge(Protocol):
    """What the loop needs of a `Validator`."""

    @property
    def snapshot_id(self) -> str: ...

    def judge(self, candidates: Sequence[Candidate]) -> list[Verdict]: ...


class Worker:
    """Judges a transport's records. `tally` counts what it has committed; the caller closes the transport."""

    def __init__(
        self,
        transport: Transport,
        judge: Judge,
        metrics: Metrics | None = None,
        output: Format = "json",
        *,
        dialect: Dialect | None = None,
        health: Health | None = None,
        stopping: threading.Event | None = None,
    ) -> None:
        self.tally = Tally()
        self._transport = transport
        self._judge = judge
        self._metrics = metrics or Metrics()
        self._codec = BatchCodec(output, dialect)
        self._health = health or Health()
        self._stopping = stopping or threading.Event()

    def run(self, *, until_drained: bool = False, on_batch: Callable[[Tally], None] | None = None) -> Tally:
        """Works until stopped, or until no input is left. `on_batch` gets each committed batch's tally."""
        while not self._stopping.is_set():
            self._health.turn(assigned=self._transport.assigned())
            try:
                tally = self.step()
                if tally is not None and on_batch is not None:
                    on_batch(tally)
                self._metrics.set_lag(self._transport.lag())
                if tally is None and until_drained and self._transport.drained():
                    break
            except BatchAbortedError as error:
                log.warning("Resuming from the last commit after: %s", error)
                self._metrics.count_recovery()
                self._stopping.wait(RETRY_SECONDS)
        return self.tally

    def stop(self) -> None:
        """Ends `run` after the batch in hand. Safe in another thread."""
        self._stopping.set()

    def step(self) -> Tally | None:
        """Takes one batch through to its commit. None if there was no input."""
        stage = self._metrics.stage
        with stage("poll"):
            records = self._transport.poll()
        if not records:
            return None
        with stage("decode"):
            batch = self._codec.decode(records)
        with stage("judge"):
            verdicts = self._judge.judge(batch.candidates) if batch.candidates else []
        with stage("publish"):
            self._transport.publish(self._codec.encode(batch, verdicts, self._transport.capacity()))
        with stage("commit"):
            self._transport.commit()
        # Counted only now: an aborted batch is read again.
        self._metrics.count_batch(batch.tally, min(record.timestamp for record in records))
        self._metrics.count_scores([verdict.score for verdict in verdicts])
        self.tally.add(batch.tally)
        return batch.tally
