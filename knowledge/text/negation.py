"""Denial: in a relation's name, in a class's name and in a clause."""

import re
from collections.abc import Iterable, Sequence

from tailsieve.knowledge.text import wordclasses as tags
from tailsieve.knowledge.text.keys import word_key
from tailsieve.knowledge.text.wordclasses import CLOSED_WORDS

_NOT = tuple(word for word, tag in CLOSED_WORDS.items() if tag == tags.NEGATION)
_DENIALS = (*_NOT, "neither", "nor")
_CONTRACTED = ("is", "was", "are", "were", "do", "does", "did", "has", "have", "had", "ca", "wo", "")
_IN_NAMES = frozenset((*_DENIALS, "cannot", *(f"{verb}nt" for verb in _CONTRACTED)))
_CONTRACTION = re.compile("n['\u2019]t\\b")
# "Not a city" and "non-metal", but not "not for profit" or "non-profit organization".
_DENIED_CLASS = re.compile(rf"[ _]*(?:(?:{'|'.join(_NOT)})[ _](?!for\b)|non[-_ ][^\W_]+$)", re.IGNORECASE)

_DENIAL_KEYS = frozenset(map(word_key, _DENIALS))
_REPORTING = _DENIAL_KEYS | set(map(word_key, ("that", "was", "is", "did")))  # "Not true that", "nor was".
_DOUBTS = frozenset(
    map(word_key, ("false", "falsely", "untrue", "denied", "deny", "wrongly", "mistakenly", "myth"))
)
_HEDGE_WORDS = (
    "if unless whether suppose supposing imagine may might perhaps maybe possibly probably allegedly "
    "supposedly reportedly think thought believe believed claim claimed doubt wish pretend nobody"
)
_HEDGES = _DOUBTS | {word_key(form) for word in _HEDGE_WORDS.split() for form in (word, f"{word}s")}
_CLAUSE_BREAKS = frozenset(
    (
        *map(ord, tags.END + tags.COMMA + tags.OPEN + tags.CLOSE),
        *map(word_key, ("but", "and", "until", "only")),
    )
)


def denies_relation(words: Iterable[str]) -> bool:
    return not _IN_NAMES.isdisjoint(words)


def denies_class(name: str) -> bool:
    """Whether isA's object says what its subject is not."""
    return name[:1] in "nN _" and _DENIED_CLASS.match(name) is not None


def is_hedged(words: Iterable[int], is_question: bool) -> bool:
    """Whether a sentence asks, supposes or reports, where it might assert."""
    return is_question or not _HEDGES.isdisjoint(words)


def without_contractions(text: str) -> str:
    return _CONTRACTION.sub(" not", text)


def denies_clause(symbols: Sequence[int], start: int, first: int, last: int) -> bool:
    """Whether the clause of the later argument is negated, or the whole is reported as untrue.

    `symbols` has a key for each word and a tag for each mark. The sentence begins at `start`.
    """
    if _DOUBTS.intersection(symbols[start:last]):
        return True
    reported = first - 1 if first > start and symbols[first - 1] in _REPORTING else start - 1
    for latest, stop in ((last - 1, first), (reported, start - 1)):
        for unit in range(latest, stop, -1):
            if symbols[unit] in _CLAUSE_BREAKS:
                break
            if symbols[unit] in _DENIAL_KEYS:
                return True
    return False
