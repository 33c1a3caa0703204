"""A column of byte strings in one buffer, so that kernels can move them with no object for each."""

from collections.abc import Sequence, Sized
from typing import Any, NamedTuple, cast

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel
from tailsieve.knowledge.text.buffers import copy_bytes, cut

NULL = -1
"""The length of a null key or value, and the timestamp of a record that has none."""


def lengths(column: Sequence[Sized | None], null: int = 0) -> Array:
    try:
        return np.fromiter(map(len, cast(Sequence[Sized], column)), np.int64, len(column))
    except TypeError:
        return np.array([null if cell is None else len(cell) for cell in column], np.int64)


class Cells(NamedTuple):
    """Cells may lie anywhere in `data`, and share their bytes."""

    data: Array
    starts: Array
    lengths: Array

    @classmethod
    def of(cls, cells: Sequence[bytes | None]) -> "Cells":
        return cls.in_turn(np.frombuffer(b"".join(filter(None, cells)), np.uint8), lengths(cells, NULL))

    @classmethod
    def in_turn(cls, data: Array, sizes: Array) -> "Cells":
        filled = np.maximum(sizes, 0)
        data.flags.writeable = False  # So that one compiled kernel serves all.
        return cls(data, filled.cumsum() - filled, sizes)

    @classmethod
    def joined(cls, parts: Sequence["Cells"]) -> "Cells":
        """One part's cells after another's."""
        shifts = np.cumsum([0, *(len(part.data) for part in parts[:-1])])
        data = np.concatenate([part.data for part in parts])
        data.flags.writeable = False
        starts = np.concatenate([part.starts + shift for part, shift in zip(parts, shifts, strict=True)])
        return cls(data, starts, np.concatenate([part.lengths for part in parts]))

    @property
    def sizes(self) -> Array:
        return np.asarray(np.maximum(self.lengths, 0))

    def take(self, rows: Array | slice) -> "Cells":
        return Cells(self.data, self.starts[rows], self.lengths[rows])

    def tolist(self) -> list[Any]:
        return cut(*self)


@kernel
def _measure(cells: Cells, firsts: Array, picks: Array, sizes: Array) -> None:
    for column in range(len(firsts)):
        for row in range(len(sizes)):
            sizes[row] += cells.lengths[firsts[column] + picks[column, row]]


@kernel
def _stitch(cells: Cells, firsts: Array, picks: Array, out: Array) -> None:
    at = 0
    for row in range(picks.shape[1]):
        for column in range(len(firsts)):
            cell = np.uint64(firsts[column] + picks[column, row])
            at = copy_bytes(out, at, cells.data, cells.starts[cell], cells.lengths[cell])


def stitch(columns: Sequence[tuple[Cells, Array | int]], count: int) -> Cells:
    """Each of `count` cells is made of one cell from each column, chosen by its row or the same for all."""
    picks, sizes = np.empty((len(columns), count), np.int32), np.zeros(count, np.int64)
    for place, (_, chosen) in enumerate(columns):
        picks[place] = chosen
    cells = Cells.joined([part for part, _ in columns])
    firsts = np.cumsum([0, *(len(part.starts) for part, _ in columns[:-1])])
    _measure(cells, firsts, picks, sizes)
    _stitch(cells, firsts, picks, out := np.empty(sizes.sum(), np.uint8))
    return Cells.in_turn(out, sizes)
