"""The headers that an output takes from its record."""

from collections.abc import Sequence

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel
from tailsieve.knowledge.text.buffers import copy_bytes
from tailsieve.worker.transports.cells import Cells
from tailsieve.worker.transports.headers import pack_headers
from tailsieve.worker.transports.varints import read_bytes, read_varint, write_varint

OF_THE_PAYLOAD = (
    *("__value_schema_id", "apicurio.value.", "value.schema"),  # Schema registries
    *("__typeid__", "__contenttypeid__", "__keytypeid__", "contenttype"),  # Spring
    *("ce_", "ce-"),  # CloudEvents
    *("content-encoding", "content-length", "content-md5"),
)
"""How the names start, in lower case, that would make a consumer misread or drop a verdict."""
RENAMED = "source."
"""What such a name is given in front."""

_CONTENT_TYPE, _RENAMED = (np.frombuffer(text.encode(), np.uint8) for text in ("content-type", RENAMED))
_STARTS = np.frombuffer("".join(OF_THE_PAYLOAD).encode(), np.uint8)
_START_ENDS = np.cumsum([0, *map(len, OF_THE_PAYLOAD)])
_UPPER_A, _UPPER_Z, _TO_LOWER = ord("A"), ord("Z"), ord("a") - ord("A")
_MOST_GROWTH = 3  # The shortest renamed header takes 5 bytes, and then 12.


@kernel
def _starts_with(data: Array, name: int, length: int, start: Array) -> bool:
    for place in range(len(start) if length >= len(start) else 0):
        byte = data[name + place]
        if byte + _TO_LOWER * (_UPPER_A <= byte <= _UPPER_Z) != start[place]:
            return False
    return length >= len(start)


@kernel
def _is_content_type(data: Array, name: int, length: int) -> bool:
    return length == len(_CONTENT_TYPE) and _starts_with(data, name, length, _CONTENT_TYPE)


@kernel
def _forward(data: Array, added: Array, out: Array, ends: Array) -> None:
    at = written = 0
    for record in range(len(ends)):
        count, first = read_varint(data, at, len(data))
        kept, at = 0, first
        for _ in range(count):
            name, length, at = read_bytes(data, at, len(data))
            _, _, at = read_bytes(data, at, len(data))
            kept += not _is_content_type(data, name, length)
        written, at = write_varint(out, written, kept + 1), first
        for _ in range(count):
            name, length, at = read_bytes(data, at, len(data))
            value, size, at = read_bytes(data, at, len(data))
            if _is_content_type(data, name, length):
                continue
            extra = 0
            for start in range(len(_START_ENDS) - 1):
                if _starts_with(data, name, length, _STARTS[_START_ENDS[start] : _START_ENDS[start + 1]]):
                    extra = len(_RENAMED)
            written = copy_bytes(out, write_varint(out, written, extra + length), _RENAMED, 0, extra)
            written = copy_bytes(out, written, data, name, length)
            written = copy_bytes(out, write_varint(out, written, max(size, 0)), data, value, size)
        ends[record] = written = copy_bytes(out, written, added, 0, len(added))


def forwarded(headers: Sequence[bytes], content_type: bytes) -> Cells:
    """Each record's headers with `content-type` replaced, the payload's renamed, and nulls made empty."""
    distinct, added = list(dict.fromkeys(headers)), pack_headers([("content-type", content_type)])[1:]
    data, ends = b"".join(distinct), np.empty(len(distinct), np.int64)
    out = np.empty(_MOST_GROWTH * len(data) + len(distinct) * len(added), np.uint8)
    _forward(np.frombuffer(data, np.uint8), np.frombuffer(added, np.uint8), out, ends)
    places = dict(zip(distinct, range(len(distinct)), strict=True))
    rows = np.fromiter(map(places.__getitem__, headers), np.int64, len(headers))
    return Cells.in_turn(out[: ends.max(initial=0)], np.diff(ends, prepend=0)).take(rows)
