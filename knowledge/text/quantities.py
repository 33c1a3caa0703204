"""Finds the numbers, amounts and dates in a text, and compares them as values."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from tailsieve.knowledge.compiled import kernel
from tailsieve.knowledge.text.dates import MONTH, MONTHS, YEAR, parse_date

# `other` is a second reading, as 01/02/1990 and "5m" have. `slack` is half of the last digit written.
QUANTITY = np.dtype(
    [("value", float), ("other", float), ("slack", float), ("dimension", int), ("factor", float)]
)
Quantity = tuple[float, float, float, int, float]
PLAIN, DATE = 0, 1  # Dimensions. Those of units follow.
SAME, NEAR = 1.0, 0.5

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_NUMBERS = {
    **{word: value for value, word in enumerate(f"{_SMALL} sixteen seventeen eighteen nineteen".split())},
    **{
        word: 10 * tens
        for tens, word in enumerate(("twenty", "thirty", "forty", "fifty", "sixty", "seventy"), 2)
    },
    **{"eighty": 80, "ninety": 90, "first": 1, "second": 2, "third": 3, "fourth": 4, "fifth": 5},
    **{"sixth": 6, "seventh": 7, "eighth": 8, "ninth": 9, "tenth": 10},
}
_SCALES = {
    "dozen": 12, "hundred": 1e2, "thousand": 1e3, "k": 1e3, "lakh": 1e5, "million": 1e6, "mn": 1e6,
    "crore": 1e7, "billion": 1e9, "bn": 1e9, "b": 1e9, "trillion": 1e12,
}  # fmt: skip
_MILLION, _ROUNDING = 1e6, 1e-15
_LENGTHS = {
    "m metre meter": 1, "km kilometre kilometer": 1e3, "cm centimetre centimeter": 0.01,
    "mm millimetre millimeter": 1e-3, "mi mile": 1609.344, "ft foot feet": 0.3048, "inch inche": 0.0254,
    "yd yard": 0.9144,
}  # fmt: skip
_AREAS = {
    " ".join(
        form.format(name) for name in names.split() for form in ("sq_{}", "square_{}", "{}2", "{}²")
    ): size**2
    for names, size in _LENGTHS.items()
}
_DIMENSIONS: tuple[dict[str, float], ...] = (
    _LENGTHS,
    {**_AREAS, "ha hectare": 1e4, "acre": 4046.856},
    {"kg kilogram kilo": 1, "g gram": 1e-3, "mg milligram": 1e-6, "tonne": 1e3, "lb": 0.45359237},
    {"l litre liter": 1, "ml millilitre milliliter": 1e-3},
    {"second": 1, "min minute": 60, "hr hour": 3600, "day": 86400, "week": 604800},
    {"month": 1, "year": 12},
    {"% percent per_cent": 1},
    {"$ dollar usd": 1},
    {"€ euro eur": 1},
    {"£ gbp": 1},
    {"¥ yen jpy": 1},
)
_UNITS = {
    name.replace("_", " "): (dimension, float(factor))
    for dimension, units in enumerate(_DIMENSIONS, DATE + 1)
    for names, factor in units.items()
    for name in names.split()
}
_CURRENCIES = (*"$€£¥", "usd", "eur", "gbp")
OPENERS = frozenset((*_CURRENCIES, "-", "\u2212"))
"""The tokens, other than numbers and months, with which a quantity may start."""


def _any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


_MONTH, _DAY = rf"(?:{_any_of(MONTHS)})\b\.?", r"[0-3]?\d(?:st|nd|rd|th)?\b"
_FOUND = re.compile(
    rf"""(?<!\w)(?:
      (?P<date>\d{{4}}(?P<a>[-/])\d\d?(?P=a)\d\d?(?!\d)(?:T\d\d:[\d:.]+Z?)?
        | \d\d?(?P<b>[-./])\d\d?(?P=b)\d{{4}}\b
        | (?:{_DAY}[ -](?:of\ )?{_MONTH} | {_MONTH}\ (?:the\ )?{_DAY})(?P<year>\ ?,?[ -]?\d{{3,4}}\b)?
        | {_MONTH}\ ?,?\ (?:of\ )?\d{{4}}\b)
    | (?:(?P<currency>{_any_of(_CURRENCIES)})\ ?)?
      (?:(?P<digits>(?:(?<![^\s(])[-\u2212])?\d{{1,30}}(?:[.,]\d{{1,30}}){{0,9}}(?:e[-+]?\d\d?\b)?)(?:st|nd|rd|th)?
        | (?P<words>(?:{_any_of(_NUMBERS)})\b(?:(?<=ty)[- ](?:{_any_of(list(_NUMBERS)[1:10])})\b)?))
      (?:(?:\ (?=\w\w))?(?P<scale>{_any_of(_SCALES)})\b)?
      (?:[ -]?\(?(?P<unit>{_any_of(_UNITS)})s?(?!\w|/|\ per\b))?
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_GROUPED = re.compile(r"-?\d{1,3}(?:([.,])\d{2,3})?(?:\1\d{2,3})*(?<=\d{3})(?:(?!\1)[.,]\d+)?")
_YEAR_AND_MONTH, _CODE = re.compile(r"\d{4}-(0[1-9]|1[0-2])"), re.compile(r"0\d|\d{15}")
_LEAP_YEAR, _LONGEST_VALUE = 2000, 60


@lru_cache(maxsize=4096)
def _read_digits(digits: str) -> tuple[float, float, float] | None:
    """The English reading, the continental one, and the slack."""
    mantissa, _, exponent = digits.lower().replace("\u2212", "-").partition("e")
    grouped, power = _GROUPED.fullmatch(mantissa), 10.0 ** int(exponent or 0)
    joined = mantissa.replace(grouped[1], "") if grouped and grouped[1] else mantissa
    readings = [each.replace(",", ".") for each in (joined, mantissa)]
    if grouped and grouped[1]:
        readings = readings[::-1] if grouped[1] == "." else readings[:1]
    if not (readings := [each for each in readings if each.count(".") <= 1]):
        return None
    slack = 0.5 / 10 ** len(readings[0].partition(".")[2])
    return float(readings[0]) * power, float(readings[-1]) * power, slack * power


def _date(found: re.Match[str]) -> Quantity | None:
    text = found["date"]
    has_year = found["a"] or found["b"] or found["year"] or text[-4:].isdigit()
    dates = parse_date(text) if has_year else [day % YEAR for day in parse_date(f"{text} {_LEAP_YEAR}")]
    return (dates[0], dates[-1], 0, DATE, 1) if dates else None


def _amount(found: re.Match[str]) -> Quantity | None:
    if words := found["words"]:
        value = sum(_NUMBERS.get(word, 0) for word in re.split("[- ]", words.lower()))
        read: tuple[float, float, float] | None = value, value, 0.5
    else:
        read = _read_digits(found["digits"])
    if read is None:
        return None
    scale, unit = _SCALES.get((found["scale"] or "").lower(), 1), (found["unit"] or "").lower()
    if unit == "m" and (found["currency"] or found["unit"] == "M"):
        scale, unit = _MILLION, ""
    first, other, slack = (each * scale for each in read)
    dimension, factor = _UNITS.get((found["currency"] or unit).lower(), (PLAIN, 1))
    return first, first * _MILLION if unit == "m" else other, slack, dimension, factor


def find_quantities(text: str, starts: Iterable[int]) -> Iterator[tuple[int, int, Quantity]]:
    """Those that open at any of these places, which ascend. Each comes with where it starts and ends."""
    end = 0
    for start in starts:
        if start >= end and (found := _FOUND.match(text, start)):
            end = found.end()
            if quantity := _date(found) if found["date"] else _amount(found):
                yield start, end, quantity


def read_value(text: str) -> Quantity | None:
    """The number, amount or date that is all of a text. A code such as 02134 is none, nor is a long one."""
    if _YEAR_AND_MONTH.fullmatch(text) and (dates := parse_date(text)):
        return dates[0], dates[0], 0, DATE, 1
    if len(text) > _LONGEST_VALUE or not (found := _FOUND.fullmatch(text)):
        return None
    return _date(found) if found["date"] else None if _CODE.match(text) else _amount(found)


@kernel
def _compare_dates(given: int, found: int) -> float:
    """A part that only the text gives does no harm. One that only the candidate gives is unproven."""
    likeness, shared = SAME, 0
    for unit, limit in ((YEAR, YEAR), (MONTH, MONTH), (1, MONTH)):
        own, other = given // unit % limit, found // unit % limit
        if own and other and own != other:
            return 0.0
        shared += int(own > 0 and other > 0)
        likeness = NEAR if own and not other else likeness
    return likeness if shared else 0.0


@kernel
def _as_date(quantity: Any, value: float) -> int:
    is_year = quantity["dimension"] == PLAIN and 0 < value < YEAR and value == int(value)
    return int(value) if quantity["dimension"] == DATE else int(value) * YEAR * is_year


@kernel
def compare_quantities(given: Any, found: Any) -> float:
    """`SAME`; `NEAR` if one is the other rounded, or says more; or else 0."""
    best, has_units = 0.0, given["dimension"] > DATE and found["dimension"] > DATE
    if has_units and given["dimension"] != found["dimension"]:
        return best
    left, right = (given["factor"], found["factor"]) if has_units else (1.0, 1.0)
    slack = max(given["slack"] * left, found["slack"] * right)
    for own, other in (
        (given["value"], found["value"]),
        (given["other"], found["value"]),
        (given["value"], found["other"]),
    ):
        gap = abs(own * left - other * right)
        if DATE in (given["dimension"], found["dimension"]):
            best = max(best, _compare_dates(_as_date(given, own), _as_date(found, other)))
        elif gap <= _ROUNDING * abs(own * left) or (left != right and gap < slack):
            best = SAME
        elif gap < slack or abs(own - other * found["factor"]) < given["slack"]:
            best = max(best, NEAR)
    return best
