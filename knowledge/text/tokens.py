"""Splits texts into tokens, many texts at a time.

A token is a word with its inner apostrophes, ampersands and decimal marks; a row of initials; an abbreviation
with its stop; a possessive; or any other mark. A hyphen between two words is dropped.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel, large_kernel
from tailsieve.knowledge.text.spelling import unaccent

_ABBREVIATED = (
    "Mr Mrs Ms Dr St Mt Ft Jr Sr Inc Ltd Co Corp Bros Prof Gen Rev No vs ca b c d e.g i.e "
    "Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec"
)
_ABBREVIATIONS = tuple(int.from_bytes(word.encode()) for word in _ABBREVIATED.split())
_LONGEST_ABBREVIATION = 4
# Kinds of character. Those from `_LETTER` on make words, and an invisible one does not end a word.
_SPACE, _MARK, _APOSTROPHE, _INVISIBLE, _LETTER, _DIGIT, _UPPER, _LOWER = range(8)
_STOP, _COMMA, _HYPHEN, _AMPERSAND, _PLUS, _HASH, _S = b".,-&+#s"
_BASIS, _PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)


class Tokens(NamedTuple):
    """Each text ends with one line break or more. Offsets count characters in `joined`."""

    joined: str
    codes: Array  # Its code points.
    vocabulary: list[str]
    ids: Array
    offsets: Array  # Where each token starts and ends.
    starts: Array  # Each text's first token, and then the number of tokens.
    bases: Array  # Each text's first character.


@lru_cache(maxsize=16384)
def _kind(code: int) -> int:
    character = chr(code)
    if character.isdecimal():
        return _DIGIT
    if character.isalpha() and character.isascii():
        return _UPPER if character.isupper() else _LOWER
    if character.isalnum() or character == "_":
        return _LETTER
    if character.isspace():
        return _MARK if character == "\n" else _SPACE
    return _APOSTROPHE if character in "'\u2019" else _MARK if unaccent(character) else _INVISIBLE


_ASCII = np.array([_kind(code) for code in range(128)], np.uint8)


@kernel
def _is_possessive(codes: Array, kinds: Array, at: int) -> bool:
    return bool(kinds[at] == _APOSTROPHE and codes[at + 1] == _S and kinds[at + 2] < _LETTER)


@kernel
def _shortened_end(codes: Array, kinds: Array, at: int) -> int:
    """The end of the initials or the abbreviation that starts here, or else `at`."""
    end = at
    while kinds[end] == _UPPER and codes[end + 1] == _STOP:
        end += 2
    if end > at:
        return end - 2 if kinds[end] == _LOWER else end
    spelt = 0
    for length in range(1, _LONGEST_ABBREVIATION + 1):
        spelt = spelt << 8 | min(int(codes[at + length - 1]), 255)
        if codes[at + length] == _STOP and spelt in _ABBREVIATIONS:
            return at + length + 1
    return at


@kernel
def _word_end(codes: Array, kinds: Array, at: int) -> int:
    while True:
        while kinds[at] >= _INVISIBLE:
            at += 1
        is_decimal = codes[at] in (_STOP, _COMMA) and kinds[at - 1] == _DIGIT and kinds[at + 1] == _DIGIT
        is_elision = kinds[at] == _APOSTROPHE and not _is_possessive(codes, kinds, at)
        if kinds[at + 1] < _LETTER or not (is_decimal or is_elision or codes[at] == _AMPERSAND):
            break
        at += 1
    return at + 2 if codes[at] == _PLUS and codes[at + 1] == _PLUS else at + int(codes[at] == _HASH)


@large_kernel
def _split(codes: Array, kinds: Array, size: int, offsets: Array) -> int:
    count = at = 0
    while at < size:
        kind, end = kinds[at], at + 1
        if kind >= _LETTER:
            end = _shortened_end(codes, kinds, at)
            end = end if end > at else _word_end(codes, kinds, at)
        elif _is_possessive(codes, kinds, at):
            end += 1
        joins = codes[at] == _HYPHEN and kinds[at - 1] >= _INVISIBLE and kinds[end] >= _LETTER
        if kind not in (_SPACE, _INVISIBLE) and not joins:
            offsets[count, 0], offsets[count, 1] = at, end
            count += 1
        at = end
    return count


@large_kernel
def _number(codes: Array, offsets: Array, slots: Array, hashes: Array, ids: Array, firsts: Array) -> int:
    """Gives equal tokens one id, in the order in which they first occur."""
    count, mask = 0, np.uint64(len(slots) - 1)
    for token in range(len(offsets)):
        state = _BASIS
        for at in range(offsets[token, 0], offsets[token, 1]):
            state = (state ^ np.uint64(codes[at])) * _PRIME
        slot = (state ^ state >> np.uint64(32)) & mask
        while slots[slot] and hashes[slots[slot] - 1] != state:
            slot = (slot + np.uint64(1)) & mask
        if not slots[slot]:
            hashes[count], firsts[count] = state, token
            count += 1
            slots[slot] = count
        ids[token] = slots[slot] - 1
    return count


def tokenise(texts: Sequence[str], breaks: int = 1) -> Tokens:
    joined = ("\n" * breaks).join([*texts, " " * (_LONGEST_ABBREVIATION + 1)])  # The kernels look ahead.
    codes = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)
    kinds = _ASCII.take(codes, mode="clip")
    if not joined.isascii():
        beyond = np.flatnonzero(codes >= len(_ASCII))
        distinct, places = np.unique(codes[beyond], return_inverse=True)
        kinds[beyond] = np.array(list(map(_kind, distinct.tolist())), np.uint8)[places]
    bases = np.cumsum([0, *(len(text) + breaks for text in texts)])
    offsets = np.empty((bases[-1], 2), np.int32)
    offsets = offsets[: _split(codes, kinds, int(bases[-1]), offsets)]
    count = len(offsets)
    ids, firsts = np.empty((2, count), np.int32)
    slots = np.zeros(2 << count.bit_length(), np.int32)
    firsts = firsts[: _number(codes, offsets, slots, np.empty(count, np.uint64), ids, firsts)]
    vocabulary = [joined[start:end] for start, end in zip(*offsets[firsts].T.tolist(), strict=True)]
    return Tokens(joined, codes, vocabulary, ids, offsets, np.searchsorted(offsets[:, 0], bases), bases[:-1])
