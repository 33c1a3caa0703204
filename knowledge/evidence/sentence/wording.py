"""What the words around one mention of a subject and an object say of a relation."""

import math
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel
from tailsieve.knowledge.patterns.units import END, Kind

REACH = 40  # Units from a subject to its object.
WORDING = (
    "cue_leads_object", "cue_between", "cue_beside", "cue_in_sentence", "related_cue", "rival_cue",
    "other_subject", "names_between", "distance",
)  # fmt: skip
_NEAR, _BESIDE, _SHORT_GAP, _LONGEST_GAP, _MOST_WORDS = 6, 3, 4, 12, 32
_END, _NAME = np.uint64(END), np.uint64(Kind.NAME)
_63_BITS, _ZONES, _PRIME = np.uint64(2**63 - 1), np.uint64(16), np.uint64(1_000_003)


class Cues(NamedTuple):
    """For each unit, whether it holds a word of this relation's names, a related word, or a rival's."""

    own: Array
    related: Array
    rival: Array


@kernel
def _sentence_around(symbols: Array, unit: int) -> tuple[int, int]:
    first, last = unit, unit
    while first > 0 and symbols[first - 1] != _END and unit - first < 2 * REACH:
        first -= 1
    while symbols[last] != _END and last - unit < 2 * REACH:
        last += 1
    return first, last + 1


@kernel
def _last(flags: Array, first: int, end: int) -> int:
    """The last of these units that has the flag, or -1."""
    for unit in range(end - 1, first - 1, -1):
        if flags[unit]:
            return unit
    return -1


@kernel
def _is_beside(flags: Array, first: int, last: int, opening: int, closing: int) -> bool:
    before = _last(flags, max(first - _BESIDE, opening), min(first, closing))
    return max(before, _last(flags, max(last + 1, opening), min(last + 1 + _BESIDE, closing))) >= 0


@kernel
def _names(symbols: Array, first: int, end: int) -> int:
    count = 0
    for unit in range(first, end):
        count += symbols[unit] == _NAME
    return count


@kernel
def describe(symbols: Array, cues: Cues, subjects: Array, objects: Array, mentions: Array) -> None:
    """Writes the `WORDING` features."""
    own, related, rival = cues
    for row in range(len(mentions)):
        subject, object, out = subjects[row], objects[row], mentions[row]
        opening, closing = _sentence_around(symbols, subject)
        first, last, lead = min(subject, object), max(subject, object), max(object - _NEAR, opening)
        leader = max(_last(own, lead, object), _last(related, lead, object), _last(rival, lead, object))
        cue = _last(own, first + 1, last)
        nearest = max(cue, _last(rival, first + 1, last))
        nearest = nearest if nearest >= 0 else leader
        out.cue_leads_object = leader >= 0 and own[leader]
        out.cue_between = cue >= 0
        out.cue_beside = _is_beside(own, first, last, opening, closing)
        out.cue_in_sentence = _last(own, opening, closing) >= 0
        out.related_cue = _last(related, first + 1, last) >= 0 or _is_beside(
            related, first, last, opening, closing
        )
        out.rival_cue = nearest >= 0 and rival[nearest]
        out.other_subject = subject < object and _names(symbols, max(cue - _BESIDE, first + 1), cue) > 0
        out.names_between = math.log1p(_names(symbols, first + 1, last))
        out.distance = math.log(last - first)


@kernel
def _place(symbols: Array, subject: int, object: int, out: Array) -> int:
    opening, closing = _sentence_around(symbols, subject)
    first, last, order, count = min(subject, object), max(subject, object), int(subject < object), 0
    zones = (
        (object - 1, object), (object - 2, object - 1), (object - _NEAR, object - 1),
        (object + 1, object + 2), (object + 2, object + 4), (subject - 2, subject),
        (subject + 1, subject + 3), (first + 1, last if last - first <= _LONGEST_GAP else 0),
    )  # fmt: skip
    for zone in range(len(zones)):
        start = count
        for unit in range(max(zones[zone][0], opening), min(zones[zone][1], closing)):
            out[count] = (symbols[unit] * _ZONES + np.uint64(2 * zone + order)) & _63_BITS
            is_new = unit not in (subject, object)
            for earlier in range(start, count):
                is_new &= out[earlier] != out[count]
            count += is_new
    if last - first > _SHORT_GAP:
        return count
    out[count] = 1 + order
    for unit in range(first + 1, last):
        out[count] = (out[count] * _PRIME + symbols[unit]) & _63_BITS
    return count + 1


@kernel
def _place_all(symbols: Array, subjects: Array, objects: Array, words: Array, starts: Array) -> None:
    for row in range(len(subjects)):
        starts[row + 1] = starts[row] + _place(symbols, subjects[row], objects[row], words[starts[row] :])


def placed_words(symbols: Array, subjects: Array, objects: Array) -> tuple[Array, Array]:
    """A number for each symbol near a mention's arguments, by where it stands; and where each's start."""
    words, starts = np.empty(_MOST_WORDS * len(subjects), np.uint64), np.zeros(len(subjects) + 1, np.int64)
    _place_all(symbols, np.array(subjects, np.int64), np.array(objects, np.int64), words, starts)
    return words[: starts[-1]], starts
