"""Whether the worker is getting anywhere."""

import time
from collections.abc import Callable


class Health:
    """Alive while the loop turns, with or without a broker, and commits whatever input it has.

    Ready while it also holds the group's assignment.
    """

    def __init__(self, stall_seconds: float = 120, clock: Callable[[], float] = time.monotonic) -> None:
        self._stall_seconds, self._clock = stall_seconds, clock
        self._turned, self._assigned = clock(), False
        self._wasted = 0.0  # Seconds with input and no commit. Judging is progress, and is not counted.

    def turn(self, *, assigned: bool, stuck: bool = False) -> None:
        """`stuck` says that the time since the last turn went on input that is still not committed."""
        now = self._clock()
        self._wasted += (now - self._turned) * stuck
        self._turned, self._assigned = now, assigned

    def caught_up(self) -> None:
        """After a commit, or with no input."""
        self._wasted = 0

    def alive(self) -> bool:
        return max(self._clock() - self._turned, self._wasted) < self._stall_seconds

    def ready(self) -> bool:
        return self._assigned and self.alive()
