"""A record's headers, packed as Kafka writes them: their count, then each name and value with its length."""

from collections.abc import Sequence
from functools import lru_cache

from kafka.record.util import decode_varint, encode_varint

Headers = Sequence[tuple[str, bytes | None]]
NO_HEADERS = b"\0"


def pack_headers(headers: Headers | None) -> bytes:
    if not headers:
        return NO_HEADERS
    fields = (field for name, value in headers for field in (name.encode(), value))
    return _varint(len(headers)) + b"".join(
        _varint(-1) if field is None else _varint(len(field)) + field for field in fields
    )


def unpack_headers(packed: bytes) -> list[tuple[str, bytes | None]]:
    """As in the Java client, a name's bytes that are not UTF-8 become U+FFFD."""
    fields: list[bytes | None] = []
    count, at = decode_varint(packed)
    for _ in range(2 * count):
        length, at = decode_varint(packed, at)
        fields.append(None if length < 0 else packed[at : at + length])
        at += max(length, 0)
    names = ((name or b"").decode(errors="replace") for name in fields[::2])
    return list(zip(names, fields[1::2], strict=True))


@lru_cache(maxsize=1024)
def _varint(value: int) -> bytes:
    out = bytearray()
    encode_varint(value, out.append)
    return bytes(out)
