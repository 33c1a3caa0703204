"""From columns to the bodies of record batches. The library adds each header, codec and checksum."""

from collections.abc import Iterator

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel
from tailsieve.knowledge.text.buffers import copy_bytes
from tailsieve.worker.transports.cells import Cells
from tailsieve.worker.transports.headers import NO_HEADERS
from tailsieve.worker.transports.varints import varint_size, write_varint

_MOST_FRAMING = 22  # A record's attributes and time take a byte each, and its four other numbers up to five.


@kernel
def _join(keys: Cells, values: Cells, headers: Cells, rows: Array, most: int, out: Array) -> tuple[int, int]:
    """Writes the first of `rows`, and as many more as fit `most` bytes. Gives their count and size."""
    at = 0
    for count in range(len(rows)):
        row = rows[count]
        key, value = keys.lengths[row], values.lengths[row]
        size = 2 + varint_size(count) + varint_size(key) + varint_size(value)
        size += max(key, 0) + max(value, 0) + headers.lengths[row]
        if count and at + varint_size(size) + size > most:
            return count, at
        at = write_varint(out, at, size)
        out[at] = out[at + 1] = 0  # No attributes, and the batch's own time.
        at = write_varint(out, at + 2, count)
        at = copy_bytes(out, write_varint(out, at, key), keys.data, keys.starts[row], key)
        at = copy_bytes(out, write_varint(out, at, value), values.data, values.starts[row], value)
        at = copy_bytes(out, at, headers.data, headers.starts[row], headers.lengths[row])
    return len(rows), at


class Joiner:
    def __init__(self, keys: Cells, values: Cells, headers: Cells) -> None:
        self._columns = keys, values, headers
        sizes = [column.sizes for column in self._columns]
        self._largest = int(np.sum(sizes, axis=0).max(initial=0)) + _MOST_FRAMING

    def bodies(self, rows: Array, most: int) -> Iterator[tuple[memoryview, int]]:
        """Each batch's records, good until the next is asked for, with their count."""
        out = np.empty(max(most, self._largest), np.uint8)
        while len(rows):
            count, size = _join(*self._columns, rows, most, out)
            yield out.data[:size], count
            rows = rows[count:]


def warm_joining() -> None:
    """Loads the kernels."""
    next(Joiner(*[Cells.of([NO_HEADERS])] * 3).bodies(np.zeros(1, np.int64), 0))
