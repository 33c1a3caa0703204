"""`--from` and `--to`: a time, or offsets."""

import re
from datetime import UTC, datetime, timedelta

from tailsieve.schemas.errors import TailsieveError

Bound = datetime | int | dict[int, int] | None  # None is the log's own start or end.
_UNITS = ("seconds", "minutes", "hours", "days", "weeks")


def parse_bound(text: str | None, now: datetime) -> Bound:
    """A time with no zone is in UTC. A bare number is an offset in every partition."""
    plain = (text or "").strip().lower()
    if text is None or plain in ("earliest", "latest"):
        return None
    try:
        if plain == "now":
            return now
        if plain.isdecimal():
            return int(plain)
        if re.fullmatch(r"\d+[:=]\d+( *, *\d+[:=]\d+)*", plain):
            return {int(partition): int(offset) for partition, offset in re.findall(r"(\d+)[:=](\d+)", plain)}
        if ago := re.fullmatch(r"(\d+(?:\.\d+)?) *([a-z]+) +ago", plain):
            (unit,) = (
                unit
                for unit in _UNITS
                if unit.startswith(ago[2].removesuffix("s") if len(ago[2]) > 2 else ago[2])
            )
            return now - timedelta(**{unit: float(ago[1])})
        time = datetime.fromisoformat(text.strip())
    except (ValueError, OverflowError) as error:
        raise TailsieveError(
            f"{text!r} is not a time or an offset. Write 2024-05-01T12:00Z, '7d ago' (s, m, h, d or w), "
            "1500 for an offset in every partition, or 0:1500,1:900 for each partition's own."
        ) from error
    return time if time.tzinfo else time.replace(tzinfo=UTC)
