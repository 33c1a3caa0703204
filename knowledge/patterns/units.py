"""Text as units, in which a name or a date is one item, and a pronoun or a surname points to the title."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel
from tailsieve.knowledge.text import wordclasses as tags
from tailsieve.knowledge.text.dates import MONTHS
from tailsieve.knowledge.text.keys import KeyIndex, Stems, find_all, phrase_key, term_keys
from tailsieve.knowledge.text.tagging import Tagged


class Kind(IntEnum):
    """A unit's kind is its symbol in a pattern too, but a word's symbol is its key and a mark's its tag."""

    WORD = 0
    NAME = 1
    DATE = 2
    YEAR = 3
    NUMBER = 4
    PRONOUN = 5
    MARK = 6


END = ord(tags.END)
_PARTICLES = (
    "de",
    "da",
    "di",
    "del",
    "della",
    "der",
    "den",
    "du",
    "la",
    "le",
    "van",
    "von",
    "bin",
    "al",
    "upon",
)
_PERSONAL, _IMPERSONAL = ("he", "she", "his", "her", "him"), ("it", "its")
_SPAN = re.compile(r"(?=[PdM])(?:P+(?:(?:oT?|p{1,2})P+){0,2}|do?M(?:,?y)?|Md(?:,?y)?|M,?y)")
_MONTH = re.compile(r"M(?<!dM)(?<!doM)(?!d|,?y)")


class Units(NamedTuple):
    """One item for each unit. Sentences end with `END`."""

    symbols: Array
    kinds: Array
    values: Array  # A word's or name's key, or a date's number.
    referents: Array  # The title's key where the unit stands for it, else the value.
    first: Array  # Its first token, and the one after its last.
    end: Array

    def select(self, chosen: Array) -> "Units":
        return Units(*(column[chosen] for column in self))

    def sentences(self) -> Array:
        """Each unit's sentence, counted from 0."""
        ends = self.symbols == END
        return np.asarray(np.cumsum(ends) - ends)


class Span(NamedTuple):
    """Tokens that form one name, whatever their case."""

    first: int
    end: int


@cache
def _special_words() -> tuple[KeyIndex, Array, Array]:
    """The words that need a tag of their own here, with that tag and their part of a date's number."""
    words = {name: ("M", 100 * number) for name, number in MONTHS.items()}
    words |= {f"{day}{end}": ("d", day) for day in range(1, 32) for end in ("", "st", "nd", "rd", "th")}
    words |= {f"0{day}": ("d", day) for day in range(1, 10)}
    words |= {str(year): ("y", 10_000 * year) for year in range(100, 2100)}
    words |= dict.fromkeys(_PARTICLES, ("p", 0)) | {"the": (tags.THE, 0)}
    words |= dict.fromkeys(_PERSONAL, ("h", 0)) | dict.fromkeys(_IMPERSONAL, ("j", 0))
    keys = term_keys(list(words), Stems.of({}))
    order = np.argsort(keys)
    letters, parts = zip(*words.values(), strict=True)
    return (
        KeyIndex.of(keys[order]),
        np.array(list(map(ord, letters)), np.uint8)[order],
        np.array(parts)[order],
    )


@kernel
def _phrase_keys(keys: Array, first: Array, end: Array, out: Array) -> None:
    for unit in range(len(out)):
        out[unit] = phrase_key(keys, first[unit], end[unit])


