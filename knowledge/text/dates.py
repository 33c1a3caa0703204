"""Dates as numbers: 18790314, or 18790300 for a month, or 18790000 for a year."""

import calendar
import re
from functools import lru_cache

MONTH, YEAR = 100, 10_000
MONTH_NAMES = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September", "October",
    "November", "December",
)  # fmt: skip
MONTHS = {"sept": 9} | {
    form.lower(): number for number, name in enumerate(MONTH_NAMES, 1) for form in (name, name[:3])
}
_NOISE = re.compile(
    r"(?<=\d)[T ]\d{1,2}:\d\d.*$|(?<=\d)(st|nd|rd|th)\b|\b(the|of|on|in|c|ca|circa|ad|ce)\b", re.I
)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b", re.I)


def _date(year: int, month: int, day: int) -> tuple[int, ...]:
    exists = (
        1 <= year <= 9999
        and month <= 12
        and (day == 0 or (month > 0 and day <= calendar.monthrange(year, month)[1]))
    )
    return (year * 10_000 + month * 100 + day,) if exists else ()


@lru_cache(maxsize=4096)
def parse_date(text: str) -> tuple[int, ...]:
    """The readings of a date: none if it is no date, and two for one such as 01/02/1990."""
    parts = re.findall(
        r"[0-9]+|[^\W\d]+", _NOISE.sub(" ", _WEEKDAY.sub("", re.sub(r"^(\d{4})\.0$", r"\1", text))).lower()
    )
    digits = [part for part in parts if part.isascii() and part.isdigit() and len(part) <= 8]
    months = [MONTHS[part] for part in parts if part in MONTHS]
    if len(digits) + len(months) < len(parts) or len(months) > 1 or len(parts) > 3:
        return ()
    if len(parts) == len(digits) == 1 and len(digits[0]) == 8:
        digits = [digits[0][:4], digits[0][4:6], digits[0][6:]]
    years, rest = (
        [int(part) for part in digits if len(part) > 2],
        [int(part) for part in digits if len(part) < 3],
    )
    if len(years) != 1:
        return ()
    if months or len(rest) < 2 or len(digits[0]) > 2:
        return _date(years[0], *[*months, *rest, 0, 0][:2])
    return tuple(dict.fromkeys(_date(years[0], rest[1], rest[0]) + _date(years[0], *rest)))


def format_date(date: int) -> str:
    """ISO 8601, as far as the date goes."""
    return f"{date // 10_000:04}-{date // 100 % 100:02}-{date % 100:02}".removesuffix("-00").removesuffix(
        "-00"
    )
