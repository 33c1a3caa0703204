"""Finds a candidate's arguments in its own sentence or passage."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.patterns.matching import neighbours
from tailsieve.knowledge.patterns.units import Kind, Span, Units, read_units
from tailsieve.knowledge.relations.dates import coarser_forms, spell_dates
from tailsieve.knowledge.relations.facts import Argument
from tailsieve.knowledge.relations.wording import REACH
from tailsieve.knowledge.text import wordclasses as tags
from tailsieve.knowledge.text.keys import Stems, term_keys
from tailsieve.knowledge.text.lexicon import Lexicon
from tailsieve.knowledge.text.spelling import unaccent
from tailsieve.knowledge.text.tagging import tag_texts

_LEXICON = Lexicon()
_NEGATED_VERB = re.compile("n['\u2019]t\\b")
_MOST_MENTIONS = 8  # Of each argument in one passage.
_MOST_PAIRS = 256  # Of mentions in one passage, since pronouns and dates come on top.


class Claim(NamedTuple):
    subject: Argument
    object: Argument
    passage: str


class Located(NamedTuple):
    """The passages as one text, and every mention of a subject near its object, with its claim."""

    units: Units
    words: Array  # Each token's key.
    hooks: Array
    targets: Array
    claims: Array
    has_object: list[bool]


def _occurrences(keys: list[int], wanted: list[int]) -> Iterator[Span]:
    """Where the words occur in order, with only marks between them."""
    words, filled = [at for at, key in enumerate(keys) if key], list(filter(None, keys))
    for start in range(len(words) - len(wanted) + 1 if wanted else 0):
        if filled[start] == wanted[0] and filled[start : start + len(wanted)] == wanted:
            yield Span(words[start], words[start + len(wanted) - 1] + 1)


def _short_names(keys: list[int], letters: str, name: list[int]) -> Iterator[Span]:
    """Capitalised runs that may be the name: its surname or first name alone, or both with others between."""
    for run in re.finditer("P+", letters):
        words = keys[run.start() : run.end()]
        ends_alike = words[-1] == name[-1]
        shares_more = len(words) == 1 or name[0] in words
        if (ends_alike and shares_more and len(words) < 3 + len(name)) or words == name[: len(words)]:
            yield Span(*run.span())


def _spans(
    keys: list[int], letters: str, subject: list[int], object: list[list[int]]
) -> tuple[list[Span], list[Span]]:
    """The subject's and the object's mentions, which never overlap. The longer name has the first choice."""
    targets = next(filter(None, (list(_occurrences(keys, words)) for words in object)), [])
    hooks = list(_occurrences(keys, subject))
    ranked = sorted(
        [*((span, True) for span in hooks), *((span, False) for span in targets)],
        key=lambda item: item[0].first - item[0].end,
    )
    ranked += [(span, True) for span in _short_names(keys, letters, subject)] if subject else []
    ranked += (
        [(span, False) for span in _short_names(keys, letters, object[0]) if span.end - span.first > 1]
        if object and object[0] and not targets
        else []
    )
    taken: set[int] = set()
    kept: tuple[list[Span], list[Span]] = ([], [])
    for span, is_hook in ranked:
        if taken.isdisjoint(range(*span)) and len(kept[not is_hook]) < _MOST_MENTIONS:
            taken.update(range(*span))
            kept[not is_hook].append(span)
    # A title or a middle name belongs to the subject: "President Lincoln".
    for at, (first, end) in enumerate(kept[0]):
        while first > 0 and letters[first - 1] == tags.NAME and first - 1 not in taken:
            taken.add(first := first - 1)
        while letters[end] == tags.NAME and end not in taken:
            taken.add(end)
            end += 1
        kept[0][at] = Span(first, end)
    return kept


def locate(claims: Sequence[Claim], stems: Stems, *, takes_time: bool) -> Located:
    """A pronoun stands for the subject, unless the passage never names it and opens with another name."""
    passages = [
        spell_dates(_NEGATED_VERB.sub(" not", claim.passage), tuple(claim.object.dates)) for claim in claims
    ]
    names = [
        re.sub(r"[\n_]", " ", unaccent(name))
        for claim in claims
        for name in (
            re.split(r" \(|, ", claim.subject.text)[0],
            claim.object.text,
            claim.object.text.partition(",")[0],
        )
    ]
    text = tag_texts([*passages, *(re.sub(r"(?i)^\s*(the|an?) ", "", name) for name in names)], _LEXICON)
    vocabulary = term_keys([word.lower() for word in text.vocabulary], stems)
    words, starts = vocabulary[text.tokens], [*text.starts.tolist(), len(text.tokens)]
    keys = words.tolist()
    hook_spans, target_spans = [], []
    for number in range(len(claims)):
        start, stop, own = starts[number], starts[number + 1], len(claims) + 3 * number
        subject, *objects = (
            [key for key in keys[starts[at] : starts[at + 1]] if key] for at in range(own, own + 3)
        )
        found = _spans(keys[start:stop], text.tags[start:stop], subject, [] if takes_time else objects)
        hook_spans += [Span(first + start, end + start) for first, end in found[0]]
        target_spans += [Span(first + start, end + start) for first, end in found[1]]

    units = read_units(text, vocabulary, spans=[*hook_spans, *target_spans])
    units = units.select(units.first < starts[len(claims)])
    owner = np.searchsorted(starts, units.first, side="right") - 1
    is_hook, is_target = (
        np.isin(units.first, [span.first for span in spans]) for spans in (hook_spans, target_spans)
    )
    for unit in (
        np.flatnonzero((units.kinds == Kind.DATE) | (units.kinds == Kind.YEAR)).tolist() if takes_time else ()
    ):
        is_target[unit] = not set(claims[owner[unit]].object.dates).isdisjoint(
            coarser_forms(int(units.values[unit]))
        )
    named = np.bincount(owner[is_hook], minlength=len(claims)) > 0
    opening = np.flatnonzero(np.diff(owner, prepend=-1))
    about_another = np.zeros(len(claims), bool)
    about_another[owner[opening]] = (units.kinds[opening] == Kind.NAME) & (units.end - units.first > 1)[
        opening
    ]
    is_hook |= (units.kinds == Kind.PRONOUN) & (named | ~about_another)[owner]
    hooks, targets = neighbours(units, is_hook, is_target, REACH)
    early = np.arange(len(hooks)) - np.searchsorted(owner[hooks], owner[hooks]) < _MOST_PAIRS
    hooks, targets = hooks[early], targets[early]
    has_object = (np.bincount(owner[is_target], minlength=len(claims)) > 0).tolist()
    return Located(units, words, hooks, targets, owner[hooks], has_object)
