"""Reads the two sides of a pair."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tailsieve.knowledge.tables.catalogue import name_words
from tailsieve.knowledge.tables.learned import Learned
from tailsieve.knowledge.tables.terms import Tables, Trait
from tailsieve.knowledge.text.keys import find_all, term_keys
from tailsieve.knowledge.text.values import Names

_LEGAL_FORMS = frozenset(("inc", "corp", "co", "ltd", "llc", "plc", "gmbh", "ag", "sa", "nv"))
_SELDOM, _MOSTLY = 50, 170  # Stored shares: a fifth and two thirds.


class Argument(NamedTuple):
    """`keys` has the phrase's key, then those of the names within it; or the values that it reads as."""

    text: str
    keys: Sequence[int] = ()
    unknown: bool = False  # The snapshot has never met it, so it may be a misspelling.
    readable: bool = True  # It has the form of the relation's values.


def read_pairs(
    tables: Tables, learned: Learned, subjects: Sequence[str], objects: Sequence[str]
) -> tuple[list[Argument], list[Argument]]:
    def as_value(name: Argument) -> Argument:
        values = learned.relation.value.parse(name.text, name.keys)
        is_name = isinstance(learned.relation.value, Names)
        return Argument(name.text, values or name.keys, name.unknown and is_name, bool(values))

    return _read_names(tables, learned, subjects), list(map(as_value, _read_names(tables, learned, objects)))


def _read_names(tables: Tables, learned: Learned, phrases: Sequence[str]) -> list[Argument]:
    """Each phrase with the names within it: before a comma, or without the plain nouns around a name.

    So "Ulm, Germany" is Ulm, "chipmaker Intel Corp." is Intel, and "Nobel Prize in Physics" is Physics.
    An adjective or a preposition may change the thing named, as in "southern France", and stays.
    """
    own_words = set(name_words(learned.relation.name))
    split = [re.findall(r"[^\s_]+", re.split(r" \(|,", phrase)[0]) for phrase in phrases]
    terms = find_all(tables.terms, term_keys([word for words in split for word in words], tables.stems))
    traits = tables.traits[terms]
    is_plain = (
        (terms >= 0)
        & (traits[:, Trait.TAG] == 0)
        & (traits[:, Trait.ADJECTIVE] < _SELDOM)
        & (traits[:, Trait.NAME] < _MOSTLY)
    )
    plain = iter(is_plain.tolist())
    readings = []
    for phrase, words in zip(phrases, split, strict=True):
        lower = [word.lower().replace(".", "") for word in words]
        spare = [next(plain) or word in _LEGAL_FORMS for word in lower]
        first, end = (
            (spare.index(False), len(spare) - spare[::-1].index(False)) if False in spare else (0, len(words))
        )
        cuts = [words, *(words[first:stop] for stop in range(min(len(words), end + 2), end - 1, -1))]
        if own_words <= set(lower):
            cuts.append(
                [
                    word
                    for word, key in zip(words, lower, strict=True)
                    if key not in own_words | {"the", "in", "for"}
                ]
            )
        readings.append(list(dict.fromkeys([phrase, *(" ".join(cut) for cut in cuts if cut)])))
    keys = term_keys([reading for each in readings for reading in each], tables.stems)
    known, found = iter((find_all(tables.terms, keys) >= 0).tolist()), iter(keys.tolist())
    arguments = []
    for phrase, each in zip(phrases, readings, strict=True):
        own, is_term = [next(found) for _ in each], [next(known) for _ in each]
        arguments.append(Argument(phrase, list(filter(None, dict.fromkeys(own))), unknown=not is_term[0]))
    return arguments
