"""Reads the two sides of a pair."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import accumulate, chain, starmap
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.tables.catalogue import name_words
from tailsieve.knowledge.tables.learned import Learned
from tailsieve.knowledge.tables.terms import Tables, Trait
from tailsieve.knowledge.text.keys import find_all, term_keys
from tailsieve.knowledge.text.spelling import unaccent
from tailsieve.knowledge.text.values import Around, Names, ValueType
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
    """Each distinct phrase is read once, unless it has a qualifier, which is read beside its partner."""
    value, sides = learned.relation.value, list[list[Argument]]()
    for own, others in ((subjects, objects), (objects, subjects)):
        distinct = list(dict.fromkeys(own))
        qualified = set(filter(_QUALIFIER.search, distinct))
        bare = [each for each in distinct if each not in qualified]
        pairs = (
            list({pair: None for pair in zip(own, others, strict=True) if pair[0] in qualified})
            if qualified
            else []
        )
        phrases, names = (
            [*bare, *(phrase for phrase, _ in pairs)],
            [*bare, *starmap(partial(_unqualified, tables, around), pairs)],
        )
        read = _read_names(tables, learned, phrases, names)
        if sides:
            read = [_as_value(value, each) for each in read]
        found = dict[object, Argument](zip([*bare, *pairs], read, strict=True))
        sides.append(
            [found.get(phrase) or found[phrase, other] for phrase, other in zip(own, others, strict=True)]
        )
    return sides[0], sides[1]


def _as_value(value: ValueType, name: Argument) -> Argument:
    values, is_name = value.parse(name.text, name.keys), isinstance(value, Names)
    return Argument(
        name.text,
        values or name.keys,
        name.unknown and is_name,
        bool(values),
        name.met or (bool(values) and not is_name),
    )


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


def _are_spare(tables: Tables, words: list[str]) -> Array:
    """Plain nouns, and a firm's legal form."""
    terms = find_all(tables.terms, term_keys(words, tables.stems))
    tag, adjective, name = tables.traits[terms[:, None], [Trait.TAG, Trait.ADJECTIVE, Trait.NAME]].T
    is_legal = np.array([word.lower().replace(".", "") in LEGAL_FORMS for word in words], bool)
    return np.asarray(is_legal | ((terms >= 0) & (tag == 0) & (adjective < _SELDOM) & (name < _MOSTLY)))


def _readings(phrase: str, words: list[str], spare: list[bool], own_words: set[str]) -> list[str]:
    first, end = (
        (spare.index(False), len(spare) - spare[::-1].index(False)) if False in spare else (0, len(words))
    )
    cuts = [words, *(words[first:stop] for stop in range(min(len(words), end + 2), end - 1, -1))]
    if own_words <= set(lower := [word.lower().replace(".", "") for word in words]):
        dropped = own_words | {"the", "in", "for"}
        cuts.append([word for word, key in zip(words, lower, strict=True) if key not in dropped])
    return list(dict.fromkeys([phrase, *(" ".join(cut) for cut in cuts if cut)]))


def _read_names(tables: Tables, learned: Learned, phrases: list[str], names: list[str]) -> list[Argument]:
    """Each phrase with the names within it: without its qualifier, or the plain nouns around it.

    So "chipmaker Intel Corp." is Intel, and "Nobel Prize in Physics" is Physics.
    An adjective or a preposition may change the thing named, as in "southern France", and stays.
    """
    own_words = set(name_words(learned.relation.name))
    split = [[name] if _QUALIFIER.search(name) else name.replace("_", " ").split() for name in names]
    spare, ends = _are_spare(tables, list(chain.from_iterable(split))).tolist(), accumulate(map(len, split))
    telling, readings = max(own_words, key=len, default=""), []
    for phrase, name, words, end in zip(phrases, names, split, ends, strict=True):
        has_spare_end = len(words) > 1 and (spare[end - len(words)] or spare[end - 1])
        is_whole = name is phrase and not has_spare_end and telling not in phrase.lower().replace(".", "")
        readings.append(
            [phrase] if is_whole else _readings(phrase, words, spare[end - len(words) : end], own_words)
        )
    keys = term_keys(list(chain.from_iterable(readings)), tables.stems)
    known, found, arguments, end = (find_all(tables.terms, keys) >= 0).tolist(), keys.tolist(), [], 0
    for phrase, each in zip(phrases, readings, strict=True):
        first, end = end, end + len(each)
        own = (
            found[first:end]
            if end - first == 1 and found[first]
            else list(filter(None, dict.fromkeys(found[first:end])))
        )
        is_met = any(known[first:end]) and (phrase.isascii() or unaccent(phrase).isascii())
        arguments.append(Argument(phrase, own, not known[first], True, is_met))
    return arguments
