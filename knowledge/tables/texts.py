"""A column of texts in two arrays."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel

_END = 0xFF  # No byte of UTF-8.


@kernel
def _gather(start: Array, data: Array, rows: Array, out: Array) -> None:
    at = 0
    for row in rows:
        for place in range(np.int64(start[row]), np.int64(start[row + 1])):
            out[at] = data[place]
            at += 1
        out[at] = _END
        at += 1


class Texts(NamedTuple):
    start: Array
    data: Array

    @classmethod
    def of(cls, batches: Iterable[Sequence[str]]) -> "Texts":
        sizes, data = [np.zeros(1, np.int64)], bytearray()
        for batch in batches:
            encoded = list(map(str.encode, batch))
            sizes.append(np.fromiter(map(len, encoded), np.int64, len(encoded)))
            data += b"".join(encoded)
        return cls(np.concatenate(sizes).cumsum(), np.frombuffer(data, np.uint8))

    def pick(self, rows: Array) -> list[str]:
        """The row -1 gives an empty text."""
        own = np.asarray(rows, np.int64).clip(0)
        out = np.empty(int((self.start[own + 1] - self.start[own]).sum()) + len(own), np.uint8)
        _gather(self.start, self.data, own, out)
        texts = list(map(bytes.decode, out.tobytes().split(bytes([_END]))[:-1]))
        for place in np.flatnonzero(np.asarray(rows) < 0).tolist():
            texts[place] = ""
        return texts
