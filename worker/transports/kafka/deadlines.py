"""A deadline for the kafka-python calls that block for as long as the broker is away."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError, wait
from contextlib import suppress
from typing import TypeVar

from kafka import errors

T = TypeVar("T")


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
        raise errors.KafkaTimeoutError(f"{task} did not end in {seconds:g} s")
    return result.result()
