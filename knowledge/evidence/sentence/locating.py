"""Finds a candidate's arguments in its own sentence or passage."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.arguments import Argument
from tailsieve.knowledge.evidence.passages import Passage, Passages
from tailsieve.knowledge.evidence.sentence.wording import REACH
from tailsieve.knowledge.patterns.matching import neighbours
from tailsieve.knowledge.patterns.units import Kind, Span, Units, read_units
from tailsieve.knowledge.text import wordclasses as tags
from tailsieve.knowledge.text.dates import spell_dates
from tailsieve.knowledge.text.tagging import Tagged
from tailsieve.knowledge.text.values import Names, ValueType

_MOST_MENTIONS = 8  # Of each argument in one passage.
_MOST_PAIRS = 256  # Of mentions in one passage, since pronouns and dates come on top.
_MOST_MIDDLE_NAMES = 2


class Search(NamedTuple):
    subject: Argument
    object: Argument
    text: str


class Located(NamedTuple):
    """The sentences that matter as one text, and every mention of a subject near its object."""

    units: Units
    words: Array  # Each token's key.
    subjects: Array
    objects: Array
    searches: Array  # The search that each mention belongs to.


def occurrences(passage: Passage, name: list[int]) -> Iterator[Span]:
    """Where the words occur in order, with only marks between them."""
    keys = passage.keys
    for first in passage.places.get(name[0], ()) if name else ():
        words = list(islice((at for at in range(first, len(keys)) if keys[at]), len(name)))
        if [keys[at] for at in words] == name:
            yield Span(first, words[-1] + 1)


def _short_names(passage: Passage, name: list[int]) -> Iterator[Span]:
    """Capitalised runs that may be the name: its surname or first name alone, or both with others between."""
    for first, end in passage.names if name else ():
        words = passage.keys[first:end]
        is_surname = words[-1] == name[-1] and (len(words) == 1 or name[0] in words)
        if (is_surname and len(words) <= len(name) + _MOST_MIDDLE_NAMES) or words == name[: len(words)]:
            yield Span(first, end)


def _spans(passage: Passage, subject: list[int], object: list[list[int]]) -> tuple[list[Span], list[Span]]:
    """The subject's and the object's mentions, which never overlap. The longer name has the first choice."""
    objects = next(filter(None, (list(occurrences(passage, words)) for words in object)), [])
    ranked = [*((span, 0) for span in occurrences(passage, subject)), *((span, 1) for span in objects)]
    ranked.sort(key=lambda item: item[0].first - item[0].end)
    ranked += [(span, 0) for span in _short_names(passage, subject)]
    if object and not objects:
        ranked += [(span, 1) for span in _short_names(passage, object[0]) if span.end - span.first > 1]
    taken: set[int] = set()
    kept: tuple[list[Span], list[Span]] = ([], [])
    for span, side in ranked:
        if len(kept[side]) < _MOST_MENTIONS and taken.isdisjoint(range(*span)):
            taken.update(range(*span))
            kept[side].append(span)
    # A title or a middle name belongs to the subject: "President Lincoln".
    for at, (first, end) in enumerate(kept[0]):
        while first > 0 and passage.tags[first - 1] == tags.NAME and first - 1 not in taken:
            taken.add(first := first - 1)
        while passage.tags[end] == tags.NAME and end not in taken:
            taken.add(end)
            end += 1
        kept[0][at] = Span(first, end)
    return kept


def _extent(passage: Passage, spans: Iterable[Span]) -> list[Span]:
    """The runs of whole sentences that hold the spans."""
    runs: list[Span] = []
    for first, end in sorted(spans):
        first, end = passage.tags.rfind(tags.END, 0, first) + 1, passage.tags.index(tags.END, end - 1) + 1
        if runs and first <= runs[-1].end:
            first, end = runs[-1].first, max(runs.pop().end, end)
        runs.append(Span(first, end))
    return runs


def name_keys(names: Sequence[str], passages: Passages) -> list[list[int]]:
    """The words of each name, read exactly as a text is."""
    bare = [re.sub(r"(?i)^\s*(the|an?) ", "", re.sub(r"[\n_]", " ", name)) for name in names]
    return [list(filter(None, name.keys)) for name in passages.read(bare)]


def _argument_keys(searches: Sequence[Search], passages: Passages) -> Iterator[list[list[int]]]:
    """For each search, the words of its subject, of its object, and of its object up to a comma."""
    names = [
        name
        for subject, object, _ in searches
        for name in (re.split(r" \(|, ", subject.text)[0], object.text, object.text.partition(",")[0])
    ]
    words = name_keys(names, passages)
    return (words[at : at + 3] for at in range(0, len(words), 3))


def locate(searches: Sequence[Search], passages: Passages, value: ValueType) -> Located:
    """A pronoun stands for the subject, unless the passage never names it and opens with another name."""
    by_name, spelt = isinstance(value, Names), cache(spell_dates)
    texts = [spelt(each.text, () if by_name else tuple(each.object.keys)) for each in searches]
    keys, letters, starts = list[int](), list[str](), list[int]()
    spans: tuple[list[Span], list[Span]] = ([], [])
    for passage, (subject, *object) in zip(
        passages.read(texts), _argument_keys(searches, passages), strict=True
    ):
        found = _spans(passage, subject, object if by_name else [])
        numbers = () if by_name else (Span(*run.span()) for run in re.finditer(tags.NUMBER, passage.tags))
        starts.append(len(keys))
        for first, end in _extent(passage, [Span(0, 1), *found[0], *found[1], *numbers]):
            shift = len(keys) - first
            for side, own in zip(spans, found, strict=True):
                side += [
                    Span(each.first + shift, each.end + shift) for each in own if first <= each.first < end
                ]
            keys += passage.keys[first:end]
            letters.append(passage.tags[first:end])

    words = np.array(keys, np.uint64)
    text = Tagged([], np.arange(len(words)), "".join(letters), np.array(starts))
    units = read_units(text, words, spans=[*spans[0], *spans[1]])
    owner = np.searchsorted(starts, units.first, side="right") - 1
    is_subject, is_object = (np.isin(units.first, [span.first for span in side]) for side in spans)
    for unit in () if by_name else np.flatnonzero(np.isin(units.kinds, [Kind.DATE, Kind.YEAR])).tolist():
        date = int(units.values[unit])
        is_object[unit] = not {date, *value.coarser(date)}.isdisjoint(searches[owner[unit]].object.keys)
    named = np.bincount(owner[is_subject], minlength=len(searches)) > 0
    opening = np.flatnonzero(np.diff(owner, prepend=-1))
    about_another = np.zeros(len(searches), bool)
    about_another[owner[opening]] = ((units.kinds == Kind.NAME) & (units.end - units.first > 1))[opening]
    is_subject |= (units.kinds == Kind.PRONOUN) & (named | ~about_another)[owner]
    subjects, objects = neighbours(units, is_subject, is_object, REACH)
    early = np.arange(len(subjects)) - np.searchsorted(owner[subjects], owner[subjects]) < _MOST_PAIRS
    return Located(units, words, subjects[early], objects[early], owner[subjects[early]])
