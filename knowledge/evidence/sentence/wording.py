"""What the words around one mention of a subject and an object say of a relation."""

import math
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

from tailsieve.knowledge.patterns.units import END, Kind

REACH = 40  # Units from a subject to its object.
WORDING = (
    "cue_leads_object", "cue_between", "cue_beside", "cue_in_sentence", "related_cue", "rival_cue",
    "other_subject", "names_between", "distance",
)  # fmt: skip
_NEAR = 6


class Cues(NamedTuple):
    """For each unit, whether it holds a word of this relation's names, a related word, or a rival's."""

    own: Sequence[bool]
    related: Sequence[bool]
    rival: Sequence[bool]


def sentence_around(symbols: Sequence[int], unit: int) -> range:
    first, last = unit, unit
    while first > 0 and symbols[first - 1] != END and unit - first < 2 * REACH:
        first -= 1
    while symbols[last] != END and last - unit < 2 * REACH:
        last += 1
    return range(first, last + 1)


def describe(symbols: Sequence[int], cues: Cues, subject: int, object: int) -> list[float]:
    """The `WORDING` features."""
    sentence, (first, last) = sentence_around(symbols, subject), sorted((subject, object))
    lead = range(object - 1, max(object - _NEAR, sentence.start) - 1, -1)
    leader = next((unit for unit in lead if cues.own[unit] or cues.rival[unit] or cues.related[unit]), None)
    between = range(first + 1, last)
    beside = [unit for unit in (*range(first - 3, first), *range(last + 1, last + 4)) if unit in sentence]
    cue = max((unit for unit in between if cues.own[unit]), default=first)
    nearest = max((unit for unit in between if cues.own[unit] or cues.rival[unit]), default=leader)
    return [
        leader is not None and cues.own[leader],
        any(cues.own[unit] for unit in between),
        any(cues.own[unit] for unit in beside),
        any(cues.own[unit] for unit in sentence),
        any(cues.related[unit] for unit in (*between, *beside)),
        nearest is not None and cues.rival[nearest],
        subject < object and any(symbols[unit] == Kind.NAME for unit in range(max(cue - 3, first + 1), cue)),
        math.log1p(sum(symbols[unit] == Kind.NAME for unit in between)),
        math.log(last - first),
    ]


def placed_words(symbols: Sequence[int], subject: int, object: int) -> Iterator[int]:
    """A number for each symbol near the arguments, by where it stands."""
    sentence, (first, last), order = (
        sentence_around(symbols, subject),
        sorted((subject, object)),
        subject < object,
    )
    zones = (
        range(object - 1, object), range(object - 2, object - 1), range(object - _NEAR, object - 1),
        range(object + 1, object + 2), range(object + 2, object + 4), range(subject - 2, subject),
        range(subject + 1, subject + 3), range(first + 1, last) if last - first <= 12 else (),
    )  # fmt: skip
    for zone, units in enumerate(zones):
        for symbol in {symbols[unit] for unit in units if unit in sentence and unit not in (subject, object)}:
            yield (symbol * 16 + zone * 2 + order) % 2**63
    if last - first <= 4:
        yield reduce(
            lambda key, symbol: (key * 1_000_003 + symbol) % 2**63, symbols[first + 1 : last], 1 + order
        )
