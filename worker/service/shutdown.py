"""Stopping on a signal, within a deadline."""

import logging
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

log = logging.getLogger(__name__)


@contextmanager
def stop_on_signal(seconds: float) -> Iterator[threading.Event]:
    """SIGTERM and SIGINT set the event. If the block has not ended `seconds` later, the process does."""
    stopping, ended = threading.Event(), threading.Event()

    def enforce() -> None:
        stopping.wait()
        if not ended.wait(seconds):
            log.error("Could not stop in %g s. The broker will abort the batch in hand.", seconds)
            os._exit(1)

    with ExitStack() as restore:
        for number in (signal.SIGTERM, signal.SIGINT):
            # From a thread, since the signal may interrupt code that holds the event's lock.
            previous = signal.signal(number, lambda *_: threading.Thread(target=stopping.set).start())
            restore.callback(signal.signal, number, previous)
        threading.Thread(target=enforce, name="shutdown", daemon=True).start()
        try:
            yield stopping
        finally:
            ended.set()
            stopping.set()
