"""Judges a batch in slices, so that the worker is never long away from its group and its probes."""

import time
from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.judging.verdicts import Verdicts
from tailsieve.schemas.events import Candidate
from tailsieve.schemas.items import Items

SLICE_SECONDS = 0.5
# A slice is measured in plain candidates. Whatever the last batch cost, the next starts with a small one.
FIRST_SLICE, LARGEST_SLICE, GROWTH = 128, 8192, 8
CHARACTERS_A_UNIT = 256  # Keeps the largest slice to two million characters.


class Judge(Protocol):
    """What the loop needs of a `Validator`."""

    @property
    def snapshot_id(self) -> str: ...

    @property
    def text_cost(self) -> int: ...

    def judge_columns(self, candidates: Sequence[Candidate]) -> Verdicts: ...


class Pacer:
    """Safe in several threads: they share only the size to start from."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._latest = clock, 1.0

    def judge(
        self, judge: Judge, items: Items, text: Array, seconds: float, carry_on: Callable[[], bool]
    ) -> Verdicts:
        """Cuts `items` to the records that were begun within `seconds`. `text` has each text's length.

        `carry_on` is called after each slice. Once time is up, False gives up a record that is not done.
        """
        weights = np.concatenate([[0], 1 + judge.text_cost * (text > 0) + text // CHARACTERS_A_UNIT]).cumsum()
        parts, done = list[Verdicts](), 0
        size, deadline = min(self._latest, FIRST_SLICE), self._clock() + seconds
        while done < len(items.candidates):
            end = int(np.searchsorted(weights, weights[done] + size, "right")) - 1
            part, began = items.candidates[done : max(end, done + 1)], self._clock()
            parts.append(judge.judge_columns(part))
            took, weight = self._clock() - began, weights[done + len(part)] - weights[done]
            fitting = weight * SLICE_SECONDS / took if took else LARGEST_SLICE
            size = self._latest = min(fitting, GROWTH * max(size, weight), LARGEST_SLICE)
            done, wanted = done + len(part), carry_on()
            if self._clock() > deadline:
                row = items.rows[done - 1]
                is_done = bisect_right(items.rows, row) == done
                items.keep_first(row + (is_done or wanted))
        return Verdicts.joined(judge.snapshot_id, parts, len(items.candidates))
