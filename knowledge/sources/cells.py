"""Numbers, truth values and dates as people write them. An unclear one is a `ValueError`."""

import math
import re
from collections.abc import Callable, Iterable
from functools import cached_property

from tailsieve.knowledge.relations.dates import MONTHS, format_date, parse_date

_TRUTHS = dict.fromkeys(("1", "true", "t", "yes", "y"), True) | dict.fromkeys(
    ("0", "false", "f", "no", "n"), False
)
_LABELS = (
    _TRUTHS
    | dict.fromkeys(("good", "correct", "right", "valid", "positive", "accept", "+1"), True)
    | dict.fromkeys(("bad", "incorrect", "wrong", "invalid", "negative", "reject"), False)
)
_LARGEST_COUNT = 10**12
_GROUPED = re.compile(r"[1-9]\d{0,2}([ ,.'\u2019\u00a0\u202f])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_DAY_AND_MONTH = re.compile(r"(\d\d?)([-./])(\d\d?)\2\d{4}(?:[ T]\d.*)?")
_SHORT_YEAR = re.compile(rf"\d\d?(?:/\d\d?/|[-/ ](?:{'|'.join(MONTHS)})[-/ ])\d\d", re.IGNORECASE)


def _without_zeros(text: str) -> str:
    return re.sub(r"(?<=\d)[.,]0+$", "", text.casefold())


def read_truth(text: str) -> bool:
    if (truth := _TRUTHS.get(_without_zeros(text))) is None:
        raise ValueError("must be true or false")
    return truth


def read_label(text: str) -> bool:
    if (label := _LABELS.get(_without_zeros(text))) is None:
        raise ValueError("must be 1 or 0, true or false, yes or no, or good or bad")
    return label


def read_number(text: str) -> float:
    """A number with no thousands, such as `0.9`, `0,9` or `90%`."""
    try:
        number = float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ValueError("must be a number")
    return number


def read_count(text: str, separator: str) -> float:
    """`1,234` is clear only between commas. `1.234` is a fraction, but unclear between semicolons."""
    if grouped := _GROUPED.fullmatch(text):
        mark, digits = grouped[1], text.replace(grouped[1], "")
        is_lone = mark in ",." and text.replace(mark, "", 1).isdigit()
        if is_lone and separator != "," and (mark == "," or separator == ";"):
            raise ValueError(
                f"could be {digits} or a fraction. Write {digits}, or {text.replace(mark, '.')}0"
            )
        text = text if is_lone and mark == "." else digits
    if not 0 <= (count := read_number(text)) <= _LARGEST_COUNT:
        raise ValueError(f"must be from 0 to {_LARGEST_COUNT:,}")
    return count


class DateColumn:
    """Settles `01/02/1990` by the column's other dates, such as `13/02/1990`.

    `cells` reads the whole column, and is called only when a date needs it.
    """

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
