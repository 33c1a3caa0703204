"""A word's letters, its root and its roles. Words of one root are forms of each other: "own", "owner"."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel, large_kernel
from tailsieve.knowledge.text import roles
from tailsieve.knowledge.text.keys import KeyIndex, chain, find
from tailsieve.knowledge.text.spelling import pack
from tailsieve.knowledge.text.wordclasses import CLOSED_WORDS

# `spelling` and `root` are keys. A word's letters are `letters[at : at + length]`.
WORD = np.dtype(
    [
        ("spelling", np.uint64),
        ("root", np.uint64),
        ("roles", np.int64),
        ("at", np.int32),
        ("length", np.int32),
    ],
    align=True,
)
_A, _Z, _ZERO, _NINE, _E, _L, _S, _APOSTROPHE = b"az09els'"
_KEPT_MARKS = tuple(b"+#;?")
_SHORTEST_ROOT, _LOWER_CASE = 3, 32


def endings(words: str) -> Array:
    """Each as one number, with its length."""
    return np.array([(int.from_bytes(word.encode()), len(word)) for word in words.split()], np.int64)


_INFLECTIONS = endings("ating ated ies ied ing ed")
_PLAIN_DERIVATIONS = endings("ation ator ate er y e")  # These may leave the shortest root.
_DERIVATIONS = endings("ation ator ship ment ance ence ency ate ion ive ent ant ee er or al y e")
_PAST, _PROGRESSIVE, _NOT_PLURAL = endings("ed"), endings("ing"), endings("ss us is")
_NOT_PAST = endings("ceed peed need feed seed")
_AGENTS, _RECIPIENTS, _CONTRACTED = endings("er or ers ors"), endings("ee ees"), endings("nt")


class _Listed(NamedTuple):
    words: KeyIndex
    roles: Array
    roots: Array  # 0 where the rules give it.


@kernel
def ending_of(letters: Array, first: int, end: int, among: Array) -> int:
    """The length of the first of the endings that the letters have, or 0."""
    tail = 0
    for at in range(max(first, end - 7), end):
        tail = tail << 8 | int(letters[at])
    for each in range(len(among)):
        if tail & ((1 << 8 * among[each, 1]) - 1) == among[each, 0]:
            return int(among[each, 1])
    return 0


@kernel
def _key(letters: Array, first: int, end: int) -> np.uint64:
    key = np.uint64(0)
    for at in range(first, end):
        key = chain(key, np.uint64(letters[at]))
    return key


@large_kernel
def _root_end(letters: Array, first: int, end: int) -> int:
    cut = ending_of(letters, first + _SHORTEST_ROOT, end, _INFLECTIONS)
    cut *= not ending_of(letters, first, end, _NOT_PAST)
    if not cut and end - first > _SHORTEST_ROOT and letters[end - 1] == _S:
        cut = int(not ending_of(letters, first, end, _NOT_PLURAL))
    end -= cut
    cut = ending_of(letters, first + _SHORTEST_ROOT + 1, end, _DERIVATIONS)
    end -= max(cut, ending_of(letters, first + _SHORTEST_ROOT, end, _PLAIN_DERIVATIONS))
    end -= ending_of(letters, first + _SHORTEST_ROOT + 1, end, _DERIVATIONS)
    is_doubled = end - first > _SHORTEST_ROOT and letters[end - 1] == letters[end - 2]
    return end - int(is_doubled and letters[end - 1] not in (_L, _S))


@kernel
def _form(letters: Array, first: int, end: int) -> int:
    """The roles that a word's ending gives it."""
    stem = first + _SHORTEST_ROOT
    is_plural = end > stem and letters[end - 1] == _S and not ending_of(letters, first, end, _NOT_PLURAL)
    return (
        roles.PAST * (ending_of(letters, stem, end, _PAST) > ending_of(letters, first, end, _NOT_PAST))
        | roles.PROGRESSIVE * (ending_of(letters, stem, end, _PROGRESSIVE) > 0)
        | roles.AGENT * (ending_of(letters, stem, end, _AGENTS) > 0)
        | roles.RECIPIENT * (ending_of(letters, stem, end, _RECIPIENTS) > 0)
        | roles.ENDS_IN_S * int(is_plural)
    )


@large_kernel
def _read(text: Array, listed: _Listed, letters: Array, words: Array) -> None:
    at = end = 0
    for place in range(len(words)):
        word, first, is_elided, has_digit = words[place], end, False, False
        while text[at]:
            byte = text[at] | _LOWER_CASE if _A <= text[at] | _LOWER_CASE <= _Z else text[at]
            has_digit |= _ZERO <= byte <= _NINE
            is_elided |= byte == _APOSTROPHE
            if _A <= byte <= _Z or _ZERO <= byte <= _NINE or byte >= 128 or byte in _KEPT_MARKS:
                letters[end] = byte
                end += 1
            at += 1
        at += 1
        word.at, word.length, word.spelling = first, end - first, _key(letters, first, end)
        if has_digit or end == first:
            word.root, word.roles = word.spelling, roles.NUMERIC * has_digit
            continue
        word.root, word.roles = (
            _key(letters, first, _root_end(letters, first, end)),
            _form(letters, first, end),
        )
        entry = find(listed.words, word.spelling)
        if is_elided and ending_of(letters, first, end, _CONTRACTED):
            word.roles = roles.DENIES | roles.LIGHT
        elif entry >= 0:
            word.roles = listed.roles[entry] | (0 if listed.roles[entry] & roles.LIGHT else word.roles)
            word.root = listed.roots[entry] if listed.roots[entry] else word.root


def _read_with(vocabulary: Sequence[str], listed: _Listed) -> tuple[Array, Array]:
    text, words = pack(vocabulary), np.empty(len(vocabulary), WORD)
    _read(text, listed, letters := np.zeros(len(text), np.uint8), words)
    return words, letters


@cache
def _listed() -> _Listed:
    names = sorted({*roles.ROLES, *roles.BASES, *CLOSED_WORDS})
    empty = _Listed(KeyIndex.of(np.zeros(0, np.uint64)), np.zeros(0, np.int64), np.zeros(0, np.uint64))
    own, bases = (_read_with(each, empty)[0] for each in (names, [roles.BASES.get(n, "") for n in names]))
    order = np.argsort(own["spelling"])
    bits = np.array([roles.ROLES.get(name, 0) | roles.LIGHT * (name in CLOSED_WORDS) for name in names])
    return _Listed(KeyIndex.of(own["spelling"][order]), bits[order], bases["root"][order])


def read_words(vocabulary: Sequence[str]) -> tuple[Array, Array]:
    """A `WORD` for each, and their letters, in lower case and without accents."""
    return _read_with(vocabulary, _listed())
