"""Sparse algebra that SciPy lacks: products that keep only each row's largest entries, and packing."""

from typing import Any, Literal, TypeAlias

import numpy as np
from scipy.sparse import csr_array

from tailsieve.knowledge.compiled import Array, kernel
from tailsieve.knowledge.tables.vectors import FULL, LOG_STEPS, Vectors

Matrix: TypeAlias = Any  # A `csr_array` of float32 with a row for each term.
_BLOCK = 1 << 16


def matrix(weights: Array, ids: Array, start: Array, columns: int) -> Matrix:
    """A matrix over the given arrays, without copies where their types allow."""
    parts = (
        weights.astype(np.float32, copy=False),
        ids.astype(np.int32, copy=False),
        start.astype(np.int32, copy=False),
    )
    return csr_array(parts, shape=(len(start) - 1, columns))


def from_pairs(rows: Array, columns: Array, weights: Any, shape: tuple[int, int]) -> Matrix:
    """Repeated pairs are summed, and pairs with the unknown term are left out."""
    known = (rows >= 0) & (columns >= 0)
    values = np.broadcast_to(np.asarray(weights, np.float32), rows.shape)[known]
    return csr_array((values, (rows[known].astype(np.int32), columns[known].astype(np.int32))), shape=shape)


def with_weights(like: Matrix, weights: Array) -> Matrix:
    return matrix(weights, like.indices, like.indptr, like.shape[1])


def ones(like: Matrix) -> Matrix:
    return with_weights(like, np.ones(like.nnz, np.float32))


def without_zeros(rows: Matrix) -> Matrix:
    copy = rows.copy()
    copy.eliminate_zeros()
    return copy


def rows_of(whole: Matrix, rows: slice) -> Matrix:
    first, end = whole.indptr[rows.start], whole.indptr[rows.stop]
    start = whole.indptr[rows.start : rows.stop + 1] - first
    return matrix(whole.data[first:end], whole.indices[first:end], start, whole.shape[1])


def row_sums(rows: Matrix) -> Array:
    return reduce_rows(np.add, rows.data, rows.indptr)


def row_sizes(rows: Matrix) -> Array:
    return np.asarray(np.diff(rows.indptr))


def reduce_rows(operation: np.ufunc, values: Array, start: Array) -> Array:
    """Reduce each row's values; an empty row gives 0."""
    filled = np.flatnonzero(np.diff(start))
    result = np.zeros(len(start) - 1, values.dtype)
    result[filled] = operation.reduceat(values, start[filled].astype(np.int64))
    return result


def scaled(rows: Matrix, factors: Array) -> Matrix:
    """Each row times its factor."""
    return with_weights(rows, rows.data * np.repeat(factors.astype(np.float32), row_sizes(rows)))


def normalised(rows: Matrix, by: Literal["sum", "length", "max"]) -> Matrix:
    values = rows.data**2 if by == "length" else rows.data
    norms = reduce_rows(np.maximum if by == "max" else np.add, values, rows.indptr)
    return scaled(rows, 1 / np.maximum(np.sqrt(norms) if by == "length" else norms, 1e-20))


@kernel
def _bar(ranks: Array, count: int, keep: int, heap: Array) -> tuple[float, int]:
    """The `keep`-th highest of `count` ranks, and how many that equal it are among the highest."""
    if count <= keep:
        return -1.0, 0
    for place in range(keep):
        heap[place] = -1.0
    for item in range(count):
        rank, place = ranks[item], 0
        if rank > heap[0]:
            while 2 * place + 1 < keep:
                child = 2 * place + 1
                child += child + 1 < keep and heap[child + 1] < heap[child]
                if heap[child] >= rank:
                    break
                heap[place], place = heap[child], child
            heap[place] = rank
    ties = 0
    for place in range(keep):
        ties += heap[place] == heap[0]
    return float(heap[0]), ties


@kernel
def _product(left: Vectors, right: Vectors, scale: Array, room: Vectors, heap: Array, out: Vectors) -> None:
    """`room` holds the sum for each column, the columns touched, and their ranks. Ties go to the first."""
    sums, touched, ranks = room
    filled = 0
    for row in range(len(left.start) - 1):
        count = 0
        for step in range(left.start[row], left.start[row + 1]):
            middle = left.ids[step]
            for entry in range(right.start[middle], right.start[middle + 1]):
                column, weight = right.ids[entry], left.weights[step] * right.weights[entry]
                if weight > 0:
                    if sums[column] == 0:
                        touched[count] = column
                        count += 1
                    sums[column] += weight
        for item in range(count):
            ranks[item] = sums[touched[item]] * (scale[touched[item]] if len(scale) else 1.0)
        bar, ties = _bar(ranks, count, len(heap), heap)
        for item in range(count):
            column = touched[item]
            if ranks[item] > bar or (ranks[item] == bar and ties > 0):
                ties -= ranks[item] == bar
                place = filled
                while place > out.start[row] and out.ids[place - 1] > column:
                    out.ids[place], out.weights[place] = out.ids[place - 1], out.weights[place - 1]
                    place -= 1
                out.ids[place], out.weights[place] = column, sums[column]
                filled += 1
            sums[column] = 0
        out.start[row + 1] = filled


