"""A column of texts in two arrays."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.text.buffers import cut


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
        own = np.asarray(rows, np.int64)
        first, end = self.start[own.clip(0)], self.start[own + 1]
        return cut(self.data, first, end - first, as_text=True)
