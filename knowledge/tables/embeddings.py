"""Pretrained static vectors. A phrase's vector is the sum over its word pieces, so every name has one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel, summing_kernel
from tailsieve.knowledge.store import Arrays
from tailsieve.knowledge.store.sections import read_only
from tailsieve.knowledge.text.keys import KeyIndex, chain, find
from tailsieve.knowledge.text.spelling import pack

LONGEST_PIECE = 16
_OPENING, _INNER = np.uint64(1), np.uint64(2)
_LOWER_CASE = 32
_A, _Z, _ZERO, _NINE = b"az09"


class Quantised(NamedTuple):
    """Vectors by key, as signed bytes with a scale for each."""

    keys: KeyIndex
    values: Array
    scales: Array

    @classmethod
    def of(cls, keys: Array, vectors: Array) -> "Quantised":
        order = np.argsort(keys)
        scales = np.abs(vectors[order]).max(axis=1, initial=1e-9) / np.iinfo(np.int8).max
        values = np.rint(vectors[order] / scales[:, None]).astype(np.int8)
        return read_only(cls(KeyIndex.of(keys[order]), values, scales))


class Embeddings(NamedTuple):
    pieces: Quantised
    classes: Quantised  # The direction of a class's typical members, by its term's key.


EMBEDDINGS = Arrays("embeddings", 1, Embeddings)


def piece_key(piece: str, *, opens_word: bool) -> int:
    key = _OPENING if opens_word else _INNER
    for byte in piece.encode():
        key = np.uint64(chain(key, np.uint64(byte)))
    return int(key)


@kernel
def _is_plain(byte: int) -> bool:
    return _A <= byte | _LOWER_CASE <= _Z or _ZERO <= byte <= _NINE


@kernel
def _key_of(key: np.uint64, text: Array, at: int, length: int) -> np.uint64:
    for step in range(length):
        key = chain(key, np.uint64(text[at + step] | _LOWER_CASE))
    return key


@kernel
def embed(pieces: Quantised, text: Array, at: int, end: int, out: Array) -> None:
    """Sums the pieces of `text[at:end]`, each the longest that fits. Case is ignored."""
    for axis in range(len(out)):
        out[axis] = 0
    key = _OPENING
    while at < end:
        longest, length = -1, 0
        while length < min(LONGEST_PIECE, end - at) and _is_plain(text[at + length]):
            length += 1
        while length > 0:
            longest = find(pieces.keys, _key_of(key, text, at, length))
            if longest >= 0:
                break
            length -= 1
        if longest >= 0:
            scale, values = pieces.scales[longest], pieces.values[longest]
            for axis in range(len(out)):
                out[axis] += scale * np.float32(values[axis])
        key = _INNER if _is_plain(text[at]) else _OPENING
        at += max(length, 1)


@summing_kernel
def dense_cosine(one: Array, other: Array) -> float:
    dot = own = others = np.float32(0)
    for axis in range(len(one)):
        left, right = np.float32(one[axis]), np.float32(other[axis])
        dot, own, others = dot + left * right, own + left * left, others + right * right
    return float(dot / np.sqrt(own * others)) if own * others > 0 else 0.0


def _starts_of(text: Array) -> Array:
    """Where each packed term starts, and where the last ends."""
    return np.append(0, np.flatnonzero(text == 0) + 1)


@kernel
def _embed_all(pieces: Quantised, text: Array, starts: Array, out: Array) -> None:
    for term in range(len(out)):
        embed(pieces, text, starts[term], starts[term + 1], out[term])


def embed_all(pieces: Quantised, terms: Sequence[str]) -> Array:
    text, out = pack(terms), np.empty((len(terms), pieces.values.shape[1]), np.float32)
    _embed_all(pieces, text, _starts_of(text), out)
    return out
