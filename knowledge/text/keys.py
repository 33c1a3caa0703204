"""Turns a term into a 64-bit key that ignores case, plurals, punctuation and a leading article.

A phrase's key is chained from its words' keys, so any part of a phrase can be looked up without
touching its text again, and a term of any length or script costs the same.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel
from tailsieve.knowledge.text.spelling import pack
from tailsieve.knowledge.text.wordclasses import CLOSED_WORDS, PERSONAL_PRONOUNS

MAX_WORDS = 32  # Further words are chained into the last.
LISTED, DIGITS, CLOSED = 1, 2, 4  # What `scan` notices: a comma or the like, a digit, a lone closed word.

_BASIS, _PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)
_GOLDEN, _SPREAD = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93)
_HALF, _USUAL_RUN = np.uint64(32), np.uint64(6)


class KeyIndex(NamedTuple):
    """Sorted keys, and where each run of equal leading bits starts."""

    keys: Array
    start: Array

    @classmethod
    def of(cls, keys: Array) -> "KeyIndex":
        buckets = np.uint64(max(len(keys) // 2, 1))
        sizes = np.bincount((((keys >> _HALF) * buckets) >> _HALF).astype(np.int64), minlength=int(buckets))
        index = cls(keys.view(), np.concatenate([[0], np.cumsum(sizes)]).astype(np.uint32))
        # As in a snapshot, so that one compiled kernel serves both.
        index.keys.flags.writeable = index.start.flags.writeable = False
        return index


class Stems(NamedTuple):
    """The words that the regular plural rules must not touch, each with its singular's key."""

    words: KeyIndex
    singular: Array
    closed: Array

    @classmethod
    def of(cls, singulars: Mapping[str, str]) -> "Stems":
        pairs = {**singulars, **{word: word for word in CLOSED_WORDS}}
        keys = np.array([word_key(word) for word in pairs], np.uint64)
        order = np.argsort(keys)
        singular = np.array([word_key(word) for word in pairs.values()], np.uint64)
        closed = np.array([word in CLOSED_WORDS for word in pairs])
        stems = cls(KeyIndex.of(keys[order]), singular[order], closed[order])
        for array in (stems.singular, stems.closed):
            array.flags.writeable = False
        return stems


def word_key(word: str) -> int:
    """The key of one lower-case word exactly as spelt."""
    state = int(_BASIS)
    for byte in word.encode():
        state = (state ^ byte) * int(_PRIME) % 2**64
    state = (state ^ state >> 32) * int(_SPREAD) % 2**64
    return state ^ state >> 32


def regular_singular(word: str) -> str:
    """The plural rules of `scan`, on text."""
    if len(word) < 4 or not word.endswith("s") or word.endswith(("ss", "us", "is")):
        return word
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-2] if len(word) > 4 and word.endswith(("sses", "shes", "ches", "xes")) else word[:-1]


_THE, _A, _AN, _AND, _AMPERSAND = (np.uint64(word_key(word)) for word in ("the", "a", "an", "and", "&"))
_US = np.uint64(word_key("us"))
_PERSONAL = tuple(np.uint64(word_key(word)) for word in PERSONAL_PRONOUNS)


@kernel
def find(index: KeyIndex, key: np.uint64) -> int:
    """The key's place in the index, or -1."""
    bucket = np.int64(((key >> _HALF) * np.uint64(len(index.start) - 1)) >> _HALF)
    first, end = np.uint64(index.start[bucket]), np.uint64(index.start[bucket + 1])
    if end - first <= _USUAL_RUN and first + _USUAL_RUN < np.uint64(len(index.keys)):
        place = first  # Counted with no branch, which the processor would guess wrong.
        for step in range(_USUAL_RUN):
            place += np.uint64(index.keys[first + step] < key)
        return int(np.int64(index.keys[place] == key) * (np.int64(place) + 1) - 1)
    for at in range(np.int64(first), np.int64(end)):
        if index.keys[at] == key:
            return at
    return -1


@kernel
def _finish(state: np.uint64) -> np.uint64:
    state = (state ^ (state >> _HALF)) * _SPREAD
    return state ^ (state >> _HALF)


@kernel
def chain(key: np.uint64, word: np.uint64) -> np.uint64:
    """The key of a phrase with one more word."""
    return _finish(key * _GOLDEN + word)


def chain_all(keys: Array, words: Array) -> Array:
    """`chain` for whole arrays."""
    state = keys * _GOLDEN + words
    state = (state ^ (state >> _HALF)) * _SPREAD
    return np.asarray(state ^ (state >> _HALF))


