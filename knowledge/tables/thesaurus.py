"""Which names name one thing, and which words can stand for which."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.store import Arrays
from tailsieve.knowledge.store.sections import read_only
from tailsieve.knowledge.text.keys import KeyIndex, chain_all
from tailsieve.knowledge.text.tokens import tokenise
from tailsieve.knowledge.text.words import read_words

MOST_NAME_WORDS = 8
_COUNTRIES = Path(__file__).with_name("countries.txt")


class Keyed(NamedTuple):
    """A number for each key. That of a key's first entry stands."""

    keys: KeyIndex
    numbers: Array

    @classmethod
    def of(cls, keys: Array, numbers: Array) -> "Keyed":
        distinct, first = np.unique(np.asarray(keys, np.uint64), return_index=True)
        return read_only(cls(KeyIndex.of(distinct), np.asarray(numbers, np.float32)[first]))


class Thesaurus(NamedTuple):
    names: Keyed  # From a name's chained spellings to the number of the thing, from 1.
    synonyms: Keyed  # From the chained roots of two words to how well the second stands for the first.


THESAURUS = Arrays("thesaurus", 1, Thesaurus)


def _name_keys(names: Sequence[str]) -> list[int]:
    tokens = tokenise(names)
    words = read_words(tokens.vocabulary)[0]["spelling"][tokens.ids]
    keys = np.zeros(len(names), np.uint64)
    owners = np.repeat(np.arange(len(names)), np.diff(tokens.starts))[words > 0]
    ranks = np.arange(len(owners)) - np.searchsorted(owners, owners)
    for rank in range(ranks.max(initial=-1) + 1):
        own = owners[ranks == rank]
        keys[own] = chain_all(keys[own], words[words > 0][ranks == rank])
    return list(keys.tolist())


def thesaurus_of(things: Iterable[Sequence[str]], synonyms: Sequence[tuple[str, str, float]]) -> Thesaurus:
    """`things` has the names of each. One that shares its first name with an earlier thing is that thing."""
    lines = _COUNTRIES.read_text(encoding="utf-8").splitlines()
    every = [*(line.split(", ") for line in lines if not line.startswith("#")), *things]
    keys, numbers = iter(_name_keys([name for names in every for name in names])), dict[int, int]()
    for number, names in enumerate(every, 1):
        own = [next(keys) for _ in names]
        for key in own:
            numbers.setdefault(key, numbers.get(own[0], number))
    strongest = sorted(synonyms, key=lambda row: -row[2])
    words = read_words([word for word, _, _ in strongest])[0]["root"]
    others = read_words([other for _, other, _ in strongest])[0]["root"]
    return Thesaurus(
        Keyed.of(np.array(list(numbers), np.uint64), np.array(list(numbers.values()))),
        Keyed.of(chain_all(words, others), np.array([row[2] for row in strongest])),
    )


@cache
def built_in_thesaurus() -> Thesaurus:
    """For a snapshot that has none."""
    return thesaurus_of((), ())
