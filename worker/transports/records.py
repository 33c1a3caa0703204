"""Input records and outputs, as columns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import TypeVar

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.worker.settings import BatchLimit
from tailsieve.worker.transports.cells import NULL, Cells, lengths
from tailsieve.worker.transports.headers import NO_HEADERS

Cell = TypeVar("Cell")


def pick(column: list[Cell], rows: slice | Array) -> list[Cell]:
    return column[rows] if isinstance(rows, slice) else list(map(column.__getitem__, rows.tolist()))


@dataclass(frozen=True)
class Records:
    """Records of one topic, in order within each partition.

    A null value is a tombstone. Headers are packed as in `headers.py`, and timestamps are in milliseconds.
    `topic_id` is set if an earlier topic had the same name, and so the same offsets.
    """

    topic: str
    partitions: Array
    offsets: Array
    timestamps: Array
    sizes: Array  # About the bytes of each record.
    keys: list[bytes | None]
    values: list[bytes | None]
    headers: list[bytes]
    topic_id: str | None = None

    @classmethod
    def of(
        cls,
        topic: str,
        offsets: Iterable[int] = (),
        values: Iterable[bytes | None] = (),
        *,
        partitions: Iterable[int] | None = None,
        timestamps: Iterable[int] | None = None,
        keys: Iterable[bytes | None] | None = None,
        headers: Iterable[bytes] | None = None,
    ) -> "Records":
        """From Python values. By default they lie in partition 0, with no time, key or header."""
        values = list(values)
        keys = list(keys or [None] * len(values))
        headers = list(headers or [NO_HEADERS] * len(values))
        return cls(
            topic,
            np.fromiter(partitions or [0] * len(values), np.int64),
            np.fromiter(offsets, np.int64),
            np.fromiter(timestamps or [NULL] * len(values), np.int64),
            lengths(keys) + lengths(values) + lengths(headers),
            keys,
            values,
            headers,
        )

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: slice | Array) -> "Records":
        numbers = (column[rows] for column in (self.partitions, self.offsets, self.timestamps, self.sizes))
        partitions, offsets, timestamps, sizes = numbers
        cells = pick(self.keys, rows), pick(self.values, rows), pick(self.headers, rows)
        return Records(self.topic, partitions, offsets, timestamps, sizes, *cells, self.topic_id)

    def followed_by(self, others: Sequence["Records"]) -> "Records":
        parts = [self, *others]
        return replace(
            self,
            partitions=np.concatenate([part.partitions for part in parts]),
            offsets=np.concatenate([part.offsets for part in parts]),
            timestamps=np.concatenate([part.timestamps for part in parts]),
            sizes=np.concatenate([part.sizes for part in parts]),
            keys=list(chain.from_iterable(part.keys for part in parts)),
            values=list(chain.from_iterable(part.values for part in parts)),
            headers=list(chain.from_iterable(part.headers for part in parts)),
        )

    def head(self, limit: BatchLimit, skipped: int = 0) -> "Records":
        """As many as one batch could take: up to the record that reaches either limit."""
        count = min(int(np.searchsorted(self.sizes[skipped:].cumsum(), limit.bytes)) + 1, limit.candidates)
        return self[skipped : skipped + count]

    def fill(self, limit: BatchLimit) -> bool:
        return len(self) >= limit.candidates or bool(self.sizes.sum() >= limit.bytes)

    def where(self, wanted: Array) -> "Records":
        return self if wanted.all() else self[np.flatnonzero(wanted)]

    def before(self, ends: Mapping[int, int]) -> "Records":
        """Those that lie before their partition's end."""
        by_partition = np.array([ends.get(number, 0) for number in range(self.partitions.max(initial=0) + 1)])
        return self.where(self.offsets < by_partition[self.partitions])

    def first_offsets(self, skipped: int = 0) -> dict[int, int]:
        partitions, rows = np.unique(self.partitions[skipped:], return_index=True)
        return dict(zip(partitions.tolist(), self.offsets[skipped + rows].tolist(), strict=True))


@dataclass(frozen=True)
class Outputs:
    """Encoded events. `rows` places the record that each answers, and `channels` are places in `CHANNELS`."""

    rows: Array
    channels: Array
    keys: Cells
    values: Cells
    headers: Cells

    @classmethod
    def none(cls) -> "Outputs":
        return cls(np.zeros(0, np.int64), np.zeros(0, np.int64), Cells.of([]), Cells.of([]), Cells.of([]))

    def __len__(self) -> int:
        return len(self.rows)

    def where(self, wanted: Array) -> "Outputs":
        cells = self.keys.take(wanted), self.values.take(wanted), self.headers.take(wanted)
        return Outputs(self.rows[wanted], self.channels[wanted], *cells)

    def __add__(self, other: "Outputs") -> "Outputs":
        return Outputs(
            np.concatenate([self.rows, other.rows]),
            np.concatenate([self.channels, other.channels]),
            Cells.joined([self.keys, other.keys]),
            Cells.joined([self.values, other.values]),
            Cells.joined([self.headers, other.headers]),
        )
