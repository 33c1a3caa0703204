"""Denial: in a relation's name and in a class's."""

import re
from collections.abc import Iterable

from tailsieve.knowledge.text import wordclasses as tags
from tailsieve.knowledge.text.wordclasses import CLOSED_WORDS

_NOT = tuple(word for word, tag in CLOSED_WORDS.items() if tag == tags.NEGATION)
_DENIALS = (*_NOT, "neither", "nor")
_CONTRACTED = ("is", "was", "are", "were", "do", "does", "did", "has", "have", "had", "ca", "wo", "")
_IN_NAMES = frozenset((*_DENIALS, "cannot", *(f"{verb}nt" for verb in _CONTRACTED)))
# "Not a city" and "non-metal", but not "not for profit" or "non-profit organization".
_DENIED_CLASS = re.compile(rf"[ _]*(?:(?:{'|'.join(_NOT)})[ _](?!for\b)|non[-_ ][^\W_]+$)", re.IGNORECASE)


def denies_relation(words: Iterable[str]) -> bool:
    return not _IN_NAMES.isdisjoint(words)


def denies_class(name: str) -> bool:
    """Whether isA's object says what its subject is not."""
    return name[:1] in "nN _" and _DENIED_CLASS.match(name) is not None
