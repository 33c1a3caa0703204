"""What the words around one mention of a hook and a target say of a relation."""

import math
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

from tailsieve.knowledge.patterns.units import END, Kind
from tailsieve.knowledge.text import wordclasses as tags
from tailsieve.knowledge.text.keys import word_key

REACH = 40  # Units from a hook to its target.
WORDING = (
    "cue_leads_target", "cue_between", "cue_beside", "cue_in_sentence", "related_cue", "rival_cue",
    "other_subject", "names_between", "distance",
)  # fmt: skip
_NEAR = 6
_DENIALS = frozenset(map(word_key, ("not", "never", "no", "nor", "neither")))
_REPORTING = _DENIALS | set(map(word_key, ("that", "was", "is", "did")))  # "Not true that", "nor was".
_DOUBTS = frozenset(
    map(word_key, ("false", "falsely", "untrue", "denied", "deny", "wrongly", "mistakenly", "myth"))
)
_CLAUSE_BREAKS = frozenset(
    (END, *map(ord, tags.COMMA + tags.OPEN + tags.CLOSE), *map(word_key, ("but", "and", "until", "only")))
)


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


def describe(symbols: Sequence[int], cues: Cues, hook: int, target: int) -> list[float]:
    """The `WORDING` features."""
    sentence, (first, last) = sentence_around(symbols, hook), sorted((hook, target))
    lead = range(target - 1, max(target - _NEAR, sentence.start) - 1, -1)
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
        hook < target and any(symbols[unit] == Kind.NAME for unit in range(max(cue - 3, first + 1), cue)),
        math.log1p(sum(symbols[unit] == Kind.NAME for unit in between)),
        math.log(last - first),
    ]


def placed_words(symbols: Sequence[int], hook: int, target: int) -> Iterator[int]:
    """A number for each symbol near the arguments, by where it stands."""
    sentence, (first, last), order = sentence_around(symbols, hook), sorted((hook, target)), hook < target
    zones = (
        range(target - 1, target), range(target - 2, target - 1), range(target - _NEAR, target - 1),
        range(target + 1, target + 2), range(target + 2, target + 4), range(hook - 2, hook),
        range(hook + 1, hook + 3), range(first + 1, last) if last - first <= 12 else (),
    )  # fmt: skip
    for zone, units in enumerate(zones):
        for symbol in {symbols[unit] for unit in units if unit in sentence and unit not in (hook, target)}:
            yield (symbol * 16 + zone * 2 + order) % 2**63
    if last - first <= 4:
        yield reduce(
            lambda key, symbol: (key * 1_000_003 + symbol) % 2**63, symbols[first + 1 : last], 1 + order
        )


def denies(symbols: Sequence[int], hook: int, target: int) -> bool:
    """Whether the clause of the later argument is negated, or the whole is reported as untrue."""
    sentence, (first, last) = sentence_around(symbols, hook), sorted((hook, target))
    if _DOUBTS.intersection(symbols[sentence.start : last]):
        return True
    reported = (
        first - 1 if first > sentence.start and symbols[first - 1] in _REPORTING else sentence.start - 1
    )
    for start, stop in ((last - 1, first), (reported, sentence.start - 1)):
        for unit in range(start, stop, -1):
            if symbols[unit] in _CLAUSE_BREAKS:
                break
            if symbols[unit] in _DENIALS:
                return True
    return False
