"""Numbers, truth values and dates as people write them. An unclear one is a `ValueError`."""

import math
import re
from collections.abc import Callable, Iterable
from functools import cached_property
from unicodedata import normalize

from tailsieve.knowledge.text.dates import MONTHS, format_date, parse_date

_TRUTHS = dict.fromkeys(("1", "true", "t", "yes", "y"), True) | dict.fromkeys(
    ("0", "false", "f", "no", "n"), False
)
_LABELS = (
    _TRUTHS
    | dict.fromkeys(("good", "correct", "right", "valid", "positive", "accept"), True)
    | dict.fromkeys(("bad", "incorrect", "wrong", "invalid", "negative", "reject"), False)
)
_LARGEST_COUNT = 10**12
_GROUPED = re.compile(r"[1-9]\d{0,2}([ ,.'\u2019\u00a0\u202f])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_UNCLEAR_NUMBER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_DAY_AND_MONTH = re.compile(r"(\d\d?)([-./])(\d\d?)\2\d{4}(?:[ T]\d.*)?")
_SHORT_YEAR = re.compile(rf"\d\d?(?:/\d\d?/|[-/ ](?:{'|'.join(MONTHS)})[-/ ])\d\d", re.IGNORECASE)


def _keyword(text: str) -> str:
    """`Yes.` is `yes`, and `1.0` is `1`."""
    try:
        return f"{read_number(text):g}"
    except ValueError:
        return normalize("NFKC", text).casefold().removesuffix(".")


def read_truth(text: str) -> bool:
    if (truth := _TRUTHS.get(_keyword(text))) is None:
        raise ValueError("must be true or false")
    return truth


def read_label(text: str) -> bool:
    if (label := _LABELS.get(_keyword(text))) is None:
        raise ValueError("must be 1 or 0, true or false, yes or no, or good or bad")
    return label


def read_number(text: str) -> float:
    """A number with no thousands, such as `0.9`, `0,9` or `90%`."""
    plain = normalize("NFKC", text).replace(",", ".")
    try:
        number = float(plain.removesuffix("%")) / (100 if plain.endswith("%") else 1)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ValueError("must be a number")
    return number


class CountColumn:
    """Settles `1,234` and `1.234` by the decimal mark of the column's other numbers.

    `cells` reads the whole column, and is called only when a number needs it.
    """

    def __init__(self, cells: Callable[[], Iterable[str]]) -> None:
        self._cells = cells

    @cached_property
    def _decimal_marks(self) -> set[str]:
        marks = set()
        for cell in self._cells():
            found = re.findall("[.,]", cell)
            if found and not _UNCLEAR_NUMBER.fullmatch(cell):
                marks.add(found[-1] if found.count(found[-1]) == 1 else ".,".replace(found[-1], ""))
        return marks

    def read(self, text: str) -> float:
        if grouped := _GROUPED.fullmatch(text):
            mark, digits = grouped[1], text.replace(grouped[1], "")
            is_unclear = _UNCLEAR_NUMBER.fullmatch(text)
            if is_unclear and len(self._decimal_marks) != 1:
                fraction = text.replace(mark, ".")
                raise ValueError(f"could be {digits} or a fraction. Write {digits}, or {fraction}0")
            text = text if is_unclear and mark in self._decimal_marks else digits
        if not 0 <= (count := read_number(text)) <= _LARGEST_COUNT:
            raise ValueError(f"must be from 0 to {_LARGEST_COUNT:,}")
        return count


class DateColumn:
    """Settles `01/02/1990` by the column's other dates, such as `13/02/1990`, in the same way."""

    def __init__(self, cells: Callable[[], Iterable[str]]) -> None:
        self._cells = cells

    @cached_property
    def _day_first(self) -> set[bool]:
        clear = (found for cell in self._cells() if (found := _DAY_AND_MONTH.fullmatch(cell)))
        return {int(found[1]) > 12 for found in clear if (int(found[1]) > 12) != (int(found[3]) > 12)}

    def settled(self, text: str) -> str:
        """The cell as it is, or in ISO 8601 if it is a date with two readings."""
        if _SHORT_YEAR.fullmatch(text):
            raise ValueError("has no century. Write the year in full")
        if not _DAY_AND_MONTH.fullmatch(text) or len(readings := parse_date(text)) < 2:
            return text
        if len(self._day_first) != 1:
            raise ValueError("could be day first or month first. Write it as 1879-03-14 or 14 March 1879")
        return format_date(readings[0 if True in self._day_first else 1])
