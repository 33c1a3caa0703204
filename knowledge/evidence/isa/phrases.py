"""Reads a phrase against the snapshot: the terms that it, its head and its parts name, and its shape."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel
from tailsieve.knowledge.evidence.blocks import Block, block
from tailsieve.knowledge.tables.terms import Trait
from tailsieve.knowledge.tables.vectors import FULL, Vectors, size
from tailsieve.knowledge.text import wordclasses as tags
from tailsieve.knowledge.text.keys import (
    CLOSED,
    DIGITS,
    LISTED,
    KeyIndex,
    Stems,
    find,
    phrase_key,
    scan,
    word_key,
)
from tailsieve.knowledge.text.spelling import pack

_PREPOSITIONS = tuple(map(ord, tags.PREPOSITIONS))
_CLAUSE = tuple(map(ord, tags.CLAUSE))
_CONJUNCTION = ord(tags.CONJUNCTION)
_OF = np.uint64(word_key("of"))
_TRANSPARENT = tuple(np.uint64(word_key(word)) for word in tags.KIND_WORDS)
_LONGEST_PART = 4
SHAPE = block(
    "length", "list", "preposition", "clause", "digits", "opens_closed", "ends_closed", "unknown_words",
    "head_adjective", "head_verb", "head_name",
)  # fmt: skip
UPPER, LOWER, LAST_CAPITALISED, STYLISED = 1, 2, 4, 8
_SPACE, _DOT, _UPPER_A, _UPPER_Z, _A, _Z = b" .AZaz"
UNKNOWN_IS_NAME = 0.8  # Most words that a snapshot lacks are names.


# Where it lies in the text and among the words, what `scan` and its letters show, and its key and id.
_SCANNED = np.dtype(
    [(name, np.int64) for name in ("at", "end", "first", "count", "flags", "letters", "term")]
    + [("key", np.uint64)]
)


class Scanned(NamedTuple):
    """A column of phrases, and all their words in a row."""

    text: Array
    phrases: Array
    keys: Array
    ids: Array


class Phrase(NamedTuple):
    """A phrase's words as keys and as term ids, with -1 for an unknown word."""

    keys: Array
    ids: Array
    length: int
    head_end: int  # Its words up to the first preposition or clause: "city" in "city in France".
    term: int
    flags: int
    closed: bool  # It has no word that could name a thing.


@kernel
def _letter_case(text: Array, first: int, end: int) -> int:
    """Which cases a packed term has, whether its last word has a capital, and a shape like `.NET`'s."""
    found, before = 0, _SPACE
    for at in range(first, end):
        byte = int(text[at])
        if _UPPER_A <= byte <= _UPPER_Z:
            found |= UPPER | LAST_CAPITALISED
        elif _A <= byte <= _Z:
            found |= LOWER
            found &= ~LAST_CAPITALISED if before == _SPACE else -1
        if at == first + 1 and before == _DOT and found:
            found |= STYLISED
        before = byte
    return found


@kernel
def _scan_all(text: Array, stems: Stems, keys: Array, phrases: Array) -> int:
    at = first = 0
    for phrase in phrases:
        phrase.at, phrase.first = at, first
        at, phrase.count, phrase.flags = scan(text, at, stems, keys[first:])
        phrase.end, phrase.letters = at, _letter_case(text, phrase.at, at)
        phrase.key = phrase_key(keys, first, first + phrase.count) if phrase.count else np.uint64(0)
        first += phrase.count
    return first


@kernel
def _look_up(terms: KeyIndex, scanned: Scanned) -> None:
    """In loops of their own, the look-ups wait for memory together."""
    for word in range(len(scanned.keys)):
        scanned.ids[word] = find(terms, scanned.keys[word])
    for phrase in scanned.phrases:
        phrase.term = find(terms, phrase.key)


