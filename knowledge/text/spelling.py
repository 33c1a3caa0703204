"""Removes the differences in spelling that never make another word."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from tailsieve.knowledge.compiled import Array

_BEYOND_ASCII = re.compile(r"[^\0-\x7f]")
_PLAIN = {
    **dict.fromkeys("\u2018\u2019\u02bb\u02bc\u02be\u02bf\u00b4\u2032", "'"),
    **{"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "\u0131": "i", "ħ": "h"},
}


@lru_cache(maxsize=16384)
def _plain(character: str) -> str:
    """One character without its accents. Only ASCII letters keep their case."""
    if character.isascii():
        return character
    if character.casefold() in _PLAIN:
        return _PLAIN[character.casefold()]
    category = unicodedata.category(character)
    if "\u0300" <= character <= "\u036f" or category == "Cf":
        return ""
    if category[0] in "PZ" or category in ("Cc", "Cs"):
        return " "
    simpler = unicodedata.normalize("NFKD", character.casefold() if character.isupper() else character)
    simpler = simpler.casefold() if character.islower() else simpler
    return character if simpler == character else "".join(map(_plain, simpler))


def unaccent(text: str) -> str:
    """The text without accents, ligatures, invisible marks or typographic punctuation."""
    return text if text.isascii() else _BEYOND_ASCII.sub(lambda found: _plain(found[0]), text)


def pack(terms: Sequence[str]) -> Array:
    """The terms as the kernels read them: unaccented UTF-8, each ended by a zero byte."""
    joined = "\0".join(terms)
    if not joined.isascii():
        joined = "\0".join([term if term.isascii() else unaccent(term) for term in terms])
    packed = np.frombuffer((joined + "\0").encode(), np.uint8)
    if len(packed) - np.count_nonzero(packed) > max(len(terms), 1):
        return pack([term.replace("\0", " ") for term in terms])
    return packed
