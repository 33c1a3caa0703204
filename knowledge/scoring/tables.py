"""The packed arrays that a snapshot holds for the type check. A term's id is its key's rank."""

from collections.abc import Callable, Iterator
from enum import IntEnum
from typing import Any, NamedTuple, get_type_hints

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel
from tailsieve.knowledge.scoring.lanes import LANES, find_lane, match_lanes
from tailsieve.knowledge.text.keys import KeyIndex, Stems

FULL = 255.0  # The byte that stands for 1.
LOG_STEPS = 20.0  # A count n is stored as the byte 20 ln(1 + n).


class Origin(IntEnum):
    """The columns of an edge."""

    CURATED = 0  # How certain a curated source makes the edge, from 0 to 1.
    TYPICAL = 1  # How typical it is there, as a count.
    LISTED = 2  # The count in `--isa` files.
    DEFINED = 3  # The count in documents' first sentences.
    PATTERN = 4  # The count in other patterns.


class Trait(IntEnum):
    """The columns of a term's traits."""

    TAG = 0  # The tag of a closed word, else 0.
    ADJECTIVE = 1  # Shares, from 0 to 1.
    VERB = 2
    NAME = 3
    CURATED = 4  # The certainty of its best curated edge.
    MEMBER_NAMES = 5  # The share of names among a class's members.
    AGREEMENT = 6  # How alike a class's seeds are.
    USES = 7  # Counts.
    MEMBERS = 8
    CITED = 9  # As a class, outside curated sources.
    EVIDENCE = 10  # As an entity, outside curated sources.
    ATTRIBUTES = 11
    COMPLETE = 12  # The share of a class's attested members that curated sources confirm, if they know them.


class Vectors(NamedTuple):
    """A sparse vector for each term: ascending ids, and a byte for each weight."""

    start: Array
    ids: Array
    weights: Array


class Contexts(NamedTuple):
    """The vectors that are compared by cosine, each of unit length."""

    isa: Vectors
    attribute: Vectors
    concept: Vectors
    words: Vectors


class Tables(NamedTuple):
    """All that scoring reads."""

    stems: Stems
    terms: KeyIndex
    traits: Array
    edges: Vectors  # Each weight is a row of `Origin` columns.
    kinds: Vectors  # An entity's main classes outside curated sources. Sums to 1.
    namesakes: Vectors  # The isA context of the longer names that start or end with a word.
    affinity: Vectors  # For a class, the share of each other class's members that it holds too.
    entity: Contexts
    seeds: Contexts  # For a class, the sum over its seeds.


class Exhibits(NamedTuple):
    """What `explain` and `evaluate` read besides."""

    name_start: Array
    name_bytes: Array
    members: Vectors  # A class's most typical members, by P(e|c) beside the first's.
    seeds: Vectors
    medoids: Array  # The central class of each cluster.

    def name(self, term: int) -> str:
        return self.name_bytes[self.name_start[term] : self.name_start[term + 1]].tobytes().decode()


def flatten(group: Any, prefix: str) -> Iterator[tuple[str, Array]]:
    """The arrays in nested named tuples, by dotted name."""
    if isinstance(group, np.ndarray):
        yield prefix, group
    else:
        for field, value in group._asdict().items():
            yield from flatten(value, f"{prefix}.{field}")


def assemble(kind: Any, prefix: str, array: Callable[[str], Array]) -> Any:
    """The inverse of `flatten`."""
    if not hasattr(kind, "_fields"):
        return array(prefix)
    return kind(*(assemble(part, f"{prefix}.{field}", array) for field, part in get_type_hints(kind).items()))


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