@kernel
def phrase_key(words: Array, first: int, end: int) -> np.uint64:
    """The key of `words[first:end]`."""
    key: np.uint64 = words[first]
    for place in range(first + 1, end):
        key = chain(key, words[place])
    return key


@kernel
def _in_word(byte: int) -> bool:
    return 97 <= (byte | 32) <= 122 or 48 <= byte <= 57 or byte >= 128 or byte in (35, 38, 43)  # and # & +


@kernel
def _read_word(text: Array, at: int, stems: Stems) -> tuple[int, np.uint64, bool, bool, bool]:
    """Read one word: where it ends, its singular's key, and whether it is closed, an acronym, a number."""
    state = less1 = less2 = less3 = _BASIS
    tail = length = capitals = dots = 0
    digits = False
    while True:
        byte = int(text[at])
        if byte == 39 and (text[at + 1] | 32) == 115 and not _in_word(text[at + 2]):  # A possessive.
            at += 2
            break
        if byte == 39 or (byte == 46 and (length == dots + 1 or not _in_word(text[at + 1]))):
            dots += byte == 46
            at += 1
            continue
        if not _in_word(byte):
            break
        if 65 <= byte <= 90:
            capitals += 1
            byte += 32
        digits |= 48 <= byte <= 57
        less3, less2, less1 = less2, less1, state
        state = (state ^ np.uint64(byte)) * _PRIME
        tail = (tail << 8 | byte) & 0xFFFFFFFF
        length += 1
        at += 1
    acronym = length > 1 and (capitals == length or dots == length)
    place = find(stems.words, _finish(state))
    if place >= 0:
        key = stems.singular[place]
        if stems.closed[place]:  # Extractors title-case `US`, and write `he` in capitals.
            acronym = (acronym and key not in _PERSONAL) or (capitals > 0 and key == _US)
        return at, key, stems.closed[place], acronym, digits
    if length > 3 and tail & 0xFF == 0x73 and tail & 0xFFFF not in (0x7373, 0x7573, 0x6973):  # ss us is
        if length > 4 and tail & 0xFFFFFF == 0x696573:  # ies
            state = (less3 ^ np.uint64(121)) * _PRIME
        elif length > 4 and (tail in (0x73736573, 0x73686573, 0x63686573) or tail & 0xFFFFFF == 0x786573):
            state = less2  # sses shes ches xes
        else:
            state = less1
    return at, _finish(state), False, acronym, digits


@kernel
def scan(text: Array, at: int, stems: Stems, words: Array) -> tuple[int, int, int]:
    """Put the word keys of the term at `at` into `words`. Gives the next term's place, the count and flags.

    A closed word alone is another word when it is written as an acronym or has an article: `WHO`, `the US`.
    """
    count = flags = 0
    article = closed = acronym = False
    while text[at] != 0:
        if not _in_word(text[at]):
            if text[at] in (44, 47, 59):  # , / ;
                flags |= LISTED
            at += 1
            continue
        at, word, closed, acronym, digits = _read_word(text, at, stems)
        flags |= DIGITS if digits else 0
        if count == 1 and not article and words[0] in (_THE, _A, _AN):
            count, article = 0, True
        if count == MAX_WORDS:
            words[count - 1] = chain(words[count - 1], word)
        else:
            words[count] = _AND if word == _AMPERSAND else word
            count += 1
    if count == 1 and closed:
        flags |= CLOSED
        if acronym or article:
            words[0] = chain(words[0], _THE)
    return at + 1, count, flags


@kernel
def _keys(text: Array, stems: Stems, words: Array, keys: Array) -> None:
    at = 0
    for term in range(len(keys)):
        at, count, _ = scan(text, at, stems, words)
        if count:
            keys[term] = phrase_key(words, 0, count)


def term_keys(terms: Sequence[str], stems: Stems) -> Array:
    """Each term's key. A term with no word has the key 0."""
    keys = np.zeros(len(terms), np.uint64)
    _keys(pack(terms), stems, np.empty(MAX_WORDS, np.uint64), keys)
    return keys


@kernel
def _places(index: KeyIndex, keys: Array, places: Array) -> None:
    for item in range(len(keys)):
        places[item] = find(index, keys[item])


def find_all(index: KeyIndex, keys: Array) -> Array:
    """Each key's place in the index, or -1."""
    places = np.empty(len(keys), np.int32)
    _places(index, np.array(keys), places)
    return places


def among(values: Array, keys: Iterable[int]) -> Array:
    """Whether each value is one of the keys. Much quicker than `np.isin`, which sorts the values."""
    return find_all(KeyIndex.of(np.unique(np.fromiter(keys, np.uint64))), values) >= 0
