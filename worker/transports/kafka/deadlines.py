"""Deadlines for the calls that block for as long as the broker is away."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError, wait
from contextlib import suppress
from typing import TypeVar

from kafka import errors

from tailsieve.worker.transports.interface import TransportTimeoutError

T = TypeVar("T")
RETRY_SECONDS = 0.2


def within(seconds: float, task: str, call: Callable[[], T], outcome: Future[T] | None = None) -> T:
    """After a timeout, close the client: that ends the call. Failing `outcome` ends the wait early."""
    result: Future[T] = outcome or Future()

    def attempt() -> None:
        with suppress(InvalidStateError):
            try:
                result.set_result(call())
            except Exception as error:
                result.set_exception(error)

    threading.Thread(target=attempt, name=task, daemon=True).start()
    if not wait([result], seconds).done:
        raise TransportTimeoutError(f"{task} did not end in {seconds:g} s")
    return result.result()


def patiently(seconds: float, task: str, call: Callable[[], T]) -> T:
    """Repeats an admin call while a cluster makes its coordinators or elects its leaders."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return within(max(deadline - time.monotonic(), RETRY_SECONDS), task, call)
        except errors.RetriableError:
            if time.monotonic() > deadline:
                raise
            time.sleep(RETRY_SECONDS)
