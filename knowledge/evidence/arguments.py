"""Reads the two sides of a pair."""

import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from tailsieve.knowledge.tables.catalogue import name_words
from tailsieve.knowledge.tables.learned import Learned
from tailsieve.knowledge.tables.terms import Tables, Trait
from tailsieve.knowledge.text.keys import find_all, term_keys
from tailsieve.knowledge.text.spelling import unaccent
from tailsieve.knowledge.text.values import Around, Names
from tailsieve.knowledge.text.wordclasses import LEGAL_FORMS

_SPARE_ENDINGS = LEGAL_FORMS | {"jr", "sr"}
_QUALIFIER = re.compile(r"[ _]\(|,|\)$")
_SELDOM, _MOSTLY = 50, 170  # Stored shares: a fifth and two thirds.


class Argument(NamedTuple):
    """`keys` has the phrase's key, then those of the names within it; or the values that it reads as."""

    text: str
    keys: Sequence[int] = ()
    unknown: bool = False  # The snapshot has never met it, so it may be a misspelling.
    readable: bool = True  # It has the form of the relation's values.
    met: bool = True  # The snapshot knows it or a name within it, and it is in Latin letters.


def read_pairs(
    tables: Tables, around: Around, learned: Learned, subjects: Sequence[str], objects: Sequence[str]
) -> tuple[list[Argument], list[Argument]]:
    def as_value(name: Argument) -> Argument:
        values = learned.relation.value.parse(name.text, name.keys)
        is_name = isinstance(learned.relation.value, Names)
        return Argument(
            name.text,
            values or name.keys,
            name.unknown and is_name,
            bool(values),
            name.met or (bool(values) and not is_name),
        )

    names = (
        _read_names(tables, learned, own, list(map(partial(_unqualified, tables, around), own, others)))
        for own, others in ((subjects, objects), (objects, subjects))
    )
    return next(names), list(map(as_value, next(names)))


def _unqualified(tables: Tables, around: Around, phrase: str, partner: str) -> str:
    """The name without its qualifier, if that only repeats what is known: "Ulm, Germany" is Ulm.

    "Paris, Texas" is another Paris than the one in France, and "Georgia (country)" may be another Georgia.
    """
    name, *qualifiers = (
        filter(str.strip, _QUALIFIER.split(phrase))
        if _QUALIFIER.search(phrase) and any(map(str.isalnum, phrase))
        else [phrase]
    )
    qualifiers = [
        each for each in qualifiers if each.strip(" .").lower().replace(".", "") not in _SPARE_ENDINGS
    ]
    if not qualifiers:
        return name
    own, other, *regions = term_keys([name, partner, *qualifiers], tables.stems).tolist()
    holders = set(around(own))
    if not holders or not around(regions[0]):  # No gazetteer can tell, and a remark in brackets may matter.
        return phrase if "(" in phrase else name
    is_apart = (
        other in holders and not {other, *around(other)} & {*regions} and other not in around(regions[0])
    )
    return name if regions[0] in holders and not is_apart else phrase


def _read_names(
    tables: Tables, learned: Learned, phrases: Sequence[str], names: Sequence[str]
) -> list[Argument]:
    """Each phrase with the names within it: without its qualifier, or the plain nouns around it.

    So "chipmaker Intel Corp." is Intel, and "Nobel Prize in Physics" is Physics.
    An adjective or a preposition may change the thing named, as in "southern France", and stays.
    """
    own_words = set(name_words(learned.relation.name))
    split = [[name] if _QUALIFIER.search(name) else re.findall(r"[^\s_]+", name) for name in names]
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
        spare = [next(plain) or word in LEGAL_FORMS for word in lower]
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
        arguments.append(
            Argument(
                phrase,
                list(filter(None, dict.fromkeys(own))),
                not is_term[0],
                met=any(is_term) and unaccent(phrase).isascii(),
            )
        )
    return arguments
