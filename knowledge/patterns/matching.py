"""Patterns over units, and the compiled search for their matches."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel, kernel_allocating
from tailsieve.knowledge.patterns.units import END, Kind, Units
from tailsieve.knowledge.tables.learned import Pattern

SUBJECT, OBJECT = 200, 201  # The symbols of the two slots.
_MOST_ARGUMENTS = 32  # In one sentence. A longer list is no statement of a relation.
_WINDOW = 62
_ONE = np.uint64(1)


class Matcher(NamedTuple):
    """Patterns as arrays."""

    start: Array
    symbols: Array
    gaps: Array
    needs: Array  # A bit for each symbol, to pass over sentences that lack one.
    subject_first: Array
    lead: Array  # The most units before the first slot, and between the slots.
    reach: Array

    @classmethod
    def of(cls, patterns: Sequence[Pattern]) -> "Matcher":
        rows = []
        for pattern in patterns:
            subject, object = pattern.symbols.index(SUBJECT), pattern.symbols.index(OBJECT)
            first, second = sorted((subject, object))
            needs = sum({1 << symbol % 64 for symbol in pattern.symbols if symbol not in (SUBJECT, OBJECT)})
            lead, reach = (
                first + sum(pattern.gaps[1 : first + 1]),
                second - first + sum(pattern.gaps[first + 1 : second + 1]),
            )
            rows.append((needs, subject < object, lead, reach))
        types = (np.uint64, np.bool_, np.int64, np.int64)
        return cls(
            np.cumsum([0, *(len(pattern.symbols) for pattern in patterns)]),
            np.array([symbol for pattern in patterns for symbol in pattern.symbols], np.uint64),
            np.array([gap for pattern in patterns for gap in pattern.gaps], np.int64),
            *(np.array([row[column] for row in rows], kind) for column, kind in enumerate(types)),
        )


@kernel
def _fits(
    matcher: Matcher,
    pattern: int,
    symbols: Array,
    values: Array,
    subject: int,
    object: int,
    low: int,
    high: int,
) -> bool:
    """Whether the pattern matches within `low:high`.

    A bit of `allowed` is a place that the next symbol may take.
    """
    allowed = (_ONE << np.uint64(min(subject, object) - low + 1)) - _ONE
    for at in range(matcher.start[pattern], matcher.start[pattern + 1]):
        symbol, matched, place = matcher.symbols[at], np.uint64(0), low
        while allowed and place < high:
            if allowed & _ONE:
                if place in (subject, object):
                    found = symbol == np.uint64(SUBJECT if place == subject else OBJECT)
                else:
                    found = symbol == symbols[place] or symbol == values[place]
                if found:
                    matched |= _ONE << np.uint64(place - low)
            allowed >>= _ONE
            place += 1
        if not matched:
            return False
        allowed = np.uint64(0)
        if at + 1 < matcher.start[pattern + 1]:
            for skipped in range(matcher.gaps[at + 1] + 1):
                allowed |= matched << np.uint64(skipped + 1)
    return True


@kernel
def _search(
    matcher: Matcher,
    symbols: Array,
    values: Array,
    is_subject: Array,
    is_object: Array,
    room: Array,
    out: Array,
) -> int:
    """Count the matches, and write as many as `out` holds."""
    subjects, objects = room[0], room[1]
    count = first = subject_count = object_count = 0
    present = np.uint64(0)
    for unit in range(len(symbols)):
        present |= _ONE << (symbols[unit] & np.uint64(63))
        if symbols[unit] == np.uint64(Kind.NAME.value):
            present |= _ONE << (values[unit] & np.uint64(63))
        if is_subject[unit] and subject_count < _MOST_ARGUMENTS:
            subjects[subject_count] = unit
            subject_count += 1
        if is_object[unit] and object_count < _MOST_ARGUMENTS:
            objects[object_count] = unit
            object_count += 1
        if symbols[unit] != np.uint64(END):
            continue
        for pattern in range(len(matcher.needs) if subject_count and object_count else 0):
            if matcher.needs[pattern] & ~present:
                continue
            for one in range(subject_count):
                for other in range(object_count):
                    subject, object = subjects[one], objects[other]
                    distance = object - subject if matcher.subject_first[pattern] else subject - object
                    if 0 < distance <= matcher.reach[pattern]:
                        low = max(first, min(subject, object) - matcher.lead[pattern])
                        if _fits(
                            matcher,
                            pattern,
                            symbols,
                            values,
                            subject,
                            object,
                            low,
                            min(unit + 1, low + _WINDOW),
                        ):
                            if count < len(out):
                                out[count, 0], out[count, 1], out[count, 2] = pattern, subject, object
                            count += 1
        first, subject_count, object_count, present = unit + 1, 0, 0, np.uint64(0)
    return count


def matches(matcher: Matcher, units: Units, is_subject: Array, is_object: Array) -> Array:
    """Three rows: the pattern, the subject's unit and the object's unit of every match within a sentence."""
    room, out = np.empty((2, _MOST_ARGUMENTS), np.int64), np.empty((4 * len(is_subject), 3), np.int64)
    while (count := _search(matcher, units.symbols, units.values, is_subject, is_object, room, out)) > len(
        out
    ):
        out = np.empty((count, 3), np.int64)
    return out[:count].T


@kernel_allocating
def _pair_up(symbols: Array, is_subject: Array, is_object: Array, reach: int) -> Array:
    found = [(-1, -1)]
    for subject in range(len(symbols)):
        for step in (-1, 1):
            other = subject + step
            while is_subject[subject] and 0 <= other < len(symbols) and abs(other - subject) <= reach:
                if symbols[other] == np.uint64(END):
                    break
                if is_object[other]:
                    found.append((subject, other))
                other += step
    return np.array(found)[1:]


def neighbours(units: Units, is_subject: Array, is_object: Array, reach: int) -> Array:
    """Two rows: every subject and object of one sentence that lie within `reach` units."""
    return _pair_up(units.symbols, is_subject, is_object, reach).T
