"""Noun phrases, as regular expressions over tags, and the terms that they name."""

import re

from tailsieve.knowledge.text import wordclasses as tags
from tailsieve.knowledge.text.lexicon import Lexicon
from tailsieve.knowledge.text.tagging import Tagged

# Every repetition is bounded, so no text can make a pattern slow.
NAME = r"P{1,6}(?:oT?P{1,4})?9?"
COMMON = r"[JPNG]{0,3}N"
ENTITY = rf"(?:{COMMON}(?![NP])|[JN]{{0,2}}{NAME}|G(?![NPJ]))"
CLASS = r"(?:[JPG9R]|N(?![,C])|[JP][,C](?=[JP])){0,8}N(?!N)"

_TRANSPARENT = frozenset((*tags.KIND_WORDS, "genus", "style", "member", "one", "family", "piece"))
# Nouns that head a definition or a list without naming a class.
_EMPTY = frozenset(
    ["name", "term", "word", "part", "thing", "example", "number", "lot", "list", "way", "one"]
)
_CLASS = re.compile(CLASS)
_AFTER_OF = re.compile(rf"o[TA]?D?({CLASS})")
_NEXT_CLASS = re.compile(rf"(?:,?C|,)[AT]?({CLASS})(?=[,CIWGoa\n])")


def class_terms(text: Tagged, start: int, end: int, lexicon: Lexicon) -> list[tuple[str, float]]:
    """The classes that a phrase names, with weights: its head noun, and the head with each modifier."""
    words, letters = text.words(start, end), text.tags[start:end]
    head = lexicon.singular(words[-1].lower())
    if head in _EMPTY or len(head) < 2:
        return []
    terms = [(head, 1.0)]
    for place in range(max(len(words) - 5, 0), len(words) - 1):
        adjacent = place == len(words) - 2
        if letters[place] in tags.ADJECTIVE + tags.NAME or (adjacent and letters[place] in tags.CONTENT):
            terms.append((f"{words[place]} {head}", 0.5))
    if len(words) > 2 and letters[-3:-1] in ("NN", "PP"):
        terms.append((f"{words[-3]} {words[-2]} {head}", 0.5))
    return terms


def predicate_classes(text: Tagged, at: int, lexicon: Lexicon) -> list[tuple[str, float]]:
    """The classes of a predicate such as "French painter, poet and critic" or "kind of bird"."""
    first = _CLASS.match(text.tags, at)
    if not first:
        return []
    start, end = first.span()
    for _ in range(2):
        inner = _AFTER_OF.match(text.tags, end)
        if inner and text.text(end - 1, end) in _TRANSPARENT:
            start, end = inner.span(1)
    terms = class_terms(text, start, end, lexicon)
    for _ in range(5):
        further = _NEXT_CLASS.match(text.tags, end)
        if not further:
            break
        start, end = further.span(1)
        terms += class_terms(text, start, end, lexicon)
    return terms
