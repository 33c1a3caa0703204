"""Boosted trees as plain arrays."""

from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel

DEPTH = 6
SPLITS = 2**DEPTH - 1
_AT_ONCE = 32  # Rows. Their walks do not wait for each other.


class Trees(NamedTuple):
    """A row for each tree. All are complete, and the children of split i are 2i + 1 and 2i + 2."""

    features: Array
    thresholds: Array
    leaves: Array

    @classmethod
    def blank(cls, count: int) -> "Trees":
        shape = count, SPLITS
        return cls(np.zeros(shape, np.uint8), np.zeros(shape, np.float32), np.zeros((count, SPLITS + 1)))


@kernel
def _sum_leaves(trees: Trees, rows: Array, places: Array, out: Array) -> None:
    for first in range(0, len(rows), _AT_ONCE):
        count = min(_AT_ONCE, len(rows) - first)
        for tree in range(len(trees.leaves)):
            for level in range(DEPTH):
                for item in range(count):
                    at = places[item] if level else np.uint32(0)
                    value = rows[np.uint64(first + item), trees.features[tree, at]]
                    places[item] = 2 * at + 1 + (value > trees.thresholds[tree, at])
            for item in range(count):
                out[first + item] += trees.leaves[tree, places[item] - SPLITS]


def log_odds(trees: Trees, features: Array) -> Array:
    _sum_leaves(trees, features, np.zeros(_AT_ONCE, np.uint32), out := np.zeros(len(features)))
    return out
