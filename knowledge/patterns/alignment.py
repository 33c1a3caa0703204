"""Generates patterns by aligning pairs of sentences that name both arguments of a seed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.patterns.matching import OBJECT, SUBJECT
from tailsieve.knowledge.patterns.units import END, Kind, Units
from tailsieve.knowledge.tables.learned import Pattern

LONGEST = 14  # Units from one slot to the other.
_SIDE = 2  # Units of context on each side.
_GAPS = (0, 2, 5, 12)  # A gap is rounded up to one of these.
_ALIGNMENTS, _KEPT = 8000, 1200


class Example(NamedTuple):
    """The symbols around and between the two slots, and for each name among them its key."""

    left: tuple[int, ...]
    middle: tuple[int, ...]  # With both slots.
    right: tuple[int, ...]
    names: tuple[int, ...]


def example_at(units: Units, subject: int, object: int) -> Example:
    first, last = sorted((subject, object))
    middle = units.symbols[first : last + 1].tolist()
    middle[subject - first], middle[object - first] = SUBJECT, OBJECT
    left = units.symbols[max(first - _SIDE, 0) : first].tolist()
    right = units.symbols[last + 1 : last + 1 + _SIDE].tolist()
    left = left[len(left) - left[::-1].index(END) :] if END in left else left
    right = right[: right.index(END) + 1] if END in right else right
    return Example(tuple(left), tuple(middle), tuple(right), tuple(units.values[first : last + 1].tolist()))


def _shared_start(one: Sequence[int], another: Sequence[int]) -> tuple[int, ...]:
    length = next(
        (at for at, (a, b) in enumerate(zip(one, another, strict=False)) if a != b),
        min(len(one), len(another)),
    )
    return tuple(one[:length])


def align(one: Example, another: Example) -> Iterator[Pattern]:
    """What two examples share, with bounded gaps where they differ: bare, and with their shared context."""
    if one.middle[0] != another.middle[0]:
        return
    blocks = SequenceMatcher(
        None, one.middle[1:-1], another.middle[1:-1], autojunk=False
    ).get_matching_blocks()
    shared = [(a + step + 1, b + step + 1) for a, b, size in blocks for step in range(size)]
    symbols, gaps, previous = [one.middle[0]], [0], (0, 0)
    for a, b in (*shared, (len(one.middle) - 1, len(another.middle) - 1)):
        skipped = max(a - previous[0], b - previous[1]) - 1
        if skipped > _GAPS[-1]:
            return
        same_name = one.middle[a] == Kind.NAME and one.names[a] == another.names[b]
        symbols.append(one.names[a] if same_name else one.middle[a])
        gaps.append(next(gap for gap in _GAPS if gap >= skipped))
        previous = (a, b)
    left, right = (
        _shared_start(one.left[::-1], another.left[::-1])[::-1],
        _shared_start(one.right, another.right),
    )
    for before, after in dict.fromkeys((((), ()), (left, ()), ((), right), (left, right))):
        if len(before) + len(symbols) + len(after) > 2:
            yield Pattern((*before, *symbols, *after), (*[0] * len(before), *gaps, *[0] * len(after)))


def generate(examples: Sequence[Example], rng: np.random.Generator) -> list[Pattern]:
    """The patterns that alignments of different examples give most often."""
    counts: Counter[Pattern] = Counter()
    drawn = rng.integers(max(len(examples), 1), size=(_ALIGNMENTS, 2))
    for one, another in np.unique(np.sort(drawn), axis=0).tolist():
        if one != another:
            counts.update(align(examples[one], examples[another]))
    return [pattern for pattern, _ in counts.most_common(_KEPT)]
