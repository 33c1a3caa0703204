"""Runs row-wise algebra a block at a time, and keeps large results in mapped files."""

import mmap
import tempfile
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np
from joblib import cpu_count
from numpy.typing import DTypeLike

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.learning.vectors import sparse
from tailsieve.knowledge.learning.vectors.sparse import Matrix
from tailsieve.knowledge.tables.vectors import Vectors

_IN_MEMORY_BYTES = 1 << 20
_ROW_COST = 8  # A row counts as this many entries, since a short row can give a long one.
_MOST_THREADS = 4


class Column:
    """An array that grows at its end, in a file with no name once it is large."""

    def __init__(self, folder: Path | None, dtype: DTypeLike, maps: "weakref.WeakSet[mmap.mmap]") -> None:
        self._dtype, self._maps = np.dtype(dtype), maps
        place = str(folder) if folder else None
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES, dir=place)  # noqa: SIM115

    def append(self, values: Array) -> None:
        self._file.write(np.ascontiguousarray(values, self._dtype).reshape(-1).view(np.uint8).data)

    def finish(self) -> Array:
        with self._file as file:
            if file.tell() <= _IN_MEMORY_BYTES:
                file.seek(0)
                return np.frombuffer(bytearray(file.read()), self._dtype)
            file.flush()
            mapped = mmap.mmap(file.fileno(), 0)
        self._maps.add(mapped)
        return np.frombuffer(mapped, self._dtype)


class Workspace:
    """Results do not depend on `block`, the entries worked on at once."""

    def __init__(self, folder: Path | None = None, block: int = 2_000_000) -> None:
        self._threads = min(cpu_count(), _MOST_THREADS)
        self._folder, self._block = folder, max(block // self._threads, 1)
        self._maps: weakref.WeakSet[mmap.mmap] = weakref.WeakSet()

    def release(self) -> None:
        """Give back the memory of the mapped files. Their pages come back from the disk or its cache."""
        for mapped in self._maps:
            mapped.madvise(mmap.MADV_DONTNEED)

    def column(self, dtype: DTypeLike) -> Column:
        return Column(self._folder, dtype, self._maps)

    def joined(self, parts: Iterable[Array], dtype: DTypeLike) -> Array:
        """The parts end to end, flat."""
        column = self.column(dtype)
        for part in parts:
            column.append(part)
        return column.finish()

    def kept(self, array: Array) -> Array:
        return self.joined([array], array.dtype).reshape(array.shape)

    def kept_matrix(self, rows: Matrix) -> Matrix:
        return sparse.matrix(
            self.kept(rows.data), self.kept(rows.indices), self.kept(rows.indptr), rows.shape[1]
        )

    def blocks(self, *starts: Array) -> Iterator[slice]:
        """Runs of rows with about `block` entries in all the matrices together. There is always one."""
        first, count = 0, len(starts[0]) - 1
        while True:
            most = min(first + self._block // _ROW_COST + 1, count)
            costs = sum(start[first : most + 1].astype(np.int64) - int(start[first]) for start in starts)
            end = min(first + max(int(np.searchsorted(costs, self._block)) - 1, 1), count)
            yield slice(first, end)
            if (first := end) == count:
                self.release()
                return

    def _stacked(self, parts: Iterable[Vectors], start_type: DTypeLike, weight_type: DTypeLike) -> Vectors:
        columns, filled = [self.column(dtype) for dtype in (start_type, np.int32, weight_type)], 0
        columns[0].append(np.zeros(1))
        for start, ids, weights in parts:
            for column, values in zip(
                columns, (start[1:].astype(np.int64) + filled, ids, weights), strict=True
            ):
                column.append(values)
            filled += len(ids)
        return Vectors(*(column.finish() for column in columns))

    def stack(self, parts: Iterable[Matrix], columns: int) -> Matrix:
        start, ids, weights = self._stacked(
            (Vectors(part.indptr, part.indices, part.data) for part in parts), np.int32, np.float32
        )
        return sparse.matrix(weights, ids, start, columns)

    def each_block(self, function: Callable[[slice], Matrix], *starts: Array) -> Iterator[Matrix]:
        """In order, with a block in hand for each thread."""
        with ThreadPoolExecutor(self._threads) as pool:
            in_hand = deque[Future[Matrix]]()
            for rows in self.blocks(*starts):
                in_hand.append(pool.submit(function, rows))
                if len(in_hand) > self._threads:
                    yield in_hand.popleft().result()
            while in_hand:
                yield in_hand.popleft().result()
        self.release()

    def parts(self, function: Callable[..., Matrix], *matrices: Matrix) -> Iterator[Matrix]:
        return self.each_block(
            lambda rows: function(*(sparse.rows_of(matrix, rows) for matrix in matrices)),
            *(matrix.indptr for matrix in matrices),
        )

    def apply(self, function: Callable[..., Matrix], *matrices: Matrix, columns: int | None = None) -> Matrix:
        """`function(*matrices)`, for a function that works on each row alone."""
        return self.stack(self.parts(function, *matrices), columns or matrices[0].shape[1])

    def pack(self, function: Callable[..., Matrix], *matrices: Matrix) -> Vectors:
        """The same, as bytes."""
        return self._stacked(
            self.parts(lambda *rows: sparse.packed(function(*rows)), *matrices), np.uint32, np.uint8
        )

    def column_sums(self, function: Callable[..., Matrix], *matrices: Matrix) -> Array:
        totals = np.zeros(matrices[0].shape[1])
        for part in self.parts(function, *matrices):
            np.add.at(totals, part.indices, part.data.astype(np.float64))
        return totals.astype(np.float32)

    def row_values(self, function: Callable[..., Array], *matrices: Matrix) -> Array:
        return self.joined(self.parts(function, *matrices), np.float32)

    def transposed(self, rows: Matrix) -> Matrix:
        turned = self.kept_matrix(rows.T.tocsr())
        self.release()
        return turned
