"""Waiting with a deadline."""

import time
from collections.abc import Callable


class ChaosError(Exception):
    """Something that must happen did not."""


def within(seconds: float, probe: Callable[[], object]) -> bool:
    """Whether `probe` turned true in time."""
    deadline = time.monotonic() + seconds
    while not probe():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.1)
    return True


def require(seconds: float, probe: Callable[[], object], what: str) -> None:
    if not within(seconds, probe):
        raise ChaosError(f"Waited {seconds:g} s for {what}.")
