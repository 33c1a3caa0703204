"""The pairs that the corpus links, for all relations."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.store import Arrays
from tailsieve.knowledge.text.keys import KeyIndex, chain_all, find_all

ANY = np.uint64(0)  # The key of a text with no word, which is never an argument.


class Column(IntEnum):
    """What is stored of a pair, as bytes. A pair with `ANY` for one argument sums over that argument."""

    TOGETHER = 0  # The count of sentences that name both.
    JOINT = 1  # The best cosine of the joint context with a seed pair's.
    CONFIDENCE = 2  # That of the best pattern that extracted it.
    EXTRACTED = 3  # The count of sentences that it was extracted from.
    SEED = 4  # It is a seed that the corpus does not speak against.
    PATTERN = 5  # 255 less the rank of the best pattern that extracted it.


class Pairs(NamedTuple):
    rank: KeyIndex
    columns: Array

    def look_up(self, relation: int, subjects: Array, objects: Array) -> Array:
        places = find_all(self.rank, pair_keys(relation, subjects, objects))
        found = np.zeros((len(places), len(Column)), np.uint8)
        found[places >= 0] = self.columns[places[places >= 0]]
        return found


def pair_keys(relation: int, subjects: Array, objects: Array) -> Array:
    return chain_all(chain_all(np.full(len(subjects), relation, np.uint64), subjects), objects)


PAIRS = Arrays("pairs", 1, Pairs)