def scan_phrases(index: KeyIndex, stems: Stems, terms: Sequence[str]) -> Scanned:
    text, phrases = pack(terms), np.empty(len(terms), _SCANNED)
    keys = np.empty(len(text) // 2 + 1, np.uint64)  # A word takes a byte, and so does what ends it.
    keys = keys[: _scan_all(text, stems, keys, phrases)]
    _look_up(index, scanned := Scanned(text, phrases, keys, np.empty(len(keys), np.int32)))
    return scanned


@kernel
def read_phrase(terms: KeyIndex, traits: Array, scanned: Scanned, row: int) -> Phrase:
    """A "kind of bird" is a bird."""
    own = scanned.phrases[row]
    first, count, term = int(own.first), int(own.count), int(own.term)
    if count > 2 and term < 0 and scanned.keys[first + 1] == _OF and scanned.keys[first] in _TRANSPARENT:
        first, count = first + 2, count - 2
        term = find(terms, phrase_key(scanned.keys, first, first + count))
    keys, ids = scanned.keys[first:], scanned.ids[first:]
    head_end, closed = count, True
    for place in range(count - 1, -1, -1):
        tag = 0 if ids[place] < 0 else int(np.int64(traits[ids[place], Trait.TAG.value]))
        closed &= tag != 0
        if place > 0 and (tag in _PREPOSITIONS or tag in _CLAUSE):
            head_end = place
    return Phrase(keys, ids, count, head_end, term, own.flags, closed or own.flags & CLOSED != 0)


@kernel
def known_ending(terms: KeyIndex, vectors: Vectors, phrase: Phrase) -> int:
    """The longest shorter phrase that ends with the head noun and has a vector: "cow" in "mature cows"."""
    end = phrase.head_end
    for first in range(max(end - _LONGEST_PART, 1 if end == phrase.length else 0), end):
        term = (
            int(phrase.ids[first]) if first == end - 1 else find(terms, phrase_key(phrase.keys, first, end))
        )
        if size(vectors, term) > 0:
            return term
    return -1


@kernel
def known_opening(terms: KeyIndex, vectors: Vectors, phrase: Phrase) -> int:
    """The longest opening that has a vector: "Microsoft" in "Microsoft Corporation"."""
    for end in range(min(phrase.head_end - 1, _LONGEST_PART), 0, -1):
        term = int(phrase.ids[0]) if end == 1 else find(terms, phrase_key(phrase.keys, 0, end))
        if size(vectors, term) > 0:
            return term
    return -1


@kernel
def share(traits: Array, term: int, trait: int) -> float:
    """A trait as a number from 0 to 1, which is 0 for the unknown term."""
    return 0.0 if term < 0 else float(traits[term, trait] / FULL)


@kernel
def describe_shape(traits: Array, phrase: Phrase, is_term: bool, out: Block) -> None:
    """Write the `SHAPE` features. Inner prepositions and commas say nothing against a known term."""
    unknown = 0
    listed, preposition, clause = phrase.flags & LISTED != 0, False, False
    first = last = 0
    for place in range(phrase.length):
        word = phrase.ids[place]
        unknown += word < 0
        last = 0 if word < 0 else int(np.int64(traits[word, Trait.TAG.value]))
        first = last if place == 0 else first
        listed |= last == _CONJUNCTION
        preposition |= last in _PREPOSITIONS
        clause |= last in _CLAUSE
    head = phrase.ids[phrase.head_end - 1]
    out.length = np.log(phrase.length)
    out.list = listed and not is_term
    out.preposition = preposition and not is_term
    out.clause = clause and not is_term
    out.digits = phrase.flags & DIGITS != 0
    out.opens_closed = first != 0 and not is_term
    out.ends_closed = last != 0 and not is_term
    out.unknown_words = 0.0 if is_term else unknown / phrase.length
    is_compound = is_term and phrase.length > 1
    out.head_adjective = 0.0 if is_compound else share(traits, head, Trait.ADJECTIVE.value)
    out.head_verb = 0.0 if is_compound else share(traits, head, Trait.VERB.value)
    out.head_name = UNKNOWN_IS_NAME if head < 0 else share(traits, head, Trait.NAME.value)
