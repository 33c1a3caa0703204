"""Takes a record apart and writes its parts again, faults and all, so that each is refused by itself.

The strict parser stops at the first `NaN` or broken character, which would take the siblings with it.
"""

import json
import math
from typing import Any

import msgpack
import msgspec

from tailsieve.schemas.encoding import Format
from tailsieve.schemas.faults import RefusalError

MSGPACK_MAPS = frozenset([*range(0x80, 0x90), 0xDE, 0xDF])
MSGPACK_ARRAYS = frozenset([*range(0x90, 0xA0), 0xDC, 0xDD])


class _NotFinite(float):
    """The strict writer refuses this, where it would write a plain NaN as null."""


def _number(text: str) -> float:
    return number if math.isfinite(number := float(text)) else _NotFinite(text)


DECODER = json.JSONDecoder(parse_float=_number, parse_constant=_number)
_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def format_of(data: bytes) -> Format:
    return "msgpack" if data and (data[0] in MSGPACK_MAPS or data[0] in MSGPACK_ARRAYS) else "json"


def load(data: bytes) -> Any:
    if format_of(data) == "json":
        try:
            return msgspec.json.decode(data)
        except (msgspec.DecodeError, UnicodeDecodeError):
            return DECODER.decode(data.decode("utf-8-sig", "surrogateescape"))
    msgspec.msgpack.decode(data, type=msgspec.Raw)  # Finds a false length without allocating for it.
    try:
        return msgpack.unpackb(data, unicode_errors="surrogateescape", strict_map_key=False)
    except TypeError as error:
        raise RefusalError("unconvertible", f"A map cannot be read: {error}") from error


def dump(value: Any, output: Format) -> bytes:
    try:
        if output == "json":
            try:
                return msgspec.json.encode(value)
            except (TypeError, UnicodeEncodeError):
                return _to_json(value).encode(errors="backslashreplace")
        return bytes(msgpack.packb(value, unicode_errors="surrogateescape"))
    except (TypeError, OverflowError) as error:
        raise RefusalError("unconvertible", f"{output} cannot hold a field: {error}") from error
