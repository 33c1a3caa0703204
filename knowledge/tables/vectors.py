"""Sparse vectors as a snapshot packs them, and the kernels that read them."""

from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel
from tailsieve.knowledge.tables.lanes import LANES, find_lane, match_lanes

FULL = 255.0  # The byte that stands for 1.
HALF = 128
LOG_STEPS = 20.0  # A count n is stored as the byte 20 ln(1 + n).


class Vectors(NamedTuple):
    """A sparse vector for each term: ascending ids, and a byte for each weight."""

    start: Array
    ids: Array
    weights: Array


def entries(vectors: Vectors, term: int) -> dict[int, float]:
    """One term's vector."""
    part = slice(vectors.start[term], vectors.start[term + 1]) if term >= 0 else slice(0)
    return dict(zip(vectors.ids[part].tolist(), (vectors.weights[part] / FULL).tolist(), strict=True))


@kernel
def size(vectors: Vectors, term: int) -> int:
    """The number of entries in a term's vector. The unknown term, -1, has none."""
    return 0 if term < 0 else int(np.int64(vectors.start[term + 1]) - np.int64(vectors.start[term]))


@kernel
def place_of(vectors: Vectors, term: int, other: int) -> int:
    """Where `other` is among the entries of a term's vector, or -1."""
    count = size(vectors, term)
    if count == 0:
        return -1
    low = int(np.int64(vectors.start[term]))
    while count > LANES:
        half = count >> 1
        low += half * (vectors.ids[low + half] <= other)
        count -= half
    lane: int = find_lane(vectors.ids, low, count, other)
    return low + lane if lane < LANES else -1


@kernel
def weight_of(vectors: Vectors, term: int, other: int) -> float:
    place = place_of(vectors, term, other)
    return 0.0 if place < 0 else float(vectors.weights[place] / FULL)


@kernel
def _overlap(left: Vectors, one: int, right: Vectors, another: int) -> tuple[int, int, int]:
    """Over the shared ids: the sums of l r and of l l r, and the largest r."""
    first, last = np.int64(left.start[one]), np.int64(left.start[one + 1])
    end = np.int64(right.start[another + 1])
    dot = squared = largest = 0
    for at in range(np.int64(right.start[another]), end, LANES):
        sums = match_lanes(left.ids, left.weights, right.ids, right.weights, first, last, at, end - at)
        dot, squared, largest = dot + sums[0], squared + sums[1], max(largest, sums[2])
    return dot, squared, largest


@kernel
def cosine(left: Vectors, one: int, right: Vectors, another: int) -> float:
    """Eq. 5, 6 and 7: the cosine of two unit vectors. NaN if either is empty."""
    if size(left, one) == 0 or size(right, another) == 0:
        return np.nan
    return min(_overlap(left, one, right, another)[0] / (FULL * FULL), 1.0)


@kernel
def affinity(left: Vectors, one: int, right: Vectors, another: int) -> tuple[float, float]:
    """The mean of the right weights under the squared left ones, and the largest that the left has at all."""
    if size(left, one) == 0 or size(right, another) == 0:
        return 0.0, 0.0
    _, squared, largest = _overlap(left, one, right, another)
    return min(squared / FULL**3, 1.0), largest / FULL