@kernel
def _mark_largest(start: Array, weights: Array, heap: Array, kept: Array) -> None:
    for row in range(len(start) - 1):
        bar, ties = _bar(weights[start[row] :], start[row + 1] - start[row], len(heap), heap)
        for entry in range(start[row], start[row + 1]):
            if weights[entry] > 0 and (weights[entry] > bar or (weights[entry] == bar and ties > 0)):
                ties -= weights[entry] == bar
                kept[entry] = True


def _vectors(rows: Matrix) -> Vectors:
    start, ids = (np.require(part, np.int32, "W") for part in (rows.indptr, rows.indices))
    return Vectors(start, ids, np.require(rows.data, np.float32, "W"))


def product(left: Matrix, right: Matrix, keep: int, rank_by: Array | None = None) -> Matrix:
    """The product with each row's `keep` largest entries, or largest after scaling columns by `rank_by`."""
    columns = right.shape[1]
    room = Vectors(np.zeros(columns, np.float32), np.empty(columns, np.int32), np.empty(columns, np.float32))
    scale = np.zeros(0, np.float32) if rank_by is None else rank_by.astype(np.float32, copy=False)
    factors, second = _vectors(left), _vectors(right)
    sizes, ids, weights = [np.zeros(1, np.int32)], [np.zeros(0, np.int32)], [np.zeros(0, np.float32)]
    for first in range(0, left.shape[0], _BLOCK):
        block = factors._replace(start=factors.start[first : first + _BLOCK + 1])
        most = (len(block.start) - 1) * keep
        out = Vectors(
            np.zeros(len(block.start), np.int32), np.empty(most, np.int32), np.empty(most, np.float32)
        )
        _product(block, second, scale, room, np.empty(keep, np.float32), out)
        sizes.append(np.diff(out.start))
        ids.append(out.ids[: out.start[-1]].copy())
        weights.append(out.weights[: out.start[-1]].copy())
    return matrix(np.concatenate(weights), np.concatenate(ids), np.cumsum(np.concatenate(sizes)), columns)


def identity(size: int) -> Matrix:
    return matrix(np.ones(size), np.arange(size), np.arange(size + 1), size)


def largest(rows: Matrix, keep: int) -> Matrix:
    """Each row's `keep` largest entries."""
    start, ids, weights = _vectors(rows)
    kept = np.zeros(len(ids), bool)
    _mark_largest(start, weights, np.empty(keep, np.float32), kept)
    sizes = reduce_rows(np.add, kept.astype(np.int32), start)
    return matrix(weights[kept], ids[kept], np.concatenate([[0], np.cumsum(sizes)]), rows.shape[1])


@kernel
def _dots(pairs: Vectors, left: Vectors, right: Vectors, first_row: int, dense: Array, out: Array) -> None:
    for row in range(len(pairs.start) - 1):
        for entry in range(left.start[row], left.start[row + 1]):
            dense[left.ids[entry]] = 0.0 if left.ids[entry] == first_row + row else left.weights[entry]
        for pair in range(pairs.start[row], pairs.start[row + 1]):
            other = pairs.ids[pair]
            for entry in range(right.start[other], right.start[other + 1]):
                out[pair] += dense[right.ids[entry]] * right.weights[entry]
        for entry in range(left.start[row], left.start[row + 1]):
            dense[left.ids[entry]] = 0.0


def pair_dots(pairs: Matrix, left: Matrix, right: Matrix, *, first_row: int = 0) -> Array:
    """For each entry (i, j) of `pairs`, row i of `left` dot row j of `right`, less the own column of i."""
    out = np.zeros(pairs.nnz, np.float32)
    _dots(
        _vectors(pairs), _vectors(left), _vectors(right), first_row, np.zeros(left.shape[1], np.float32), out
    )
    return out


def share_bytes(shares: Array) -> Array:
    return np.asarray(np.rint(np.clip(shares, 0, 1) * np.float32(FULL)), np.uint8)


def count_bytes(counts: Array) -> Array:
    """Counts on a logarithmic scale, on which none above 0 becomes 0."""
    return np.asarray(np.clip(np.rint(np.log1p(counts) * np.float32(LOG_STEPS)), counts > 0, FULL), np.uint8)


def counts_of(stored: Array) -> Array:
    return np.asarray(np.expm1(np.arange(256, dtype=np.float32) / np.float32(LOG_STEPS))[stored])


def packed(rows: Matrix) -> Vectors:
    """Weights from 0 to 1 as bytes, without the entries that round to 0."""
    small = csr_array((share_bytes(rows.data), rows.indices.copy(), rows.indptr.copy()), shape=rows.shape)
    small.sort_indices()
    small.eliminate_zeros()
    return Vectors(small.indptr.astype(np.uint32), small.indices.astype(np.int32, copy=False), small.data)


def entry_places(vectors: Vectors, terms: Array) -> tuple[Array, Array]:
    """The places of the terms' entries, and which of the terms each belongs to."""
    start = vectors.start[terms].astype(np.int64)
    sizes = vectors.start[terms + 1] - start
    owner = np.repeat(np.arange(len(terms)), sizes)
    return start[owner] + np.arange(len(owner)) - (np.cumsum(sizes) - sizes)[owner], owner


def unpacked(vectors: Vectors, columns: int, terms: Array | None = None) -> Matrix:
    """The vectors of all terms, or of some."""
    if terms is None:
        return matrix(vectors.weights / np.float32(FULL), vectors.ids, vectors.start, columns)
    places, owner = entry_places(vectors, terms)
    return from_pairs(owner, vectors.ids[places], vectors.weights[places] / FULL, (len(terms), columns))
