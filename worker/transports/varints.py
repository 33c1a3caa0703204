"""Kafka's variable-length integers for kernels."""

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel

MOST_VARINT_BYTES = 10
_MORE, _SEVEN_BITS = 0x80, 0x7F


@kernel
def read_varint(data: Array, at: int, end: int) -> tuple[int, int]:
    """The zigzag integer at `at`, and where the next field starts: past `end` if it is cut or too long."""
    bits, place = np.uint64(0), at
    while place < min(end, at + MOST_VARINT_BYTES):
        byte = data[place]
        bits |= np.uint64(byte & _SEVEN_BITS) << np.uint64(7 * (place - at))
        place += 1
        if byte < _MORE:
            return int(np.int64(bits >> np.uint64(1)) ^ -np.int64(bits & np.uint64(1))), place
    return 0, end + 1


@kernel
def read_bytes(data: Array, at: int, end: int) -> tuple[int, int, int]:
    """A field with its length first: its start, its length (negative for null), and the next field's start.

    That is past `end` if the field is cut.
    """
    length, start = read_varint(data, at, end)
    return start, length, end + 1 if length > end - start else start + max(length, 0)


@kernel
def varint_size(value: int) -> int:
    bits, size = (value << 1) ^ (value >> 63), 1
    while bits >= _MORE:
        bits >>= 7
        size += 1
    return size


@kernel
def write_varint(out: Array, at: int, value: int) -> int:
    """Gives the place after it."""
    bits = (value << 1) ^ (value >> 63)
    while bits >= _MORE:
        out[at] = bits & _SEVEN_BITS | _MORE
        bits >>= 7
        at += 1
    out[at] = bits
    return at + 1