def _mark_titles(units: Units, keys: Array, letters: Array, starts: Array, titles: Array) -> None:
    """`titles` has, for each document, the keys of its title and of the title's first and last words."""
    document = np.searchsorted(starts, units.first, side="right") - 1
    whole, first, last = titles[document].T
    opens, closes = keys[units.first], keys[units.end - 1]
    is_name, is_word = units.kinds == Kind.NAME, units.end - units.first == 1
    names = np.flatnonzero(is_name)
    leads = np.zeros(len(document), bool)
    leads[names[np.unique(document[names], return_index=True)[1]]] = True
    personal, impersonal = letters[units.first] == ord("h"), letters[units.first] == ord("j")
    balance = np.bincount(document, personal.astype(int) - impersonal, len(starts))[document]
    same = (closes == last) & (is_word & (balance >= 0) | (opens == first) | leads) | (
        leads & (opens == first)
    )
    stands = (is_name & same) | np.where(balance > 0, personal, impersonal) & (units.kinds == Kind.PRONOUN)
    stands &= whole != 0
    units.referents[stands] = whole[stands]


def title_keys(titles: Sequence[str | None], stems: Stems) -> Array:
    """For each title without its qualifiers: its key, its first word's and its last word's."""
    names = [re.split(r" \(|, ", title or "")[0] for title in titles]
    words = [name.replace("-", " ").split() or [""] for name in names]
    columns = (names, [each[0] for each in words], [each[-1] for each in words])
    return np.column_stack([term_keys(column, stems) for column in columns])


def read_units(
    text: Tagged, vocabulary_keys: Array, titles: Array | None = None, spans: Sequence[Span] = ()
) -> Units:
    """The units of tagged text. Quotation marks and dashes are dropped. `spans` must not overlap."""
    keys, plain = vocabulary_keys[text.tokens], np.frombuffer(text.tags.encode(), np.uint8)
    index, special_letters, special_parts = _special_words()
    special = find_all(index, vocabulary_keys)[text.tokens]
    letters = np.where(special >= 0, special_letters[special], plain)
    letters[(letters == ord("p")) & (plain == ord(tags.NAME))] = ord(tags.NAME)
    parts = np.where(special >= 0, special_parts[special], 0)
    pattern = bytearray(letters.tobytes())
    for month in _MONTH.finditer(pattern.decode()):  # With no number beside it, a month is an ordinary word.
        pattern[month.start()] = plain[month.start()]

    kinds = np.full(len(keys), Kind.WORD, np.uint8)
    kinds[keys == 0] = Kind.MARK
    kinds[plain == ord(tags.POSSESSIVE)] = Kind.MARK
    kinds[plain == ord(tags.NUMBER)] = Kind.NUMBER
    kinds[(letters == ord("y")) & (parts >= 1000 * 10_000)] = Kind.YEAR
    kinds[(letters == ord("h")) | (letters == ord("j"))] = Kind.PRONOUN
    end = np.arange(1, len(keys) + 1, dtype=np.int32)
    for span in spans:
        pattern[span.first : span.end] = b"x" * (span.end - span.first)
    found = chain.from_iterable(map(re.Match.span, _SPAN.finditer(pattern.decode())))
    first, stop = np.fromiter(chain(found, *spans), np.int32).reshape(-1, 2).T
    is_name = np.isin(np.frombuffer(pattern, np.uint8)[first], list(b"Px"))
    kinds[first], end[first] = np.where(is_name, Kind.NAME, Kind.DATE), stop

    opens = np.maximum.accumulate(np.concatenate([[0], end[:-1]])) <= np.arange(len(keys))
    first = np.flatnonzero(opens & (plain != ord(tags.QUOTE)) & (plain != ord(tags.MARK))).astype(np.int32)
    kinds, end, values = kinds[first], end[first], np.empty(len(first), np.uint64)
    _phrase_keys(keys, first, end, values)
    totals = np.concatenate([[0], np.cumsum(parts)])
    is_time = (kinds == Kind.DATE) | (kinds == Kind.YEAR)
    values[is_time] = (totals[end] - totals[first])[is_time]
    symbols = np.where(
        kinds == Kind.WORD, values, np.where(kinds == Kind.MARK, plain[first], kinds).astype(np.uint64)
    )
    units = Units(symbols, kinds, values, values.copy(), first, end)
    if titles is not None:
        _mark_titles(units, keys, letters, text.starts, titles)
    return units
