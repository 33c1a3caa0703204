"""`--processes N`: runs a job in N processes, and restarts any that die."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

from tailsieve.schemas.errors import TailsieveError

log = logging.getLogger(__name__)

Result = TypeVar("Result")
_LONGEST_PAUSE, _STEADY_SECONDS = 30.0, 60.0


@dataclass
class _Slot:
    number: int
    restarts: int = 0
    pause: float = 0.25
    due: float = 0.0  # When it started, or is next to start.
    process: BaseProcess | None = None
    report: Connection | None = None


def _child(job: Callable[[int, int], Any], slot: int, restarts: int, report: Connection) -> None:
    def leave_with_parent() -> None:
        parent = multiprocessing.parent_process()
        if parent:
            wait([parent.sentinel])
            os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=leave_with_parent, name="orphan", daemon=True).start()
    try:
        report.send(job(slot, restarts))
    except TailsieveError as error:
        report.send(TailsieveError(str(error)))


def _start(slot: _Slot, job: Callable[[int, int], Any]) -> None:
    context = multiprocessing.get_context("spawn")  # Kafka's clients do not survive a fork.
    slot.report, writer = context.Pipe(duplex=False)
    slot.process = context.Process(target=_child, args=(job, slot.number, slot.restarts, writer))
    slot.process.start()
    writer.close()
    log.info("Started a worker", extra={"worker": slot.number, "worker_pid": slot.process.pid})


def _outcome(slot: _Slot, seconds: float) -> Any:
    """What a process that is ending reported: a result, an error, or None if it died."""
    outcome = None
    if slot.process and slot.report:
        try:
            outcome = slot.report.recv() if slot.report.poll(seconds) else None
        except EOFError:
            outcome = None
        slot.process.join(seconds if outcome else 0.1)
        slot.process.kill()
        slot.process.join(5)
        slot.report.close()
    slot.process = slot.report = None
    return outcome


def supervise(
    job: Callable[[int, int], Result], count: int, stopping: threading.Event, seconds: float, *, endless: bool
) -> list[Result]:
    """Run `job(slot, restarts)` until each slot has returned, or until `stopping`; `seconds` bounds the stop.

    An error in a first start is one of settings, and stops them all. Later ones may pass, and are retried.
    """
    slots, results = [_Slot(number) for number in range(count)], []
    try:
        while slots and not stopping.is_set():
            for slot in slots:
                if slot.process is None and time.monotonic() >= slot.due:
                    slot.due = time.monotonic()
                    _start(slot, job)
            ended = wait([slot.report for slot in slots if slot.report], timeout=0.2)
            for slot in [slot for slot in slots if slot.report in ended]:
                outcome = _outcome(slot, seconds)
                if isinstance(outcome, TailsieveError) and slot.restarts == 0:
                    raise outcome
                if outcome is not None and not isinstance(outcome, TailsieveError):
                    results.append(outcome)
                    if not endless or stopping.is_set():
                        slots.remove(slot)
                        continue
                steady = time.monotonic() - slot.due > _STEADY_SECONDS
                slot.pause = 0.5 if steady else min(2 * slot.pause, _LONGEST_PAUSE)
                slot.due, slot.restarts = time.monotonic() + slot.pause, slot.restarts + 1
                cause = outcome if isinstance(outcome, TailsieveError) else "it ended"
                log.error("Restarting a worker in %g s: %s", slot.pause, cause, extra={"worker": slot.number})
    finally:
        for slot in slots:
            if slot.process:
                slot.process.terminate()
        deadline = time.monotonic() + seconds
        outcomes = [_outcome(slot, max(deadline - time.monotonic(), 0.1)) for slot in slots]
    return results + [each for each in outcomes if each is not None and not isinstance(each, TailsieveError)]
